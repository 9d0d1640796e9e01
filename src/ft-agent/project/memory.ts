import { stat } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import { say } from "../model/messages.ts";
import type { Model } from "../model/model.ts";
import { entriesOf, type Paths, writePrivate } from "../support/files.ts";
import { clip, firstLines, jsonInReply, plural, reminder } from "../support/text.ts";
import { readNote } from "./definitions.ts";

const INDEX = "MEMORY.md";
const MAX_INDEX_ROWS = 200;

interface Memory {
  path: string;
  file: string;
  name: string;
  description: string;
  type: string;
  body: string;
  saved: Date;
}

async function readMemory(path: string): Promise<Memory[]> {
  const file = basename(path);
  const note = file === INDEX ? undefined : await readNote(path);
  if (!note) return [];
  const { name = basename(file, ".md"), description = "", type = "project" } = note.fields;
  return [{ path, file, name, description, type, body: note.body, saved: (await stat(path)).mtime }];
}

export async function loadMemories(paths: Paths): Promise<Memory[]> {
  const files = await entriesOf(paths.memory, ".md");
  return (await Promise.all(files.map(readMemory))).flat();
}

export function memoryIndex(memories: Memory[]): string {
  const rows = memories.map(({ name, file, type, description }) => `- [${name}](${file}) (${type}): ${description}`);
  return firstLines(rows, MAX_INDEX_ROWS, "memories");
}

export async function rebuildIndex(paths: Paths): Promise<void> {
  await writePrivate(join(paths.memory, INDEX), `# Memory index\n\n${memoryIndex(await loadMemories(paths))}\n`);
}

const MAX_RECALLED = 5;
const DAY_MS = 86_400_000;

const SYSTEM = `You are the memory librarian of a coding agent. Given the user's query and a catalogue of saved notes,
pick the notes that would help with the query. Go by meaning, not by shared words. Pick at most ${MAX_RECALLED}, and
none when in doubt. Reply with JSON only: {"selected_memories": ["<file name>"]}`;

const replySchema = z.object({ selected_memories: z.array(z.string()) });

/** A lone word such as "yes" says too little to search by. Some languages put no spaces between words. */
const isSubstantial = (query: string): boolean => /\S\s+\S|[^\p{ASCII}]{4}/u.test(query);

const catalogueRow = ({ type, file, saved, description }: Memory): string =>
  `- [${type}] ${file} (${saved.toISOString()}): ${description}`;

function asReminder({ path, body, saved }: Memory): string {
  const days = Math.floor((Date.now() - saved.getTime()) / DAY_MS);
  const age = days < 1 ? "today" : `${plural(days, "day")} ago, so check it before relying on it`;
  return reminder(`Memory (saved ${age}): ${path}:\n\n${clip(body, 8000)}`);
}

/** Asks a model which memories bear on the query, and adds them to `notes` for the agent's next request. */
export async function recallMemories(
  { paths, model }: { paths: Paths; model: Model },
  { recalled, notes }: { recalled: Set<string>; notes: string[] },
  query: string,
  signal: AbortSignal,
): Promise<void> {
  if (!isSubstantial(query)) return;
  const candidates = (await loadMemories(paths)).filter(({ file }) => !recalled.has(file));
  if (candidates.length === 0) return;
  const question = `Query: ${clip(query, 4000)}\n\nAvailable memories:\n${candidates.map(catalogueRow).join("\n")}`;
  const reply = await model.sideQuery({ system: SYSTEM, messages: [say("user", question)], maxTokens: 256, signal });
  const chosen = jsonInReply(reply, replySchema)?.selected_memories ?? [];
  const fresh = candidates.filter(({ file }) => chosen.includes(file) && !recalled.has(file));
  for (const memory of fresh.slice(0, MAX_RECALLED)) {
    recalled.add(memory.file);
    notes.push(asReminder(memory));
  }
}

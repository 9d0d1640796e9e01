import * as z from "zod";
import type { Agent } from "../core/agent.ts";
import { say } from "../model/messages.ts";
import { clip, jsonInReply, plural, reminder } from "../support/text.ts";
import { loadMemories, type Memory } from "./store.ts";

const MAX_RECALLED = 5;
const DAY_MS = 86_400_000;

const SYSTEM = `You are the memory librarian of a coding agent. Given the user's query and a catalogue of saved notes,
pick the notes that would help with the query. Go by meaning, not by shared words. Pick at most ${MAX_RECALLED}, and
none when in doubt. Reply with JSON only: {"selected_memories": ["<file name>"]}`;

const replySchema = z.object({ selected_memories: z.array(z.string()) });

/** A lone word such as "yes" says too little to search by. Some scripts put no spaces between words. */
const isSubstantial = (query: string): boolean => /\S\s+\S|[^\p{ASCII}]{4}/u.test(query);

const catalogueRow = ({ type, file, saved, description }: Memory): string =>
  `- [${type}] ${file} (${saved.toISOString()}): ${description}`;

function present({ path, body, saved }: Memory): string {
  const days = Math.floor((Date.now() - saved.getTime()) / DAY_MS);
  const age = days < 1 ? "today" : `${plural(days, "day")} ago, so check it before relying on it`;
  return reminder(`Memory (saved ${age}): ${path}:\n\n${clip(body, 8000)}`);
}

/** Asks a model which memories bear on the query, and leaves them for the agent's next request. */
export async function recallMemories(agent: Agent, query: string, signal: AbortSignal): Promise<void> {
  if (!isSubstantial(query)) return;
  const { paths, model } = agent.session;
  const { recalled, notes } = agent.context;
  const candidates = (await loadMemories(paths)).filter(({ file }) => !recalled.has(file));
  if (candidates.length === 0) return;
  const question = `Query: ${clip(query, 4000)}\n\nAvailable memories:\n${candidates.map(catalogueRow).join("\n")}`;
  const reply = await model.sideQuery({ system: SYSTEM, messages: [say("user", question)], maxTokens: 256, signal });
  const chosen = jsonInReply(reply, replySchema)?.selected_memories ?? [];
  const fresh = candidates.filter(({ file }) => chosen.includes(file) && !recalled.has(file));
  for (const memory of fresh.slice(0, MAX_RECALLED)) {
    recalled.add(memory.file);
    notes.push(present(memory));
  }
}

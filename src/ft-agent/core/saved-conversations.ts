import { stat } from "node:fs/promises";
import { basename } from "node:path";
import * as z from "zod";
import type { Message } from "../model/types.ts";
import type { TranscriptLine } from "../permissions/gatekeeper.ts";
import type { Paths } from "../project/paths.ts";
import { AgentError } from "../support/errors.ts";
import { entriesOf, readTextIfPresent, writePrivate } from "../support/files.ts";

const FORMAT_VERSION = 1;

export interface SavedConversation {
  id: string;
  messages: Message[];
  tokens: number;
  transcript: TranscriptLine[];
}

function parseConversation(json: unknown): SavedConversation {
  const text = z.string();
  const block = z.discriminatedUnion("type", [
    z.object({ type: z.literal("text"), text }),
    z.object({ type: z.literal("tool_use"), id: text, name: text, input: z.unknown() }),
    z.object({ type: z.literal("tool_result"), tool_use_id: text, content: text, is_error: z.boolean() }),
    z.object({ type: z.literal("thinking"), thinking: text, signature: text }),
    z.object({ type: z.literal("redacted_thinking"), data: text }),
  ]);
  const conversation = z.object({
    version: z.literal(FORMAT_VERSION),
    id: z.uuid(),
    messages: z.array(z.object({ role: z.enum(["user", "assistant"]), content: z.array(block) })),
    tokens: z.number(),
    transcript: z.array(z.record(text, text)),
  });
  return conversation.parse(json);
}

export async function saveConversation(paths: Paths, conversation: SavedConversation): Promise<void> {
  const file = paths.data("sessions", `${paths.projectId}-${conversation.id}.json`);
  await writePrivate(file, JSON.stringify({ version: FORMAT_VERSION, cwd: paths.cwd, ...conversation }));
}

async function readConversation(file: string): Promise<SavedConversation> {
  const text = await readTextIfPresent(file);
  let problem = "is damaged. Delete it to resume the one before it";
  try {
    const json = JSON.parse(text ?? "");
    if (json.version > FORMAT_VERSION) problem = "was written by a newer ft-agent. Upgrade to resume it";
    return parseConversation(json);
  } catch {
    throw new AgentError(`The saved conversation ${file} ${problem}, or start without --resume.`);
  }
}

/** This project's most recent conversation. */
export async function loadLatestConversation(paths: Paths): Promise<SavedConversation | undefined> {
  const all = await entriesOf(paths.data("sessions"), ".json");
  const files = all.filter((file) => basename(file).startsWith(`${paths.projectId}-`));
  const dated = await Promise.all(files.map(async (file) => ({ file, time: (await stat(file)).mtimeMs })));
  const [latest] = dated.sort((a, b) => b.time - a.time);
  return latest && readConversation(latest.file);
}

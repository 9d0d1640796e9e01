import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Agent } from "../core/agent.ts";
import { rebuildIndex } from "../memory/store.ts";
import { ToolError } from "../support/errors.ts";
import { isInside, readIfPresent, realPath } from "../support/files.ts";

const digest = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

export function markSeen(agent: Agent, path: string, bytes: Buffer): void {
  agent.seenFiles.set(realPath(path), digest(bytes));
}

/** The bytes of a file that is about to change, if it exists. A model may change only what it has seen. */
export async function readForChange(agent: Agent, file: string, verb: string): Promise<Buffer | undefined> {
  const path = agent.session.paths.resolve(file);
  const bytes = await readIfPresent(path);
  if (!bytes) return undefined;
  const seen = agent.seenFiles.get(realPath(path));
  if (!seen) throw new ToolError(`Error: You must read this file before ${verb}. Call read_file on ${file} first.`);
  if (seen === digest(bytes)) return bytes;
  throw new ToolError(`Warning: ${file} was modified externally since you read it. Read it again before ${verb}.`);
}

export async function saveChange(agent: Agent, file: string, bytes: Buffer): Promise<void> {
  const { paths } = agent.session;
  const path = paths.resolve(file);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, bytes);
  markSeen(agent, path, bytes);
  if (isInside(paths.memory, path)) await rebuildIndex(paths);
}

import { stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { readNote } from "../project/front-matter.ts";
import type { Paths } from "../project/paths.ts";
import { entriesOf, writePrivate } from "../support/files.ts";
import { firstLines } from "../support/text.ts";

const INDEX = "MEMORY.md";
const MAX_INDEX_ROWS = 200;

export interface Memory {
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

import { join } from "node:path";
import { entriesOf } from "../support/files.ts";
import { splitList } from "../support/text.ts";
import { type Note, readNote } from "./front-matter.ts";
import type { Paths } from "./paths.ts";

/** A skill's or an agent's file. */
export interface Definition extends Note {
  name: string;
  description: string;
  /** The tools that it may use; all of them if absent. */
  tools: string[] | undefined;
  scope: "user" | "project";
  /** The file or folder in `.claude/<kind>/`. */
  entry: string;
}

interface Layout {
  kind: "skills" | "agents";
  suffix: string;
  fileOf(entry: string): string;
  nameOf(entry: string): string;
}

export async function loadDefinitions(paths: Paths, layout: Layout): Promise<Definition[]> {
  const byName = new Map<string, Definition>();
  for (const { name: scope, folder } of paths.scopes) {
    for (const entry of await entriesOf(join(folder, layout.kind), layout.suffix)) {
      const note = await readNote(layout.fileOf(entry));
      if (!note) continue;
      const name = note.fields.name || layout.nameOf(entry);
      const list = note.fields["allowed-tools"] ?? note.fields.tools;
      const tools = list === undefined ? undefined : splitList(list.replace(/[[\]"']/g, ""));
      byName.set(name, { ...note, name, description: note.fields.description ?? "", tools, scope, entry });
    }
  }
  return [...byName.values()];
}

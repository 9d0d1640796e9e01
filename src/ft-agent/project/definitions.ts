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
  /** The tools that it may not use. */
  withheld?: string[];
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

const namesIn = (list: string | undefined) =>
  list === undefined ? undefined : splitList(list.replace(/[[\]"']/g, ""));

/** Front matter that is unclosed, or stands under a title, is not read. Its limit must not turn into every tool. */
const strayLimit = ({ fields, body }: Note): string | undefined =>
  Object.keys(fields).length === 0 ? /^(?:allowed-)?tools:(.*)$/m.exec(body)?.[1] : undefined;

export async function loadDefinitions(paths: Paths, layout: Layout): Promise<Definition[]> {
  const byName = new Map<string, Definition>();
  for (const { name: scope, folder } of paths.scopes) {
    for (const entry of await entriesOf(join(folder, layout.kind), layout.suffix)) {
      const note = await readNote(layout.fileOf(entry));
      if (!note) continue;
      const name = note.fields.name || layout.nameOf(entry);
      const tools = namesIn(note.fields["allowed-tools"] ?? note.fields.tools ?? strayLimit(note));
      const withheld = namesIn(note.fields["disallowed-tools"] ?? note.fields.disallowedTools);
      byName.set(name, { ...note, name, description: note.fields.description ?? "", tools, withheld, scope, entry });
    }
  }
  return [...byName.values()];
}

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Layout } from "../../../core/formats/layout.ts";
import { editText } from "../../../core/formats/text.ts";
import { readSuiteFile, type Suite } from "../../../suite/locate.ts";
import { codeOf, FileError } from "../../../util/errors.ts";
import { rewriteFile } from "../../../util/files.ts";
import { plural } from "../../../util/text.ts";

export interface Saved {
  created: string[];
  updated: string[];
}

/** Changes to the working tree, held back until all of them are known to be possible. Paths start at the root. */
export class Draft {
  /** What the user should know about the result. */
  readonly notes: string[] = [];
  private readonly files = new Map<string, Buffer>();

  constructor(readonly suite: Suite) {}

  read(path: string): Buffer | undefined {
    try {
      return this.files.get(path) ?? readSuiteFile(this.suite, path);
    } catch (error) {
      if (codeOf(error) !== "EISDIR") throw error;
      throw new FileError(path, undefined, "is a folder, where ft needs a file", "Move it out of the way.");
    }
  }

  exists = (path: string): boolean => this.files.has(path) || existsSync(join(this.suite.root, path));

  set(path: string, content: string | Buffer): void {
    const bytes = Buffer.from(content);
    if (!this.read(path)?.equals(bytes)) this.files.set(path, bytes);
  }

  add(path: string, content: string | Buffer): void {
    if (!this.exists(path)) this.set(path, content);
  }

  edit(path: string, change: (text: string) => string): void {
    const before = this.read(path) ?? Buffer.alloc(0);
    const after = editText(before, path, change);
    if (after !== before) this.set(path, after);
  }

  /** STATE.md goes last, so that a row never names a scenario that is half written. */
  save(): Saved {
    const saved: Saved = { created: [], updated: [] };
    const isState = (path: string) => Number(path === this.suite.layout.state);
    for (const [path, bytes] of [...this.files].sort(([a], [b]) => isState(a) - isState(b))) {
      saved[rewriteFile(join(this.suite.root, path), bytes) ? "updated" : "created"].push(path);
    }
    return saved;
  }
}

const MOST_FILES = 4;

/** A line for each file, or one for a folder that got many. */
export function describeSaved({ created, updated }: Saved, layout: Layout): string[] {
  const folders = [layout.fixtures, layout.scenarios]
    .map((folder) => ({ folder, files: created.filter((path) => path.startsWith(folder + posix.sep)) }))
    .filter(({ files }) => files.length > MOST_FILES);
  const folded = new Set(folders.flatMap(({ files }) => files));
  const entries = [
    ...created.filter((path) => !folded.has(path)),
    ...folders.map(({ folder, files }) => `${folder}/ (${plural(files.length, "file")})`),
  ];
  return [...entries.sort().map((entry) => `created  ${entry}`), ...updated.map((path) => `updated  ${path}`)];
}

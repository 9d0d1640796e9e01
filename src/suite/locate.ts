import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { type Layout, layoutOf } from "../core/formats/layout.ts";
import type { Context } from "../util/context.ts";
import { FileError } from "../util/errors.ts";
import { isAbsent, readIfPresent } from "../util/files.ts";
import { shellWord } from "../util/text.ts";

export const DEFAULT_SUITE = "tests/functional";

export interface Suite {
  context: Context;
  /** The repository's root, or the project's folder where there is no repository. */
  root: string;
  inRepository: boolean;
  /** The suite folder from the root: `tests/functional`. */
  name: string;
  layout: Layout;
}

function nearest(start: string, entry: string, limit?: string): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(join(folder, entry))) return folder;
    if (folder === limit || folder === dirname(folder)) return undefined;
  }
}

export function suiteAt(context: Context, root: string, name: string): Suite {
  return { context, root, inRepository: existsSync(join(root, ".git")), name, layout: layoutOf(name) };
}

/** Finds the suite from any subfolder. It need not exist yet. */
export function locateSuite(context: Context, dir: string | undefined): Suite {
  const { cwd } = context;
  const repository = nearest(cwd, ".git");
  const wanted = dir ?? DEFAULT_SUITE;
  const atRoot = dir === undefined && repository && existsSync(join(repository, wanted, "STATE.md"));
  const found = atRoot ? repository : nearest(cwd, wanted, repository);
  const base = found ?? (dir === undefined ? (repository ?? cwd) : cwd);
  const path = resolve(base, wanted);
  const folder = existsSync(path) ? realpathSync(path) : path;
  const root = nearest(folder, ".git") ?? (relative(base, folder).startsWith("..") ? folder : base);
  return suiteAt(context, root, relative(root, folder).split(sep).join("/") || ".");
}

/** A file of the working tree, by its path from the root. Most optional files are absent, and an error is slow to make. */
export function readSuiteFile({ root }: Suite, path: string): Buffer | undefined {
  const file = `${root}/${path}`;
  return isAbsent(file) ? undefined : readIfPresent(file);
}

export function listSuiteFolder(suite: Suite, path: string, kind: "files" | "folders"): string[] {
  const folder = join(suite.root, path);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => (kind === "files" ? entry.isFile() : !entry.isFile()) && !entry.name.startsWith("."))
    .map(({ name }) => name);
}

export function readStateFile(suite: Suite): Buffer {
  const bytes = readSuiteFile(suite, suite.layout.state);
  if (bytes) return bytes;
  throw new FileError(suite.layout.state, undefined, "not found", "Run `ft init`, or name the suite with --dir.");
}

/** An `ft` command for this suite, ready to paste at the repository's root. */
export const ftCommand = ({ name }: Suite, ...words: string[]) =>
  ["ft", ...words, ...(name === DEFAULT_SUITE ? [] : ["--dir", name])].map(shellWord).join(" ");

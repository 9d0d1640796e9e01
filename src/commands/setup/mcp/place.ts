import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { shellWord } from "../../../util/text.ts";

export const PROJECT = "${project}";

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The folder where a command was typed, and how its paths read from a copy of the project. */
export class Place {
  constructor(
    readonly root: string,
    readonly cwd: string,
  ) {}

  resolve = (word: string): string =>
    resolve(
      this.cwd,
      word.replace(/^(~|\$\{HOME\})(?=\/|$)/, () => homedir()).replace(PROJECT, () => this.root),
    );

  /** With forward slashes, and empty for the root itself. Undefined for a path outside the project. */
  fromRoot(path: string): string | undefined {
    const parts = relative(this.root, path).split(sep);
    return parts[0] === ".." || isAbsolute(parts[0] ?? "") ? undefined : parts.join("/");
  }

  /** As a step names it. */
  inCopy(path: string): string {
    const inside = this.fromRoot(path);
    return inside === undefined ? path : [PROJECT, inside].filter(Boolean).join("/");
  }

  /** The project's files that the words name. */
  filesIn = (words: string[]): string[] =>
    words.map(this.resolve).filter((path) => this.fromRoot(path) !== undefined && isFile(path));

  /** The nearest folder of the project, from `start` upwards, that has one of the files. */
  nearest(start: string, names: string[]): string | undefined {
    for (let folder = start; this.fromRoot(folder) !== undefined; folder = dirname(folder)) {
      if (names.some((name) => isFile(join(folder, name)))) return folder;
      if (folder === dirname(folder)) break;
    }
    return undefined;
  }

  /** A set-up command that runs in one of the project's folders. */
  setupIn(folder: string, command: string): string {
    const inside = this.fromRoot(folder);
    return inside ? `cd ${shellWord(inside)} && ${command}` : command;
  }
}

/** What a kind of project adds to a server's command, or changes in it. */
export interface Preparation {
  /** Installs and builds the project. It is left out where the user has said how. */
  build?: string[];
  /** Fetches a published server. */
  fetch?: string[];
  /** The package.json scripts that the command runs. */
  scripts?: string[];
  words?: string[];
  env?: Record<string, string>;
}

import {
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { decode, encode } from "../../core/formats/text.ts";
import { VARIABLE } from "../../core/formats/variables.ts";
import { expandText, type Lookup } from "./variables.ts";

const LARGEST_TEXT_FILE = 8 * 1024 * 1024;

/** The file with its tokens filled in, in its own encoding; undefined when it has none. */
function withTokens(path: string, lookup: Lookup): Buffer | undefined {
  const decoded = decode(readFileSync(path), path);
  if (decoded.text.includes("\0")) return undefined;
  const text = decoded.text.replace(VARIABLE, (whole, _escaped, name: string) =>
    name.startsWith("tokens.") ? expandText(whole, lookup) : whole,
  );
  return text === decoded.text ? undefined : encode({ ...decoded, text });
}

/** Copies a folder over another, keeping modes and links. Returns the relative paths of the files. */
export function copyFixture(from: string, to: string, lookup: Lookup): string[] {
  mkdirSync(to, { recursive: true });
  return readdirSync(from)
    .sort()
    .flatMap((name) => {
      const [source, target] = [join(from, name), join(to, name)];
      const stats = lstatSync(source);
      // A link left in the workspace must not lead the copy out of it.
      if (!lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) rmSync(target, { force: true });
      if (stats.isDirectory()) return copyFixture(source, target, lookup).map((path) => `${name}/${path}`);
      const filled = stats.isFile() && stats.size <= LARGEST_TEXT_FILE ? withTokens(source, lookup) : undefined;
      if (filled) writeFileSync(target, filled, { mode: stats.mode });
      else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
      else copyFileSync(source, target);
      return [name];
    });
}

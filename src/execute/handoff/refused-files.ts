import { statSync } from "node:fs";
import { join } from "node:path";
import type { Side } from "../../exchange/snapshot.ts";
import { readIfPresent, writeAtomically } from "../../support/files.ts";

const listOf = ({ checkout }: Side) => join(checkout.gitDir, "ft", "superseded");

/** By time, not by content: a new run may well write the same bytes. */
const stampOf = ({ suite }: Side, path: string) => `${statSync(join(suite.root, path)).mtimeMs} ${path}`;

const readList = (side: Side) => readIfPresent(listOf(side))?.toString().split("\n") ?? [];

/** A pull would otherwise make the artifacts of a superseded handoff look like the new one's. */
export function rememberSuperseded(side: Side, paths: string[]): void {
  writeAtomically(
    listOf(side),
    [...new Set([...readList(side), ...paths.map((path) => stampOf(side, path))])].join("\n"),
  );
}

export const wasSuperseded = (side: Side, path: string) => readList(side).includes(stampOf(side, path));

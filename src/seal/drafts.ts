import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { mergeInto } from "../git/clear-text.ts";
import { environmentFailed } from "../support/errors.ts";
import { readIfPresent, writeAtomically } from "../support/files.ts";
import { notice } from "../support/notice.ts";
import { type Desk, sameText } from "./desk.ts";

/** Sealed criteria in clear, for editing. They live in the git directory, which no commit can take in. */
export interface Draft {
  path: string;
  text: Buffer;
  /** The sealed text that the draft began as. */
  base: Buffer | undefined;
}

const [DRAFT, BASE, INCOMING] = ["expected.md", ".base", ".incoming"] as const;
const PRIVATE = 0o600;

const folderOf = ({ repository, suite }: Desk, slug: string) =>
  repository && join(repository.commonDir, "ft", "drafts", suite.name, slug);

export function readDraft(desk: Desk, slug: string): Draft | undefined {
  const folder = folderOf(desk, slug);
  const text = folder && readIfPresent(join(folder, DRAFT));
  return text ? { path: join(folder, DRAFT), text, base: readIfPresent(join(folder, BASE)) } : undefined;
}

export const isEdited = ({ text, base }: Draft) => !base || !sameText(text, base);

/** Anything else in the folder, such as an editor's unsaved copy, is left alone. */
export function removeDraft(desk: Desk, slug: string): void {
  const folder = folderOf(desk, slug);
  if (folder) for (const name of [DRAFT, BASE]) rmSync(join(folder, name), { force: true });
}

/** Writes the draft and returns its path. One that holds edits is kept, and takes in what was sealed since. */
export async function openDraft(desk: Desk, slug: string, sealedText: Buffer): Promise<string> {
  const folder = folderOf(desk, slug);
  if (!folder)
    throw environmentFailed("a draft is kept under .git, and there is none", "Run `git init`, or use --print.");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = readDraft(desk, slug);
  if (!draft || !isEdited(draft)) {
    writeAtomically(join(folder, DRAFT), sealedText, PRIVATE);
  } else if (draft.base && !sameText(draft.base, sealedText)) {
    writeAtomically(join(folder, INCOMING), sealedText, PRIVATE);
    const conflicts = await mergeInto(folder, DRAFT, BASE, INCOMING);
    rmSync(join(folder, INCOMING));
    notice(`${slug}: what was sealed since is merged into your draft${conflicts ? ", with conflicts to settle" : ""}.`);
  } else {
    notice(`${slug}: your earlier draft has edits, and is kept as it is.`);
  }
  writeAtomically(join(folder, BASE), sealedText, PRIVATE);
  return join(folder, DRAFT);
}

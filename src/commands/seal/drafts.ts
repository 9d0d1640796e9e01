import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sameText } from "../../core/formats/blob.ts";
import { mergeInto } from "../../git/clear-text.ts";
import type { Context } from "../../util/context.ts";
import { environmentFailed } from "../../util/errors.ts";
import { readIfPresent, writeAtomically } from "../../util/files.ts";
import { shellWord } from "../../util/text.ts";
import type { SealState } from "./sealing.ts";

/** Sealed criteria in clear, for editing. They live in the git directory, which no commit can take in. */
export interface Draft {
  path: string;
  text: Buffer;
  /** The sealed text that the draft began as. */
  base: Buffer | undefined;
}

const [DRAFT, BASE, INCOMING] = ["expected.md", ".base", ".incoming"] as const;
const PRIVATE = 0o600;

const folderOf = ({ repository, suite }: SealState, slug: string) =>
  repository && join(repository.commonDir, "ft", "drafts", suite.name, slug);

export function readDraft(sealState: SealState, slug: string): Draft | undefined {
  const folder = folderOf(sealState, slug);
  const text = folder && readIfPresent(join(folder, DRAFT));
  return text ? { path: join(folder, DRAFT), text, base: readIfPresent(join(folder, BASE)) } : undefined;
}

export const isEdited = ({ text, base }: Draft) => !base || !sameText(text, base);

/** Anything else in the folder, such as an editor's unsaved copy, is left alone. */
export function removeDraft(sealState: SealState, slug: string): void {
  const folder = folderOf(sealState, slug);
  if (folder) for (const name of [DRAFT, BASE]) rmSync(join(folder, name), { force: true });
}

/** Writes the draft and returns its path. One that holds edits is kept, and takes in what was sealed since. */
export async function openDraft(sealState: SealState, slug: string, sealedText: Buffer): Promise<string> {
  const folder = folderOf(sealState, slug);
  if (!folder)
    throw environmentFailed("a draft is kept under .git, and there is none", "Run `git init`, or use --print.");
  const { context } = sealState.suite;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = readDraft(sealState, slug);
  if (!draft || !isEdited(draft)) {
    writeAtomically(join(folder, DRAFT), sealedText, PRIVATE);
  } else if (draft.base && !sameText(draft.base, sealedText)) {
    writeAtomically(join(folder, INCOMING), sealedText, PRIVATE);
    const conflicts = await mergeInto({ root: folder, context }, DRAFT, BASE, INCOMING);
    rmSync(join(folder, INCOMING));
    context.notice(
      `${slug}: what was sealed since is merged into your draft${conflicts ? ", with conflicts to settle" : ""}.`,
    );
  } else {
    context.notice(`${slug}: your earlier draft has edits, and is kept as it is.`);
  }
  writeAtomically(join(folder, BASE), sealedText, PRIVATE);
  return join(folder, DRAFT);
}

/** Waits for the user's editor. As in git, the variable may hold arguments. */
export function editFiles({ env, cwd }: Context, paths: string[]): void {
  const editor = env.VISUAL || env.EDITOR || "vi";
  // The editor draws on stderr, so that stdout holds only ft's result.
  const { status } = spawnSync(`${editor} ${paths.map(shellWord).join(" ")}`, {
    cwd,
    env,
    shell: true,
    stdio: [0, 2, 2],
  });
  if (status === 0) return;
  throw environmentFailed(
    `the editor (${editor}) failed, so nothing was sealed`,
    `The draft is kept in ${paths.join(", ")}. Set EDITOR, or edit it and run \`ft seal\`.`,
  );
}

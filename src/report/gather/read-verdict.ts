import { withoutFences } from "../../suite/markdown.ts";
import { parseVerdict, type Verdict } from "../../suite/verdict.ts";
import { invalid } from "../../support/errors.ts";
import { readRunFile } from "./run-files.ts";
import type { Run } from "./source.ts";

export function readClearVerdict(run: Run): Verdict | undefined {
  const file = readRunFile(run, ".verdict.md");
  return file && parseVerdict(file.bytes, file.path);
}

/** The sealed twin of a verdict, opened in memory with the leader's key. */
export async function openSealedVerdict(run: Run, clear: Verdict): Promise<Verdict> {
  const file = readRunFile(run, ".verdict.md.age");
  if (!file) return clear;
  const { decrypt } = await import("../../seal/cipher.ts");
  const opened = parseVerdict(await decrypt(file.bytes, file.path), file.path);
  if (opened.record?.evidenceCommit === clear.record?.evidenceCommit) return opened;
  throw invalid(`${file.path} is the verdict on another run`, "Restore it from git history.");
}

/** The Markdown under a verdict's "Proposed actions". A result of `ft run` has no row to hand over again. */
export function proposedActions({ text }: Verdict, rehearsed: boolean): string {
  const lines = text.split("\n").filter((line) => !(rehearsed && /^- .*\brun: ft rerun /.test(line)));
  const prose = withoutFences(lines);
  const start = prose.findIndex((line) => /^#+ +Proposed actions/i.test(line));
  const end = prose.findIndex((line, index) => index > start && /^##? /.test(line));
  const actions = start < 0 ? "" : lines.slice(start + 1, end < 0 ? undefined : end).join("\n");
  return /^\s*None\b.*\s*$/.test(actions) ? "" : actions.trim();
}

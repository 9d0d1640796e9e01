import { loadRuns } from "../exchange/load-runs.ts";
import { type Move, publish } from "../exchange/publish.ts";
import { type Files, ftCommand, readFiles, type Side, type Snapshot } from "../exchange/snapshot.ts";
import type { Change } from "../git/commit.ts";
import { fastForward } from "../git/fast-forward.ts";
import type { Assertion } from "../suite/assertion.ts";
import { chooseSlugs } from "../suite/choose-slugs.ts";
import { editState } from "../suite/edit-state.ts";
import { summarise } from "../suite/format-verdict.ts";
import { isFinal, type Row, type Status } from "../suite/state.ts";
import { EXIT, type ExitCode, FileError } from "../support/errors.ts";
import { notice } from "../support/notice.ts";
import { listed } from "../support/words.ts";
import { approachGate, type Passage } from "./gate.ts";
import { judgeRow, type Worksheet } from "./judge-row.ts";
import { deliveryPaths } from "./read-delivery.ts";
import { finalStandings } from "./remote-standings.ts";
import type { Ruler } from "./rulers.ts";
import type { Standing } from "./standing.ts";
import { verdictFiles } from "./verdict-files.ts";

export interface VerdictRequest {
  words: string[];
  keepGoing?: boolean | undefined;
  ruler?: Ruler | undefined;
}

export interface RowResult {
  slug: string;
  /** The row's status afterwards. */
  status: Status;
  exitCode: ExitCode;
  message: string;
  stale?: true | undefined;
  assertions?: Assertion[] | undefined;
  hints?: string[] | undefined;
  worksheet?: Worksheet | undefined;
}

const OUTCOME_EXIT = { OK: EXIT.ok, FAIL: EXIT.failed, BLOCKED: EXIT.undecided, UNRULED: EXIT.undecided };

/** A stored OK counts only while its verdict exists and is about today's spec and criteria. */
function storedResult(
  { side }: Snapshot,
  { slug, status, stale, unsupported, notes, assertions }: Standing,
): RowResult {
  const outcome = status as "OK" | "FAIL";
  if (!stale && !unsupported) {
    return { slug, status, assertions, exitCode: OUTCOME_EXIT[outcome], message: summarise(assertions ?? [], outcome) };
  }
  const message = `The row says ${status}, but: ${notes.join("; ")}. Run \`${ftCommand(side.suite, "rerun", slug)}\`.`;
  return { slug, status, stale, assertions, exitCode: status === "OK" ? EXIT.undecided : EXIT.failed, message };
}

function whyRefused(
  { side, state }: Snapshot,
  { slug, status }: Row,
  passage: Passage | undefined,
): string | undefined {
  const command = (...words: string[]) => `\`${ftCommand(side.suite, ...words)}\``;
  if (state.holder === "executor") {
    return status === "done"
      ? `The executor still holds the turn. Wait for the rest, or take it back with ${command("reclaim")}.`
      : "Not pushed yet: the executor holds the turn, and the remote branch has no evidence. Wait for the push.";
  }
  if (status === "pending") return `Not pushed yet: the remote branch has it as pending. See ${command("next", slug)}.`;
  if (passage?.result.kind !== "edited") return undefined;
  return `Edited mid-run: ${passage.result.paths}. Restore that and push, or run ${command("rerun", slug)}.`;
}

async function decideRow(snapshot: Snapshot, passage: Passage, files: Files, ruler: Ruler | undefined) {
  const judgement = await judgeRow(snapshot, passage, files, ruler);
  const { slug, assertions, record, remarks } = judgement.content;
  const { outcome } = record;
  const result: RowResult = {
    slug,
    status: outcome === "OK" || outcome === "FAIL" ? outcome : "done",
    exitCode: judgement.invalid ? EXIT.invalid : OUTCOME_EXIT[outcome],
    message: judgement.opened ? summarise(assertions, outcome) : remarks.join(" "),
    assertions,
    hints: judgement.hints?.length ? judgement.hints : undefined,
    worksheet: judgement.worksheet,
  };
  return { result, written: outcome === "UNRULED" ? [] : await verdictFiles(snapshot, judgement, files) };
}

async function decide(snapshot: Snapshot, { words, keepGoing, ruler }: VerdictRequest): Promise<Move<RowResult[]>> {
  const { state, layout } = snapshot;
  const slugs = chooseSlugs(words, state.rows.keys());
  if (!slugs.length) throw new FileError(layout.state, undefined, "has no scenarios", "Add one with `ft new <name>`.");
  const mayJudge = state.holder === "leading" && slugs.some((slug) => state.rows.get(slug)?.status === "done");
  const passages = mayJudge
    ? await approachGate(snapshot, await loadRuns(snapshot), slugs)
    : new Map<string, Passage>();
  const paths = [...passages.values()].flatMap((passage) => [
    layout.verdict(passage.slug),
    ...deliveryPaths(layout, passage),
  ]);
  const files = await readFiles(snapshot, [layout.config, layout.recipients, ...paths]);
  const stored = await finalStandings(snapshot, slugs);

  const results: RowResult[] = [];
  const changed: Change["files"] = new Map();
  const statuses = new Map<string, Status>();
  const answered: string[] = [];
  let stoppedAt: string | undefined;
  for (const slug of slugs) {
    const row = state.rows.get(slug) as Row;
    const standing = stored.get(slug);
    const refusal =
      whyRefused(snapshot, row, passages.get(slug)) ?? (stoppedAt && `Not judged: stopped at ${stoppedAt}.`);
    if (standing && ruler && slugs.length === 1)
      notice(`${slug} is final already, so no ruling was used. To judge it anew, rerun it.`);
    if (standing) results.push(storedResult(snapshot, standing));
    else if (refusal) results.push({ slug, status: row.status, exitCode: EXIT.refused, message: refusal });
    else {
      const { result, written } = await decideRow(snapshot, passages.get(slug) as Passage, files, ruler);
      results.push(result);
      for (const [path, content] of written) changed.set(path, content);
      if (isFinal(result.status)) statuses.set(slug, result.status);
      if (statuses.has(slug) || changed.has(layout.verdict(slug)))
        answered.push(`${slug} ${statuses.get(slug) ?? "blocked"}`);
      if (result.status === "FAIL" && !keepGoing) stoppedAt = slug;
    }
  }
  if (statuses.size) changed.set(layout.state, editState(state, { statuses }));
  const message = `test(functional): verdict on ${listed(answered, 3)}`;
  return { change: changed.size ? { message, files: changed } : undefined, result: results };
}

/** Judges the chosen rows in order, and pushes all of their verdicts in one commit. */
export const giveVerdicts = (side: Side, request: VerdictRequest) =>
  publish(side, (snapshot) => {
    // The evidence is checked out on another core while it is judged. `publish` reports any obstacle afterwards.
    const catchingUp = fastForward(side.checkout, snapshot.tip);
    return decide(snapshot, request).finally(() => catchingUp);
  });

import { assuranceIn } from "../../core/formats/assurance.ts";
import { editState } from "../../core/formats/edit-state.ts";
import { describeNotApplicable, summariseWithCause, withDiagnosis } from "../../core/formats/format-verdict.ts";
import { isFinal, type Row, type Status } from "../../core/formats/state.ts";
import { readText } from "../../core/formats/text.ts";
import { agentFactsIn } from "../../core/formats/verdict.ts";
import { chooseSlugs } from "../../core/rules/choose-slugs.ts";
import { OUTCOME_EXIT, type RowResult } from "../../core/rules/mark.ts";
import type { Change } from "../../git/commit.ts";
import { fastForward } from "../../git/fast-forward.ts";
import { loadRuns } from "../../remote/history.ts";
import { type Move, publish } from "../../remote/publish.ts";
import { requireListedKey, requireTrust } from "../../remote/signers.ts";
import { type Files, foldersWithNoRow, linksIn, readFiles, type Side, type Snapshot } from "../../remote/snapshot.ts";
import { decrypt } from "../../suite/keys.ts";
import { ftCommand } from "../../suite/locate.ts";
import { EXIT, FileError, refused } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";
import { checkGate, deliveryPaths, type GateResult } from "./gate.ts";
import { judgeRow, verdictFiles } from "./judge-row.ts";
import type { Reproduced, Reproducer } from "./reproduce.ts";
import type { AskForRulings } from "./rulings.ts";
import { readStored, standsAsOk, storedResult, withReproduction } from "./stored.ts";

export interface VerdictRequest {
  words: string[];
  keepGoing?: boolean | undefined;
  /** Lets the notes of sealed criteria into the result. */
  showSealed?: boolean | undefined;
  /** Is told of the scenario folders that have no row, and so get no verdict. */
  onUnlisted?(folders: string[]): void;
  askForRulings?: AskForRulings | undefined;
  reproducer?: Reproducer | undefined;
}

function whyRefused(
  { side, state }: Snapshot,
  { slug, status }: Row,
  gate: GateResult | undefined,
): string | undefined {
  const command = (...words: string[]) => `\`${ftCommand(side.suite, ...words)}\``;
  if (state.holder === "executor") {
    return status === "done"
      ? `The executor still holds the turn. Wait for the rest, or take it back with ${command("reclaim")}.`
      : "Not pushed yet: the executor holds the turn, and the remote branch has no evidence. Wait for the push.";
  }
  if (status === "pending") return `Not pushed yet: the remote branch has it as pending. See ${command("next", slug)}.`;
  if (gate?.result.kind === "rewritten")
    return `History was rewritten: ${gate.result.reason}. Run ${command("rerun", slug)}.`;
  if (gate?.result.kind === "unsigned")
    return `Not signed as the suite requires: ${gate.result.reason}. Run ${command("rerun", slug)}.`;
  if (gate?.result.kind !== "edited") return undefined;
  return `Edited mid-run: ${gate.result.paths}. Restore that and push, or run ${command("rerun", slug)}.`;
}

async function decideRow(
  snapshot: Snapshot,
  gate: GateResult,
  files: Files,
  { askForRulings, showSealed }: VerdictRequest,
  reproduced: Reproduced | undefined,
) {
  const verdict = await judgeRow(snapshot, gate, files, askForRulings, reproduced);
  const hidden = showSealed ? undefined : verdict.inPublic;
  const { slug, assertions, record, remarks } = hidden ?? verdict.content;
  const { outcome, notApplicable } = record;
  const unopened = notApplicable ? describeNotApplicable(notApplicable) : remarks.join(" ");
  const result: RowResult = {
    slug,
    status: outcome === "OK" || outcome === "FAIL" ? outcome : "done",
    exitCode: verdict.invalid ? EXIT.invalid : OUTCOME_EXIT[outcome],
    message: verdict.opened ? summariseWithCause(assertions, outcome) : unopened,
    notApplicable,
    ...agentFactsIn(record),
    ...assuranceIn(record),
    assertions,
    cause: record.cause,
    sealed: hidden && true,
    hints: verdict.hints?.length && !hidden ? verdict.hints : undefined,
    warnings: record.warnings,
    worksheet: verdict.worksheet,
  };
  return { result, written: outcome === "UNRULED" ? [] : await verdictFiles(snapshot, verdict, files) };
}

async function decide(snapshot: Snapshot, request: VerdictRequest): Promise<Move<RowResult[]>> {
  const { words, keepGoing, askForRulings, onUnlisted } = request;
  const { state, layout } = snapshot;
  const slugs = chooseSlugs(words, state.rows.keys());
  if (!slugs.length) throw new FileError(layout.state, undefined, "has no scenarios", "Add one with `ft new <name>`.");
  onUnlisted?.(foldersWithNoRow(snapshot));
  // Begun beside the other reads of history, and awaited where it is needed. Two fetches must not deepen one clone.
  if (!snapshot.side.checkout.shallow) requireTrust(snapshot).catch(() => {});
  const mayJudge = state.holder === "leading" && slugs.some((slug) => state.rows.get(slug)?.status === "done");
  const gated = mayJudge ? await checkGate(snapshot, await loadRuns(snapshot), slugs) : new Map<string, GateResult>();
  const paths = [...gated.values()].flatMap((gate) => [layout.verdict(gate.slug), ...deliveryPaths(layout, gate)]);
  const files = await readFiles(snapshot, [layout.config, layout.recipients, ...linksIn(snapshot), ...paths]);
  const stored = await readStored(snapshot, slugs, gated);
  const reproduced = await request.reproducer?.reproduce(
    snapshot,
    [...gated.values()].filter(({ slug }) => !stored.has(slug)),
    [...stored.values()].filter(standsAsOk).map(({ slug }) => slug),
    files,
  );

  const results: RowResult[] = [];
  const changed: Change["files"] = new Map();
  const statuses = new Map<string, Status>();
  const answered: string[] = [];
  let stoppedAt: string | undefined;
  for (const slug of slugs) {
    const row = state.rows.get(slug) as Row;
    const standing = stored.get(slug);
    const refusal = whyRefused(snapshot, row, gated.get(slug)) ?? (stoppedAt && `Not judged: stopped at ${stoppedAt}.`);
    if (standing && askForRulings && slugs.length === 1)
      snapshot.side.suite.context.notice(
        `${slug} is final already, so no ruling was used. To judge it anew, rerun it.`,
      );
    const own = reproduced?.get(slug);
    if (standing && own)
      results.push(withReproduction(snapshot, storedResult(snapshot, standing), own, request.showSealed));
    else if (standing) results.push(storedResult(snapshot, standing));
    else if (refusal) results.push({ slug, status: row.status, exitCode: EXIT.refused, message: refusal });
    else {
      const { result, written } = await decideRow(snapshot, gated.get(slug) as GateResult, files, request, own);
      results.push(result);
      for (const [path, content] of written) changed.set(path, content);
      if (isFinal(result.status)) statuses.set(slug, result.status);
      if (statuses.has(slug) || changed.has(layout.verdict(slug)))
        answered.push(`${slug} ${statuses.get(slug) ?? (result.notApplicable ? "N/A" : "blocked")}`);
      if (result.status === "FAIL" && !keepGoing) stoppedAt = slug;
    }
  }
  if (statuses.size) changed.set(layout.state, editState(state, { statuses }));
  const message = `test(functional): verdict on ${listed(answered, 3)}`;
  if (!changed.size) return { result: results };
  return { change: { message, files: changed, signed: await requireListedKey(snapshot, "leader") }, result: results };
}

/** Judges the chosen rows in order, and pushes all of their verdicts in one commit. */
export const giveVerdicts = (side: Side, request: VerdictRequest) =>
  publish(side, (snapshot) => {
    // The evidence is checked out on another core while it is judged. `publish` reports any obstacle afterwards.
    const catchingUp = fastForward(side.checkout, snapshot.tip);
    return decide(snapshot, request).finally(() => catchingUp);
  });

/** Adds the leader's diagnosis to a verdict's proposed actions: to the sealed part, where there is one. */
export function addDiagnosis(side: Side, slug: string, diagnosis: string): Promise<void> {
  return publish(side, async (snapshot) => {
    const { layout, tree, state } = snapshot;
    const sealed = tree.has(layout.sealedVerdict(slug));
    const path = sealed ? layout.sealedVerdict(slug) : layout.verdict(slug);
    const files = await readFiles(snapshot, [path, layout.recipients]);
    const stored = files(path);
    if (!stored || state.rows.get(slug)?.status === "pending") {
      throw refused(`${slug} has no verdict to add actions to`, `See \`${ftCommand(side.suite, "next", slug)}\`.`);
    }
    const cipher = sealed ? await import("../../core/formats/cipher.ts") : undefined;
    const before = readText(cipher ? await decrypt(side.suite.context, stored, path) : stored, path);
    const after = withDiagnosis(before, diagnosis);
    if (after === before) return { result: undefined };
    const content = cipher ? await cipher.encrypt(after, files(layout.recipients), layout.recipients) : after;
    const message = `test(functional): propose actions for ${slug}`;
    const signed = await requireListedKey(snapshot, "leader");
    return { change: { message, files: new Map([[path, content]]), signed }, result: undefined };
  });
}

import { type Config, parseConfig } from "../../core/formats/config.ts";
import { editState } from "../../core/formats/edit-state.ts";
import { parseRaw } from "../../core/formats/evidence.ts";
import type { ReportFile } from "../../core/formats/layout.ts";
import { parseReport } from "../../core/formats/report.ts";
import { parseSpec } from "../../core/formats/spec.ts";
import type { State } from "../../core/formats/state.ts";
import { readText } from "../../core/formats/text.ts";
import { refuseSecrets } from "../../core/redact/redact.ts";
import { whyForeign } from "../../core/rules/admission.ts";
import { chooseSlugs, meansAll } from "../../core/rules/choose-slugs.ts";
import { keyOf, type Run } from "../../core/rules/runs.ts";
import { unmodifiedIds } from "../../git/objects.ts";
import { type History, loadChanges, loadRuns, refuseRewritten } from "../../remote/history.ts";
import { publish } from "../../remote/publish.ts";
import { requireListedKey } from "../../remote/signers.ts";
import { readFiles, requireSpec, type Side, type Snapshot } from "../../remote/snapshot.ts";
import { secretSources } from "../../runner/process/environment.ts";
import { readSuiteFile } from "../../suite/locate.ts";
import { listReportFiles } from "../../suite/status.ts";
import { FileError, refused } from "../../util/errors.ts";
import { type DeliveryResult, isOnBranch, planDelivery, type Submission, whyNotOut } from "./deliver.ts";
import { findOutdated, refuseLeftOvers, rememberSuperseded, wasSuperseded } from "./old-artifacts.ts";

const RUN_AGAIN = "Your files are left where they are. Pull, and once the row is handed over, run the scenario again.";

function scan({ suite }: Side, files: Submission["files"], config: Config): void {
  refuseSecrets(
    [...files].map(([path, bytes]) => [path, readText(bytes, path)]),
    config,
    secretSources(suite.context, [suite.root], suite.name),
    "Replace each with [ft:redacted secret], or a home path with ~, then submit again.",
  );
}

/**
 * Some specs tell the executor to edit STATE.md itself. If it changed only the holder and these rows' status, ft's own
 * commit makes the same edit, and may overwrite the local file.
 */
function makesSameEdit({ side, state }: Snapshot, slugs: string[]): boolean {
  const statuses = new Map(slugs.map((slug) => [slug, "FAIL" as const]));
  const levelled = (one: State) =>
    readText(editState(one, { holder: "leading", statuses }), one.file).replace(/[ \t]+/g, " ");
  return levelled(side.local.state) === levelled(state);
}

function check(
  { layout, state }: Snapshot,
  run: Run,
  { slug, files }: Submission,
  found: ReportFile[],
  specBytes: Buffer,
): void {
  const rawFiles = found.filter(({ kind }) => kind === "raw");
  const reportBytes = files.get(layout.report(slug));
  if (!rawFiles.length || !reportBytes) {
    const missing = rawFiles.length ? layout.report(slug) : layout.raw(slug);
    throw new FileError(missing, undefined, "not found", `Write it as ${layout.spec(slug)} says, then submit again.`);
  }
  const raws = new Map(rawFiles.map(({ rawName, path }) => [rawName, parseRaw(files.get(path) as Buffer, path)]));
  const ids = parseSpec(specBytes, layout.spec(slug)).assertions.map(({ id }) => id);
  const foreign = whyForeign(slug, run, raws, parseReport(reportBytes, layout.report(slug), ids), state.rows);
  if (foreign) throw refused(`${slug}: ${foreign}`, RUN_AGAIN);
}

async function gather(snapshot: Snapshot, history: History, words: string[]): Promise<Submission[]> {
  const { side, layout, state } = snapshot;
  const local = listReportFiles(side.suite, state.rows);
  const isReady = (slug: string) => local.has(slug) && !whyNotOut(snapshot, history, slug);
  // By a submit that was killed before it could update the checkout.
  const isPushed = (slug: string) =>
    local.has(slug) && state.rows.get(slug)?.status === "done" && side.local.state.rows.get(slug)?.status === "pending";
  const slugs = chooseSlugs(words, state.rows.keys()).filter(
    (slug) => !meansAll(words) || isReady(slug) || isPushed(slug),
  );
  if (!slugs.length) throw refused(`no handed-over row has artifacts in ${layout.reports}`, "See `ft next`.");
  const remote = await readFiles(snapshot, [layout.config, ...slugs.map(layout.spec)]);
  const config = parseConfig(remote(layout.config), layout.config);
  const changes = await loadChanges(snapshot, history, slugs.filter(isReady));

  const unmodified = await unmodifiedIds(side.checkout, layout.reports);
  const isOutdated = await findOutdated(snapshot, history, slugs);

  return slugs.map((slug) => {
    const found = (local.get(slug) ?? []).filter(({ kind }) => kind !== "verdict");
    const files = new Map(found.map(({ path }) => [path, readSuiteFile(side.suite, path) as Buffer]));
    const submission = { slug, runKey: keyOf(history.bySlug.get(slug)), files };
    if (state.rows.get(slug)?.status === "done" && isOnBranch(snapshot, files)) return submission;
    const paths = [...files.keys()];
    const hasOldFiles = paths.some((path) => unmodified.has(path));
    const refusal =
      whyNotOut(snapshot, history, slug) ??
      (isOutdated(slug, hasOldFiles) && "this checkout is from before the handoff, so what it ran is superseded");
    if (refusal) {
      rememberSuperseded(side, paths);
      throw refused(`${slug} cannot be submitted: ${refusal}`, RUN_AGAIN);
    }
    if (paths.some((path) => wasSuperseded(side, path)))
      throw refused(`${slug}'s files are from a superseded handoff`, RUN_AGAIN);
    requireSpec(snapshot, slug);
    const run = history.bySlug.get(slug) ?? {};
    refuseLeftOvers(snapshot, changes, run, submission, unmodified);
    check(snapshot, run, submission, found, remote(layout.spec(slug)) as Buffer);
    scan(side, files, config);
    return submission;
  });
}

/** `ft submit`: checks artifacts that are in the working tree, and delivers all of them or none. */
export function submit(side: Side, words: string[]): Promise<DeliveryResult> {
  let submissions: Submission[] | undefined;
  return publish(side, async (snapshot) => {
    const history = await loadRuns(snapshot);
    await refuseRewritten(snapshot, history.current);
    if (!submissions) await requireListedKey(snapshot, "executor");
    // Gathered once: after a lost race they must still answer the handoff that they were checked against.
    submissions ??= await gather(snapshot, history, words);
    const move = planDelivery(snapshot, history, submissions);
    const [refusal] = move.result.refused;
    if (refusal) throw refused(`${refusal[0]} cannot be submitted: ${refusal[1]}`, RUN_AGAIN);
    return { ...move, absorbed: makesSameEdit(snapshot, move.result.delivered) ? [snapshot.layout.state] : [] };
  });
}

import { type History, loadChanges, loadRuns } from "../../exchange/load-runs.ts";
import { publish } from "../../exchange/publish.ts";
import { readFiles, requireSpec, type Side, type Snapshot } from "../../exchange/snapshot.ts";
import type { Changes } from "../../protocol/freeze.ts";
import { whyForeign } from "../../protocol/provenance.ts";
import { keyOf } from "../../protocol/runs.ts";
import { findSecrets } from "../../redact/find-secrets.ts";
import { chooseSlugs, meansAll } from "../../suite/choose-slugs.ts";
import { type Config, parseConfig } from "../../suite/config.ts";
import { parseRaw } from "../../suite/evidence.ts";
import { parseHandoff } from "../../suite/handoff.ts";
import { groupReportFiles, type ReportFile } from "../../suite/layout.ts";
import { listSuiteFolder, readSuiteFile } from "../../suite/locate.ts";
import { parseReport } from "../../suite/report.ts";
import { parseSpec } from "../../suite/spec.ts";
import { readText } from "../../suite/text.ts";
import { FileError, invalid, refused } from "../../support/errors.ts";
import { listed } from "../../support/words.ts";
import { readDotenv } from "../environment.ts";
import { isOnBranch, type Parcel, planDelivery, type Receipt, whyNotOut } from "./deliver.ts";

const KEPT = "Your files are left where they are.";

function refuseSecrets({ suite }: Side, files: Parcel["files"], config: Config): void {
  const variables = [process.env, readDotenv(suite.root)];
  const places = [...files].flatMap(([path, bytes]) =>
    findSecrets(readText(bytes, path), config, variables).map(
      ({ line, column, what }) => `${path}:${line}:${column} (${what})`,
    ),
  );
  if (!places.length) return;
  throw invalid(
    `a push cannot be taken back, and these look like secrets: ${listed(places)}`,
    "Replace each with [ft:redacted secret], or a home path with ~, then submit again.",
  );
}

/** Artifacts made by hand may name no handoff. The record in the executor's checkout then says which one they answer. */
function whySuperseded({ side, layout }: Snapshot, history: History, slug: string): string | undefined {
  const bytes = readSuiteFile(side.suite, layout.handoff);
  const pulled = bytes && parseHandoff(bytes, layout.handoff);
  const current = history.bySlug.get(slug)?.handoff;
  const outdated = current && pulled?.rows.includes(slug) && pulled.id !== current.id;
  return outdated ? `this checkout is at handoff ${pulled?.id}, which ${current.id} has superseded` : undefined;
}

function check(
  snapshot: Snapshot,
  history: History,
  changes: Changes,
  parcel: Parcel,
  found: ReportFile[],
  specBytes: Buffer,
) {
  const { layout } = snapshot;
  const { slug, files } = parcel;
  const run = history.bySlug.get(slug) ?? {};
  const isLeftOver = ([path, bytes]: [string, Buffer]) =>
    isOnBranch(snapshot, new Map([[path, bytes]])) && !changes.writtenIn(path, run);
  const leftOver = [...files].filter(isLeftOver).map(([path]) => path);
  if (leftOver.length) {
    const nextStep = `Remove what this run did not write. If it wrote the same bytes, have the leader run \`ft rerun ${slug}\`.`;
    throw refused(`${listed(leftOver)}: unchanged since before the handoff, so left from an earlier run`, nextStep);
  }
  const rawFiles = found.filter(({ kind }) => kind === "raw");
  const reportBytes = files.get(layout.report(slug));
  if (!rawFiles.length || !reportBytes) {
    const missing = rawFiles.length ? layout.report(slug) : layout.raw(slug);
    throw new FileError(missing, undefined, "not found", `Write it as ${layout.spec(slug)} says, then submit again.`);
  }
  const raws = new Map(rawFiles.map(({ rawName, path }) => [rawName, parseRaw(files.get(path) as Buffer, path)]));
  const ids = parseSpec(specBytes, layout.spec(slug)).assertions.map(({ id }) => id);
  const foreign = whyForeign(slug, run, raws, parseReport(reportBytes, layout.report(slug), ids));
  if (foreign) throw refused(`${slug}: ${foreign}`, `${KEPT} Pull, and run the scenario again.`);
}

async function gather(snapshot: Snapshot, history: History, words: string[]): Promise<Parcel[]> {
  const { side, layout, state } = snapshot;
  const names = listSuiteFolder(side.suite, layout.reports, "files");
  const local = groupReportFiles(
    names.map((name) => `${layout.reports}/${name}`),
    layout,
    state.rows,
  );
  const isReady = (slug: string) => local.has(slug) && !whyNotOut(snapshot, history, slug);
  const slugs = chooseSlugs(words, state.rows.keys()).filter((slug) => !meansAll(words) || isReady(slug));
  if (!slugs.length) throw refused(`no handed-over row has artifacts in ${layout.reports}`, "See `ft next`.");
  const remote = await readFiles(snapshot, [layout.config, ...slugs.map(layout.spec)]);
  const config = parseConfig(remote(layout.config), layout.config);
  const changes = await loadChanges(snapshot, history, slugs.filter(isReady));

  return slugs.map((slug) => {
    const found = (local.get(slug) ?? []).filter(({ kind }) => kind !== "verdict");
    const files = new Map(found.map(({ path }) => [path, readSuiteFile(side.suite, path) as Buffer]));
    const parcel = { slug, runKey: keyOf(history.bySlug.get(slug)), files };
    if (state.rows.get(slug)?.status === "done" && isOnBranch(snapshot, files)) return parcel;
    const refusal = whyNotOut(snapshot, history, slug) ?? whySuperseded(snapshot, history, slug);
    if (refusal) throw refused(`${slug} cannot be submitted: ${refusal}`, `${KEPT} Pull, then see \`ft next\`.`);
    requireSpec(snapshot, slug);
    check(snapshot, history, changes, parcel, found, remote(layout.spec(slug)) as Buffer);
    refuseSecrets(side, files, config);
    return parcel;
  });
}

/** `ft submit`: checks artifacts that are in the working tree, and delivers all of them or none. */
export function submit(side: Side, words: string[]): Promise<Receipt> {
  let parcels: Parcel[] | undefined;
  return publish(side, async (snapshot) => {
    const history = await loadRuns(snapshot);
    // Gathered once: after a lost race they must still answer the handoff that they were checked against.
    parcels ??= await gather(snapshot, history, words);
    const move = planDelivery(snapshot, history, parcels);
    const [refusal] = move.result.refused;
    if (refusal)
      throw refused(`${refusal[0]} cannot be submitted: ${refusal[1]}`, `${KEPT} Pull, then see \`ft next\`.`);
    return move;
  });
}

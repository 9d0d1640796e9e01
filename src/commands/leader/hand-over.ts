import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import { parseConfig } from "../../core/formats/config.ts";
import { editState } from "../../core/formats/edit-state.ts";
import { formatHandoff, HANDOFF_FORMAT, type Handoff } from "../../core/formats/handoff.ts";
import { frozenFor } from "../../core/formats/layout.ts";
import type { RunSettings } from "../../core/formats/settings.ts";
import { parseSpec, rawNamesIn } from "../../core/formats/spec.ts";
import { chooseSlugs, meansAll } from "../../core/rules/choose-slugs.ts";
import { frozenIds } from "../../core/rules/freeze.ts";
import { isOut } from "../../core/rules/runs.ts";
import type { Change } from "../../git/commit.ts";
import { fastForward } from "../../git/fast-forward.ts";
import { refuseFiltered, smudgingFilters } from "../../git/filters.ts";
import { countCommits, uncommittedPaths } from "../../git/history.ts";
import { loadRuns } from "../../remote/history.ts";
import { type Move, publish } from "../../remote/publish.ts";
import { requireListedKey, requireTrust } from "../../remote/signers.ts";
import {
  criteriaPathOf,
  hasSpec,
  linksIn,
  newScenarios,
  readFiles,
  requireSpec,
  type Side,
  type Snapshot,
} from "../../remote/snapshot.ts";
import { readStandings } from "../../remote/status.ts";
import { IGNORED_ADVICE, ignoredFiles } from "../../suite/ignored.ts";
import { ftCommand } from "../../suite/locate.ts";
import { chooseTarget } from "../../suite/targets.ts";
import { FileError, refused } from "../../util/errors.ts";
import { listed, plural, shellWord } from "../../util/text.ts";
import { renderPrompt } from "./prompt.ts";

const WHY = "so the executor would test something else";

/**
 * Refuses if there are unpushed commits, or uncommitted edits to STATE.md. Returns a function that refuses uncommitted
 * edits to the scenarios, to be called once they are chosen.
 */
export async function refuseUnsharedWork({ side, tip, layout }: Snapshot): Promise<(slugs: string[]) => void> {
  const { checkout } = side;
  // Nobody has worked in it.
  if (checkout.unshared) return () => {};
  const unpushed = await countCommits(checkout, tip, "HEAD");
  if (unpushed) {
    const where = `${checkout.remote} ${shellWord(checkout.branch)}`;
    const nextStep = `Push first: git pull --rebase ${where} && git push ${where}`;
    throw refused(`${checkout.branch} has ${plural(unpushed, "unpushed commit")}, ${WHY}`, nextStep);
  }
  // Completes a fast-forward that was cut short, whose files would look like edits. An obstacle is reported later.
  await fastForward(checkout, tip);
  const uncommitted = await uncommittedPaths(checkout, ".");
  const refuse = (paths: string[]) => {
    if (paths.length)
      throw refused(`${listed(paths, 4)}: uncommitted edits, ${WHY}`, "Commit and push them, or undo them.");
  };
  refuse(uncommitted.filter((path) => path === layout.state));
  for (const path of await ignoredFiles(side.suite)) side.suite.context.notice(`${path}: ${IGNORED_ADVICE}`);
  return (slugs) => {
    const frozen = new Set<string | boolean>([true, ...slugs]);
    refuse(uncommitted.filter((path) => frozen.has(frozenFor(path, layout))));
    if (uncommitted.length)
      side.suite.context.notice(`Uncommitted, so not part of the test: ${listed(uncommitted, 4)}.`);
  };
}

export interface HandOverRequest extends Partial<RunSettings> {
  words: string[];
  /** Only evidence from a confined run is to count. */
  sandbox?: boolean | undefined;
  /** Takes rows in any status, and removes their reports. */
  rerun: boolean;
  /** Only the rows whose verdict is stale. */
  stale?: boolean | undefined;
  lang: string;
}

export interface HandOver {
  slugs: string[];
  handoff: Handoff | undefined;
  /** Empty when no row was stale. */
  prompt: string;
  /** The rows were out already, so nothing was committed. */
  repeated: boolean;
}

async function readBriefing(snapshot: Snapshot, slugs: string[]) {
  const { layout } = snapshot;
  const files = await readFiles(snapshot, [layout.config, ...slugs.map(layout.spec)]);
  const rows = slugs.map((slug) => {
    requireSpec(snapshot, slug);
    const spec = parseSpec(files(layout.spec(slug)) as Buffer, layout.spec(slug));
    return { slug, hasSteps: Boolean(spec.steps), rawNames: rawNamesIn(spec, slug) };
  });
  return { rows, config: parseConfig(files(layout.config), layout.config) };
}

async function repeatPrompt(snapshot: Snapshot, request: HandOverRequest): Promise<Move<HandOver>> {
  const { state, side } = snapshot;
  const runs = await loadRuns(snapshot);
  const chosen = chooseSlugs(request.words, state.rows.keys());
  const out = chosen.filter(
    (slug) => state.rows.get(slug)?.status === "pending" && isOut(runs, slug) && hasSpec(snapshot, slug),
  );
  const otherSettings = (["target", "backend", "driver", "tier"] as const).some(
    (key) => request[key] && request[key] !== runs.current?.[key],
  );
  // A rerun that was killed after its push has left the checkout with the leader holding the turn.
  const wasCutShort = runs.current && side.local.state.holder === "leading";
  const movesBranch = side.anyBranch && state.branch !== side.checkout.branch;
  if (
    (request.rerun && !wasCutShort) ||
    otherSettings ||
    (request.sandbox && !runs.current?.sandbox) ||
    movesBranch ||
    !out.length ||
    (!meansAll(request.words) && out.length < chosen.length)
  ) {
    const reclaim = ftCommand(side.suite, "reclaim", ...(movesBranch ? ["--here"] : []));
    throw refused(
      "not your turn: the executor holds it",
      `Wait for the executor's push, or take the turn back with \`${reclaim}\`.`,
    );
  }
  const { rows, config } = await readBriefing(snapshot, out);
  const prompt = renderPrompt(snapshot, { rows, handoff: runs.current, install: config.install, lang: request.lang });
  return { result: { slugs: out, handoff: runs.current, prompt, repeated: true } };
}

async function chooseRows(snapshot: Snapshot, { words, rerun, stale }: HandOverRequest): Promise<string[]> {
  const { state, side, layout } = snapshot;
  for (const link of linksIn(snapshot).filter((path) => posix.dirname(path) === layout.scenarios))
    side.suite.context.notice(`${link} is a symbolic link, so it is never handed over. Put a copy in its place.`);
  let slugs = chooseSlugs(words, [...state.rows.keys(), ...(stale ? [] : newScenarios(snapshot))]);
  if (stale)
    slugs = [...(await readStandings(snapshot, slugs)).values()].filter((row) => row.stale).map(({ slug }) => slug);
  const eligible = (slug: string) => rerun || (state.rows.get(slug)?.status ?? "pending") === "pending";
  if (meansAll(words)) {
    const homeless = slugs.filter((slug) => eligible(slug) && !hasSpec(snapshot, slug));
    if (homeless.length) side.suite.context.notice(`Passed over, having no spec.md: ${listed(homeless)}.`);
    slugs = slugs.filter((slug) => eligible(slug) && hasSpec(snapshot, slug));
  }
  const other = slugs.find((slug) => !eligible(slug));
  if (other) {
    const status = state.rows.get(other)?.status;
    const command = ftCommand(side.suite, status === "done" ? "verdict" : "rerun", other);
    throw refused(`${other} is ${status}, not pending`, `Run \`${command}\`.`);
  }
  if (!slugs.length && !stale)
    throw refused("there is no row to hand over", `See \`${ftCommand(side.suite, "next")}\`.`);
  return slugs;
}

async function recordHandoff(snapshot: Snapshot, request: HandOverRequest): Promise<Move<HandOver>> {
  const { state, side, layout, tip } = snapshot;
  const refuseEdits = await refuseUnsharedWork(snapshot);
  const slugs = await chooseRows(snapshot, request);
  if (!slugs.length) return { result: { slugs, handoff: undefined, prompt: "", repeated: false } };
  refuseEdits(slugs);
  const [{ rows, config }] = await Promise.all([readBriefing(snapshot, slugs), requireTrust(snapshot)]);
  const unjudgeable = slugs.find((slug) => !criteriaPathOf(snapshot, slug));
  if (unjudgeable) {
    throw new FileError(layout.criteria(unjudgeable), undefined, "not found", "Write the criteria before the run.");
  }

  const ownFiles = [layout.spec, layout.criteria, layout.sealedCriteria, layout.raw, layout.report, layout.verdict];
  await refuseFiltered(side.checkout, [layout.config, ...slugs.flatMap((slug) => ownFiles.map((file) => file(slug)))]);
  const filters = smudgingFilters(side.checkout.config);

  const handoff: Handoff = {
    format: HANDOFF_FORMAT,
    id: `h${randomBytes(6).toString("hex")}`,
    commit: tip,
    target: chooseTarget(config, request.target),
    backend: request.backend,
    driver: request.driver,
    tier: request.tier ?? "scripted",
    sandbox: request.sandbox || config.sandbox ? true : undefined,
    rows: slugs,
    frozen: frozenIds((path) => snapshot.tree.get(path)?.id, layout, slugs),
    filters: filters.length ? filters : undefined,
  };
  // An old verdict goes in any case: it quotes the criteria, and must not vouch for the new run.
  const oldReports = slugs
    .flatMap((slug) => snapshot.reports.get(slug) ?? [])
    .filter(({ kind }) => request.rerun || kind === "verdict");
  const files: Change["files"] = new Map(oldReports.map(({ path }) => [path, null]));
  const statuses = new Map(slugs.map((slug) => [slug, "pending" as const]));
  const added = slugs.filter((slug) => !state.rows.has(slug));
  const branch = side.anyBranch ? side.checkout.branch : undefined;
  files.set(layout.state, editState(state, { holder: "executor", branch, statuses, added }));
  files.set(layout.handoff, formatHandoff(handoff));
  const prompt = renderPrompt(snapshot, { rows, handoff, install: config.install, lang: request.lang });
  const message = `test(functional): ${request.rerun ? "rerun" : "hand over"} ${listed(slugs, 3)}`;
  const signed = await requireListedKey(snapshot, "leader");
  return { change: { message, files, signed }, result: { slugs, handoff, prompt, repeated: false } };
}

/** `ft bridge` and `ft rerun`. */
export const handOver = (side: Side, request: HandOverRequest) =>
  publish(side, (snapshot) => (snapshot.state.holder === "executor" ? repeatPrompt : recordHandoff)(snapshot, request));

/** Takes the turn back. Returns the unanswered rows, whose handoff is now void. */
export function reclaim(side: Side): Promise<string[]> {
  return publish(side, async (snapshot) => {
    const { state, layout } = snapshot;
    if (state.holder === "leading") {
      throw refused("the leader holds the turn already", `See \`${ftCommand(side.suite, "next")}\`.`);
    }
    const { current } = await loadRuns(snapshot);
    const voided = current?.rows.filter((slug) => state.rows.get(slug)?.status === "pending") ?? [];
    const branch = side.anyBranch ? side.checkout.branch : undefined;
    const files: Change["files"] = new Map([[layout.state, editState(state, { holder: "leading", branch })]]);
    if (current && voided.length) files.set(layout.handoff, formatHandoff({ ...current, void: voided }));
    return { change: { message: "test(functional): reclaim the turn", files }, result: voided };
  });
}

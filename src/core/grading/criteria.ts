import { createHash } from "node:crypto";
import { FileError } from "../../util/errors.ts";
import { tryParseJson } from "../../util/json.ts";
import { type Fence, splitFences, withoutComments, yamlFences } from "../formats/markdown.ts";
import { appliesIn, EVERY_SETTING, type Scope, type Setting } from "../formats/settings.ts";
import { snapshotNameOf } from "../formats/snapshot-fences.ts";
import { isAssignedId } from "../formats/spec.ts";
import { readText, refuseConflictMarkers } from "../formats/text.ts";
import { type Check, type Entry, provesPresence } from "./check.ts";
import { findLookalikes } from "./criteria-lookalikes.ts";
import { readCriteriaProse } from "./criteria-prose.ts";
import { readChecks } from "./read-checks.ts";

export type CriterionCheck = Check & Entry & { id: string; line: number; stored?: string | undefined };

/** Its scope comes from an entry that has no path. */
export interface Criterion extends Scope {
  id: string;
  /** Where the ID first appears. */
  line: number;
  prose: string;
  checks: CriterionCheck[];
  hints: string[];
}

export interface Criteria {
  file: string;
  text: string;
  byId: Map<string, Criterion>;
  /** The fences that hold snapshots, by name. */
  snapshots: Map<string, Fence>;
  /** What looks like a criterion and was not read as one. Any of them blocks the verdict. */
  lookalikes: FileError[];
}

// `lint` prints these errors to a leader who must stay blind, so they name places and never quote the file.

/** `beside` are the checks that may show that the evidence is there. */
function refuseLoneAbsence({ id, line, checks }: Criterion, beside: CriterionCheck[], file: string): void {
  const supported = (absence: CriterionCheck, setting: Setting) =>
    !appliesIn(setting, absence) || beside.some((check) => appliesIn(setting, check) && provesPresence(check, absence));
  if (checks.every((check) => check.count !== 0 || EVERY_SETTING.every((setting) => supported(check, setting)))) return;
  const problem = `${id}: a check for absence stands alone, so it would pass on empty evidence`;
  throw new FileError(
    file,
    line,
    problem,
    `Add a check${isAssignedId(id) ? "" : ` of ${id}`} that shows the evidence is there, or for a flag write \`absentOr: false\`.`,
  );
}

/** Takes an ID's tiers and backends from an entry that has no path. */
function limitScope(criterion: Criterion, entry: Entry & { line: number }, file: string): void {
  for (const key of ["tiers", "backends"] as const) {
    const [before, now] = [criterion[key], entry[key]];
    if (before && now && before.toSorted().join() !== now.toSorted().join()) {
      const problem = `${entry.id}: a second list of ${key} would replace the first`;
      throw new FileError(file, entry.line, problem, "Merge the two lists.");
    }
    Object.assign(criterion, { [key]: now ?? before });
  }
}

function refuseIdleChecks(criterion: Criterion, file: string): void {
  if (!criterion.tiers && !criterion.backends) return;
  const settings = EVERY_SETTING.filter((setting) => appliesIn(setting, criterion));
  const idle = criterion.checks.find((check) => !settings.some((setting) => appliesIn(setting, check)));
  if (!idle) return;
  const problem = `${idle.id}: this check's tiers or backends are outside those of its ID, so it would never run`;
  throw new FileError(file, idle.line, problem, "Make the two overlap.");
}

const LOOKS_LIKE_A_CHECK = /(^[\s>*+-]*|[{,]\s*)["']?path["']?\s*:\s*["']?\$/;

/** A check that is silently not run would let its ID pass on the others. */
function refuseStrayChecks(text: string, file: string, fences: Fence[], accepted: Fence[]): void {
  const lines = text.split("\n");
  for (const { line, text } of accepted) lines.fill("", line - 1, line - 1 + text.split("\n").length);
  const misnamed = fences.find((fence) => /\bchecks?\b/.test(fence.info) && !accepted.includes(fence));
  const stray = lines.findIndex((one) => one.includes("path") && LOOKS_LIKE_A_CHECK.test(one));
  const line = misnamed ? misnamed.line - 1 : stray + 1;
  if (!line) return;
  const problem = "this looks like a check, but is not in a fence marked `yaml checks`, so it would not run";
  throw new FileError(file, line, problem, "Put it between a line ```yaml checks and a line ```.");
}

function readSnapshots(fences: Fence[], file: string): Map<string, Fence> {
  const snapshots = new Map<string, Fence>();
  for (const fence of fences) {
    const name = snapshotNameOf(fence);
    if (name === undefined) continue;
    const problem = snapshots.has(name)
      ? "an earlier snapshot has this name"
      : (!fence.closed || tryParseJson(fence.text) === undefined) && "this snapshot is not JSON in a closed fence";
    if (problem) throw new FileError(file, fence.line - 1, problem, "Delete the fence, and run `ft accept`.");
    snapshots.set(name, fence);
  }
  return snapshots;
}

/** A snapshot that is given no name has that of its ID. */
export const snapshotChecksOf = ({ byId }: Pick<Criteria, "byId">) =>
  [...byId.values()].flatMap((criterion) =>
    criterion.checks
      .filter(({ snapshot }) => snapshot)
      .map((check) => ({
        criterion,
        check,
        name: String(check.snapshot === true ? check.id : check.snapshot).toLowerCase(),
      })),
  );

/** Gives each check its snapshot, and returns an error for each one that no check compares. */
function attachSnapshots(byId: Criteria["byId"], snapshots: Criteria["snapshots"], file: string): FileError[] {
  const used = new Set<string>();
  for (const { name, check } of snapshotChecksOf({ byId })) {
    if (used.has(name))
      throw new FileError(
        file,
        check.line,
        `${check.id}: two checks share one snapshot`,
        "Give each a name: `snapshot: NAME`.",
      );
    used.add(name);
    check.stored = snapshots.get(name)?.text;
  }
  const mend = "Name it in a check's `snapshot`, or let `ft accept` remove it.";
  const unused = [...snapshots].filter(([name]) => !used.has(name));
  return unused.map(([, { line }]) => new FileError(file, line - 1, "no check compares this snapshot", mend));
}

/**
 * The ID of a check that has none. It follows from the path alone, so it outlasts any edit to the tests, and to the
 * checks around it. Checks whose numbers coincide share an ID, and then all of them must hold, as ever.
 */
function assignId({ path, raw = "" }: Entry, written: ReadonlyMap<string, unknown>): string {
  let number = createHash("sha256").update(`${raw} ${path}`).digest().readUInt32BE() % 9000;
  while (written.has(`CK${1000 + number}`)) number = (number + 1) % 9000;
  return `CK${1000 + number}`;
}

/** The reader of `expected.md`. docs/architecture.md lists the few files that may import it. */
export function parseCriteria(bytes: Buffer, file: string): Criteria {
  const text = readText(bytes, file);
  refuseConflictMarkers(text, file);
  const { fences, prose } = splitFences(text);
  const byId = new Map<string, Criterion>();
  const criterion = (id: string, line: number): Criterion => {
    const known = byId.get(id) ?? { id, line, prose: "", checks: [], hints: [] };
    byId.set(id, known);
    return known;
  };

  const { criteria, hints, tables } = readCriteriaProse(prose);
  for (const { ids, text, line } of criteria) {
    for (const known of ids.map((id) => criterion(id, line))) known.prose = `${known.prose}\n${text}`.trim();
  }
  const checkFences = yamlFences(fences, "checks");
  const snapshots = readSnapshots(fences, file);
  refuseStrayChecks(text, file, fences, [...checkFences, ...snapshots.values()]);
  const { visible, isHidden } = withoutComments(prose);
  const take = (entry: Entry & { id: string; line: number }, line: number) => {
    const known = criterion(entry.id, line);
    if (entry.hint) known.hints.push(entry.hint);
    if (entry.path !== undefined) known.checks.push(entry as CriterionCheck);
    else limitScope(known, entry, file);
  };
  const nameless: (Entry & { line: number })[] = [];
  for (const fence of checkFences) {
    if (isHidden(fence)) {
      const problem = "this checks fence is inside an HTML comment, so it is unclear whether it should run";
      throw new FileError(file, fence.line - 1, problem, "Move it out of the comment, or delete it.");
    }
    for (const entry of readChecks(fence, file)) {
      if (entry.id === undefined) nameless.push(entry);
      else take(entry as typeof entry & { id: string }, fence.line);
    }
  }
  const written = nameless.length ? new Map(byId) : byId;
  for (const entry of nameless) take({ ...entry, id: assignId(entry, written) }, entry.line);
  for (const { ids, text } of hints) for (const id of ids) byId.get(id)?.hints.push(text);
  for (const known of byId.values()) {
    refuseLoneAbsence(known, written.has(known.id) ? known.checks : (nameless as CriterionCheck[]), file);
    refuseIdleChecks(known, file);
  }
  const taken = new Set(criteria.map(({ line }) => line - 1));
  const lookalikes = [
    ...findLookalikes({ file, lines: visible, fences, tables, taken, byId: written }),
    ...attachSnapshots(byId, snapshots, file),
  ];
  return { file, text, byId, snapshots, lookalikes };
}

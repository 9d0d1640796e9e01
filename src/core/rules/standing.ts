import { FileError } from "../../util/errors.ts";
import type { Layout } from "../formats/layout.ts";
import { holdSameCriteria, type Seals } from "../formats/seals.ts";
import { parseSpec } from "../formats/spec.ts";
import { isFinal, type Row, type Status } from "../formats/state.ts";
import {
  type Assertion,
  outcomeOf,
  readVerdictRecord,
  readVerdictTable,
  type VerdictRecord,
} from "../formats/verdict.ts";

/** A row and what its stored verdict is worth today. */
export interface Standing {
  slug: string;
  status: Status;
  updated: string;
  /** Spec or criteria changed since the verdict. */
  stale?: true;
  /** `done`, with a verdict that could not decide. */
  blocked?: true;
  /** Final, but no verdict bears that out. */
  unsupported?: true;
  missingFolder?: true;
  /** The code differs from the tested commit. */
  codeChanged?: true;
  notes: string[];
  assertions?: Assertion[];
}

/** The suite's files: those of the working tree, or those of a commit. */
export interface SuiteView {
  layout: Layout;
  hasFolder(slug: string): boolean;
  readVerdict(slug: string): string | undefined;
}

export interface Reading {
  standing: Standing;
  record?: VerdictRecord | undefined;
  /** A verdict written by hand names no blobs, so only its IDs and history can tell whether it is stale. */
  byHand?: string[] | undefined;
}

export function markStale(standing: Standing, what: string): void {
  if (standing.stale) return;
  standing.stale = true;
  standing.notes.push(`stale: ${what} changed since the verdict`);
}

/** The blob ids that a file may be stored under; none if it is absent. `judged` is the one expected. */
export type IdsOf = (path: string, judged: string) => string[];

/** Marks the final rows whose verdict names another spec, or other criteria, than today's. */
export function markStaleByRecord(readings: Reading[], layout: Layout, seals: Seals, idsOf: IdsOf): void {
  for (const { standing, record } of readings) {
    if (!record || !isFinal(standing.status)) continue;
    const { slug } = standing;
    const [spec, criteria] = [record.spec ?? "", record.criteria ?? ""];
    const stored = [layout.criteria(slug), layout.sealedCriteria(slug)]
      .map((path) => idsOf(path, criteria))
      .filter((ids) => ids.length);
    const isJudged = (ids: string[]) => ids.some((id) => holdSameCriteria(seals, slug, id, criteria));
    if (!idsOf(layout.spec(slug), spec).includes(spec)) markStale(standing, "the spec");
    else if (!stored.length || !stored.every(isJudged)) markStale(standing, "the criteria");
  }
}

/** Marks the final rows whose raw files are not the ones that their verdict judged. */
export function markChangedEvidence(readings: Reading[], layout: Layout, idsOf: IdsOf): void {
  for (const { standing, record } of readings) {
    const isReplaced = ([name, judged = ""]: [string, string | undefined]) =>
      !idsOf(layout.raw(standing.slug, name), judged).includes(judged);
    if (!isFinal(standing.status) || !Object.entries(record?.raws ?? {}).some(isReplaced)) continue;
    standing.unsupported = true;
    standing.notes.push("the evidence changed since the verdict");
  }
}

/** Marks the hand-written verdicts that lack an ID which the spec now declares. */
export function markStaleByIds(readings: Reading[], layout: Layout, read: (path: string) => Buffer | undefined): void {
  for (const { standing, byHand } of readings) {
    const file = layout.spec(standing.slug);
    const bytes = byHand && read(file);
    try {
      const uncovered = bytes && parseSpec(bytes, file).assertions.find(({ id }) => !byHand.includes(id));
      if (uncovered) markStale(standing, `the spec (${uncovered.id} is new)`);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      markStale(standing, "the spec (now invalid)");
    }
  }
}

export function readStanding({ slug, status, updated }: Row, shelf: SuiteView, withAssertions: boolean): Reading {
  const standing: Standing = { slug, status, updated, notes: [] };
  const flag = (key: "blocked" | "unsupported" | "missingFolder", note: string) => {
    standing[key] = true;
    standing.notes.push(note);
  };
  if (!shelf.hasFolder(slug)) flag("missingFolder", "no folder");
  if (status === "pending") return { standing };
  try {
    const file = shelf.layout.verdict(slug);
    const text = shelf.readVerdict(slug);
    if (text === undefined) {
      if (isFinal(status)) flag("unsupported", "no verdict");
      return { standing };
    }
    const record = readVerdictRecord(text, file);
    const assertions = withAssertions || !record ? readVerdictTable(text) : [];
    const outcome = record && !assertions.length ? record.outcome : outcomeOf(assertions);
    if (status === "done" && outcome !== "BLOCKED") return { standing };
    if (withAssertions) standing.assertions = assertions;
    if (status === "done") flag("blocked", "blocked: see its verdict");
    else if (outcome !== status) flag("unsupported", `its verdict says ${outcome}`);
    return { standing, record, byHand: !record && isFinal(status) ? assertions.map(({ id }) => id) : undefined };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    flag("unsupported", error.message);
    return { standing };
  }
}

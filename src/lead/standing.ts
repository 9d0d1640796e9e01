import { type Assertion, outcomeOf } from "../suite/assertion.ts";
import type { Layout } from "../suite/layout.ts";
import { holdSameCriteria, type Seals } from "../suite/seals.ts";
import { isFinal, type Row, type Status } from "../suite/state.ts";
import { readText } from "../suite/text.ts";
import { parseVerdict, readVerdictRecord, type VerdictRecord } from "../suite/verdict.ts";
import { FileError } from "../support/errors.ts";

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
export interface Shelf {
  layout: Layout;
  seals: Seals;
  hasFolder(slug: string): boolean;
  readVerdict(slug: string): Buffer | undefined;
  /** The blob ids that the file may be stored under; none if it is absent. `judged` is the one expected. */
  idsOf(path: string, judged: string): string[];
}

export interface Reading {
  standing: Standing;
  record?: VerdictRecord | undefined;
  /** A verdict written by hand names no blobs, so only history can tell whether it is stale. */
  byHand?: boolean;
}

export function markStale(standing: Standing, what: string): void {
  standing.stale = true;
  standing.notes.push(`stale: ${what} changed since the verdict`);
}

function changedSince({ spec, criteria }: VerdictRecord, slug: string, shelf: Shelf): string | undefined {
  const { layout, seals } = shelf;
  if (spec && !shelf.idsOf(layout.spec(slug), spec).includes(spec)) return "the spec";
  const holds = (path: string) =>
    shelf.idsOf(path, criteria ?? "").some((id) => holdSameCriteria(seals, slug, id, criteria ?? ""));
  return criteria && !holds(layout.criteria(slug)) && !holds(layout.sealedCriteria(slug)) ? "the criteria" : undefined;
}

export function readStanding({ slug, status, updated }: Row, shelf: Shelf, withAssertions: boolean): Reading {
  const standing: Standing = { slug, status, updated, notes: [] };
  const flag = (key: "blocked" | "unsupported" | "missingFolder", note: string) => {
    standing[key] = true;
    standing.notes.push(note);
  };
  if (!shelf.hasFolder(slug)) flag("missingFolder", "no folder");
  if (status === "pending") return { standing };
  try {
    const file = shelf.layout.verdict(slug);
    const bytes = shelf.readVerdict(slug);
    if (!bytes) {
      if (isFinal(status)) flag("unsupported", "no verdict");
      return { standing };
    }
    const record = readVerdictRecord(readText(bytes, file), file);
    const assertions = withAssertions || !record ? parseVerdict(bytes, file).assertions : [];
    const outcome = record?.outcome ?? outcomeOf(assertions);
    if (status === "done" && outcome !== "BLOCKED") return { standing };
    if (withAssertions) standing.assertions = assertions;
    if (status === "done") flag("blocked", "blocked: see its verdict");
    else if (outcome !== status) flag("unsupported", `its verdict says ${outcome}`);
    const changed = record && isFinal(status) && changedSince(record, slug, shelf);
    if (changed) markStale(standing, changed);
    return { standing, record, byHand: !record && isFinal(status) };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    flag("unsupported", error.message);
    return { standing };
  }
}

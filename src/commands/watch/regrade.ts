import type { Config } from "../../core/formats/config.ts";
import type { Envelope } from "../../core/formats/evidence.ts";
import { summariseWithCause } from "../../core/formats/format-verdict.ts";
import type { Spec } from "../../core/formats/spec.ts";
import { outcomeOf, publicAssertions } from "../../core/formats/verdict.ts";
import { causeOf } from "../../core/grading/cause.ts";
import { parseCriteria } from "../../core/grading/criteria.ts";
import { hintsFor, idsToJudge } from "../../core/grading/grade.ts";
import { gradeRun } from "../../core/grading/strict.ts";
import { OUTCOME_EXIT, type RowResult } from "../../core/rules/mark.ts";
import { decrypt } from "../../suite/keys.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { FileError } from "../../util/errors.ts";

/** What a scenario's last run was, and what it gave. */
export interface KeptRun {
  slug: string;
  spec: Spec;
  config: Config;
  raw: Envelope;
}

/** Grades kept evidence against today's criteria, as a verdict would. Nothing is run, and nothing is stored. */
export async function regrade(
  suite: Suite,
  { slug, spec, config, raw }: KeptRun,
  showSealed = false,
): Promise<RowResult> {
  const { layout, context } = suite;
  const sealed = readSuiteFile(suite, layout.sealedCriteria(slug));
  const file = sealed ? layout.sealedCriteria(slug) : layout.criteria(slug);
  const bytes = sealed ? await decrypt(context, sealed, file) : readSuiteFile(suite, file);
  if (!bytes) throw new FileError(file, undefined, "not found", "Write the criteria.");
  const criteria = parseCriteria(bytes, file);
  // A map of its own, since checks keep their time and their results by it.
  const raws = new Map([["", raw]]);
  const given = { ids: idsToJudge(spec, criteria), criteria, raws, claims: new Map(), setting: raw.ft, rulings: [] };
  const graded = await gradeRun(given, spec, async () => config, context.signal);
  const outcome = outcomeOf(graded.assertions);
  const shown =
    sealed && !showSealed
      ? { assertions: publicAssertions(graded.assertions), cause: graded.cause && causeOf(raws), sealed: true as const }
      : { ...graded, hints: hintsFor(graded.assertions, criteria) };
  const status = outcome === "OK" || outcome === "FAIL" ? outcome : "done";
  return {
    slug,
    status,
    exitCode: OUTCOME_EXIT[outcome],
    message: summariseWithCause(shown.assertions, outcome),
    ...shown,
  };
}

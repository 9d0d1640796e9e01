import { valueAt } from "../../util/json.ts";
import { listed } from "../../util/text.ts";
import type { Config } from "../formats/config.ts";
import type { Raws } from "../formats/evidence.ts";
import { appliesIn } from "../formats/settings.ts";
import type { Spec } from "../formats/spec.ts";
import { stepsAllowingErrors } from "../formats/step-ids.ts";
import type { Assertion } from "../formats/verdict.ts";
import { causeOf } from "./cause.ts";
import type { Check } from "./check.ts";
import { describePlace } from "./describe.ts";
import { pathTo } from "./differences.ts";
import { evaluateCheck } from "./evaluate-check.ts";
import { type GradeInput, grade } from "./grade.ts";
import { referencesIn } from "./operands.ts";
import { OPERATORS } from "./operators.ts";
import { placesRead } from "./reads.ts";
import { describeBreaches, describeProjectWrites, WAIVE } from "./run-remarks.ts";
import { onSameClock, withPauses } from "./time-limit.ts";
import { withTokens } from "./tokens.ts";
import { findTrouble, type Trouble } from "./trouble.ts";

/** The checks and citations that apply in this tier and backend. A quote is a test of every value at its path. */
function readersIn({ criteria, rulings, setting }: GradeInput): Check[] {
  const applying = [...criteria.byId.values()].filter((criterion) => appliesIn(setting, criterion));
  const cited = rulings
    .flatMap(({ evidence }) => evidence)
    .flatMap((citation): Check[] => {
      if ("report" in citation) return [];
      return ["quote" in citation ? { path: citation.path, raw: citation.raw, none: { equals: null } } : citation];
    });
  return [...applying.flatMap(({ checks }) => checks).filter((check) => appliesIn(setting, check)), ...cited];
}

function replaced(value: unknown, [key, ...rest]: Trouble["fields"][number], by: unknown): unknown {
  if (key === undefined) return by;
  if (Array.isArray(value)) return value.with(key as number, replaced(value[key as number], rest, by));
  const { [key]: old, ...others } = value as Record<string, unknown>;
  const item = replaced(old, rest, by);
  return item === undefined ? others : { ...others, [key]: item };
}

/** The evidence as it would be without this trouble. */
const healed = (raws: Raws, { raw, fields, sound }: Trouble): Raws =>
  onSameClock(
    raws,
    new Map(raws).set(
      raw,
      fields.reduce((content, field) => replaced(content, field, sound), raws.get(raw)),
    ),
    JSON.stringify([raw, fields]),
  );

/**
 * A check reads a field if its path spells the field's name and it tests the value there. `some`, `count` and filters
 * can hold without a look at any one value, so they read it only if they would fail without the trouble.
 */
function reads(check: Check, trouble: Trouble, raws: Raws): boolean {
  const paths = [check.path, ...referencesIn(check).map(({ from }) => from)].join(" ");
  const namedIn = (text: string) => trouble.fields.filter((field) => new RegExp(`[.'"]${field.at(-1)}\\b`).test(text));
  const named = namedIn(paths);
  if (!named.length) return false;
  const { status } = evaluateCheck(check, raws);
  if (status === "BLOCKED") return false;
  // That `error.code` is absent says nothing of an error that has no code.
  const isSelected = placesRead(check, raws).some(
    ({ raw, location }) =>
      raw === trouble.raw &&
      named.some((field) => field.every((key, at) => key === location[at])) &&
      valueAt(raws.get(raw), location) !== undefined,
  );
  const testsEach = Object.keys(check).some((key) => key in OPERATORS && key !== "some" && key !== "count");
  if (isSelected && (testsEach || status === "FAIL")) return true;
  const isFiltered = namedIn(paths.replace(/^[^?]*/, "")).length > 0;
  if (!isSelected && !isFiltered) return false;
  return evaluateCheck(check, healed(raws, trouble)).status === (status === "OK" ? "FAIL" : "OK");
}

function describeUnread({ raw, step, what, fields: [field] }: Trouble): string {
  const place = field && describePlace({ raw, path: pathTo(field) });
  return `step ${step} ${what}${place ? ` and nothing reads ${place}` : ""}`;
}

export interface Graded {
  assertions: Assertion[];
  /** They tell what the criteria do not read, so they are as secret as a note. */
  warnings: string[];
  /** Only on a FAIL. It is as secret too. */
  cause?: string | undefined;
}

const MEND = "If that is as it should be, check that field, or give the step `outcome: error`.";

/**
 * Grades the IDs, then weighs the trouble that none of them looked at and the breaches of MCP's rules. Each fails the run
 * under `strict`, and is a warning otherwise. ft.yaml is read only then, which most verdicts are spared.
 */
export async function gradeRun(
  given: GradeInput,
  spec: Spec,
  readConfig: () => Promise<Config>,
  signal?: AbortSignal,
): Promise<Graded> {
  const lookalikes = [...given.criteria.lookalikes, ...(spec.misplaced ? [spec.misplaced] : [])];
  const assertions = await withPauses(given.raws, signal, () =>
    grade({ ...given, criteria: { ...given.criteria, lookalikes } }),
  );
  const has = (wanted: Assertion["status"]) => assertions.some(({ status }) => status === wanted);
  // What a blocked ID would have read is unknown, and it stops an OK anyway.
  const found = has("BLOCKED") ? [] : findTrouble(given.raws);
  const readers = found.length ? readersIn(given).map((check) => withTokens(check, given.raws)) : [];
  const isUnseen = (trouble: Trouble) => !readers.some((check) => reads(check, trouble, given.raws));
  const unseen = await withPauses(given.raws, signal, () => found.filter(isUnseen));
  const allowed = found.length ? stepsAllowingErrors(spec) : undefined;
  const isMeant = ({ step }: Trouble) => allowed?.has(step);
  const unread = unseen.filter((trouble) => !isMeant(trouble));
  const breaches = describeBreaches(given.raws);
  const warnings = describeProjectWrites(given.raws);
  const strict = Boolean(unread.length || breaches) && (await readConfig()).strict;
  const isExpected = (trouble: Trouble) =>
    isMeant(trouble) ||
    readers.some((check) => reads(check, trouble, given.raws) && evaluateCheck(check, given.raws).status === "OK");
  async function withCause(all: Assertion[]): Promise<Graded> {
    if (!all.some(({ status }) => status === "FAIL")) return { assertions: all, warnings };
    const troubles = await withPauses(given.raws, signal, () => found.filter((trouble) => !isExpected(trouble)));
    return { assertions: all, warnings, cause: causeOf(given.raws, { troubles, strict }) };
  }

  const told = unread.length ? `Unread trouble: ${listed(unread.map(describeUnread))}.` : undefined;
  if (!strict) {
    const lenient = "With `strict: true` in ft.yaml this would fail the run.";
    if (breaches) warnings.push(`${breaches} ${lenient} ${WAIVE}`);
    if (told) warnings.push(`${told} ${lenient} ${MEND}`);
    return withCause(assertions);
  }
  const mayBeCited = has("UNRULED");
  if (told && mayBeCited) warnings.push(`${told} Unless a ruling cites it, this fails the run.`);
  const reasons = [...(breaches ? [breaches, WAIVE] : []), ...(told && !mayBeCited ? [told, MEND] : [])];
  if (!reasons.length) return withCause(assertions);
  const earlier = assertions.find(({ id }) => id === "RUN");
  const note = [earlier?.note, ...reasons].filter(Boolean).join(breaches ? "\n" : " ");
  const others = assertions.filter((one) => one !== earlier);
  return withCause([...others, { id: "RUN", status: "FAIL", note }]);
}

import { expect, it, vi } from "vitest";
import { cutMarker } from "../../../../src/core/formats/markers.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { reviewRuling } from "../../../../src/core/grading/rulings.ts";
import { createRedactor, redactValue } from "../../../../src/core/redact/redact.ts";
import { isRecord, mapText, parseExactJson, stringifyJson } from "../../../../src/util/json.ts";
import { caseCount, createGenerator, createRandom, SEED, withBigIntegers } from "../../../support/random-checks.js";

// A deadline starts a thread, and these checks are tiny.
vi.mock("../../../../src/util/deadline.ts", async (original) => ({
  ...(await original()),
  withDeadline: (work) => work(),
}));

const CASES = caseCount(12_000);
const CHECKS_PER_EVIDENCE = 20;
const CUT = cutMarker("1 MiB");
const SECRETS = ["cust-\\d+", "error", "failed", "\\d{3}", "2", "ok\\S*", "stat", "[eo]r", "\\u0301", "no |then "];

const mapFields = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, item]) => [key, change(item)]));

function cut(value, random) {
  const { chance, below } = random;
  if (chance(0.04)) return CUT;
  if (typeof value === "string") {
    const at = below(value.length + 1);
    return chance(0.7) ? value : chance(0.7) ? value.slice(0, at) + CUT : `\n${CUT}${value.slice(at)}`;
  }
  if (Array.isArray(value)) {
    const items = value.map((item) => cut(item, random));
    return chance(0.3) ? [...items.slice(0, below(items.length + 1)), CUT] : items;
  }
  if (!isRecord(value)) return value;
  const entries = Object.entries(mapFields(value, (item) => cut(item, random)));
  return Object.fromEntries(chance(0.2) ? [...entries.slice(0, below(entries.length)), [CUT, CUT]] : entries);
}

/** What a step that was stopped had gathered so far. Nothing in it is marked. */
function soFar(value, random) {
  const start = (items) => items.slice(0, random.chance(0.5) ? undefined : random.below(items.length + 1));
  if (Array.isArray(value)) return start(value).map((item) => soFar(item, random));
  return isRecord(value)
    ? mapFields(Object.fromEntries(start(Object.entries(value))), (item) => soFar(item, random))
    : value;
}

const withSteps = (raw, steps) => ({ ...raw, steps: { ...raw.steps, ...steps } });
const failedAt = (raw, step, message) => ({
  ...raw,
  run: { status: "failed", problems: [...raw.run.problems, { step, message }] },
});

/** In the order in which they can befall real evidence. */
const DEGRADATIONS = {
  round({ ft: { exactNumbers, ...ft }, ...raw }) {
    return { ft, ...parseExactJson(JSON.stringify(JSON.parse(stringifyJson(raw)))) };
  },
  stop(raw, random) {
    const { stdout, stderr, json, exitCode } = raw.steps.a;
    const [out, err] = [stdout, stderr].map((text) => text.slice(0, random.below(text.length + 1)));
    const a = { stdout: out, stderr: err, ...soFar({ json, exitCode }, random), outcome: "timeout" };
    return withSteps(random.chance(0.5) ? failedAt(raw, "a", "timed out") : raw, { a });
  },
  cut: (raw, random) => ({
    ...raw,
    steps: mapFields(raw.steps, (step) => ({
      ...mapFields(step, (field) => cut(field, random)),
      outcome: step.outcome,
    })),
  }),
  unparse(raw, random) {
    const { json, ...step } = raw.steps.b;
    return withSteps(raw, { b: random.chance(0.5) ? step : { ...step, stdout: CUT } });
  },
  drop(raw, random) {
    const id = random.pick(["a", "b"]);
    const { [id]: _, ...steps } = raw.steps;
    return failedAt({ ...raw, steps }, id, "not reached");
  },
  redact({ ft, run, ...raw }, random) {
    const redactor = createRedactor({ redact: [random.pick(SECRETS), random.pick(SECRETS)] }, []);
    return { ft, run, ...redactValue(raw, redactor) };
  },
};

const criteria = { byId: new Map([["A1", { checks: [] }]]) };

function holds({ check, quote }, raw) {
  const raws = new Map([["", raw]]);
  if (!quote) return evaluateCheck(check, raws).status === "OK";
  const ruling = { id: "A1", status: "OK", evidence: [{ path: check.path, quote }] };
  return typeof reviewRuling(ruling, { criteria, raws, reportText: "", setting: { tier: "scripted" } }) !== "string";
}

/** Tries random checks before and after a loss. `onHelped` hears of each that only the loss made pass. */
function search(count, chooseKinds, onHelped, tamper = (raw) => raw) {
  const random = createRandom(SEED);
  const generate = createGenerator(random, { accents: true });
  const tally = { cases: 0, okBefore: 0, okAfter: 0 };
  while (tally.cases < count) {
    const small = generate.evidence();
    const whole = {
      ft: { format: 1, exactNumbers: true },
      run: { status: "completed", problems: [] },
      ...withBigIntegers(small),
    };
    const kinds = chooseKinds(random);
    const degraded = tamper(kinds.reduce((raw, kind) => DEGRADATIONS[kind](raw, random), whole));
    for (let index = 0; index < CHECKS_PER_EVIDENCE; index++, tally.cases++) {
      const { check, quote } = generate.check(small);
      const claim = { check: withBigIntegers(check), quote: index % 10 === 0 && quote };
      const [before, after] = [holds(claim, whole), holds(claim, degraded)];
      tally.okBefore += before;
      tally.okAfter += after;
      if (after && !before)
        onHelped(() => `case ${tally.cases}, ${kinds}: ${stringifyJson({ claim, whole, degraded })}`);
    }
  }
  return tally;
}

const KINDS = Object.keys(DEGRADATIONS);

it("never passes on degraded evidence what fails on the whole", { timeout: 0 }, () => {
  const oneOrMore = (random) => {
    const first = random.pick([...KINDS, "cut", "redact"]);
    return KINDS.filter((kind) => kind === first || random.chance(0.08));
  };
  const tally = search(CASES, oneOrMore, (describe) => expect.fail(describe()));
  if (process.env.FT_CASES) console.log(tally);
  // A grader that passed nothing, or nothing on evidence with any loss, would have the property too.
  expect(tally.okBefore).toBeGreaterThan(CASES / 4);
  expect(tally.okBefore).toBeLessThan(CASES * 0.6);
  expect(tally.okAfter).toBeGreaterThan(CASES / 10);
});

it.each(KINDS)("would catch a grader that overlooked the signs of %s", (kind) => {
  const withoutSigns = ({ ft, ...raw }) => mapText(raw, (text) => text.replaceAll("[ft:", "["));
  let helped = 0;
  search(
    2000,
    () => [kind],
    () => helped++,
    withoutSigns,
  );
  expect(helped).toBeGreaterThan(0);
});

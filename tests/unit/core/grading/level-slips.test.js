import { expect, it } from "vitest";
import { checkSchema } from "../../../../src/core/grading/check.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { ANSWERING_STEPS } from "../../../../src/core/grading/level-slips.ts";
import { STEP_KINDS } from "../../../../src/runner/steps/step-kinds.ts";

const ran = { exitCode: 0, stdout: "", stderr: "", outcome: "completed" };
const steps = {
  lint: { ...ran, json: { errors: [1] } },
  text: ran,
  call: { result: { content: [], structuredContent: { rows: [1], error: null } }, notifications: [] },
  other: { ...ran, port: 1 },
};
const evaluate = (path, raw = { ft: { format: 1, exactNumbers: true }, steps }) =>
  evaluateCheck(checkSchema.parse({ path, count: 0 }), new Map([["", raw]]));

it.each([
  ["$.steps.lint.errors[*]", ".json"],
  ["$.steps.text.error", ".json"],
  ["$.steps.call.isError", ".result"],
  ["$.steps.call.result.rows[*]", ".structuredContent"],
  ["$.steps[?@.failed]", ".json", { lint: steps.lint }],
])("%s leaves out %s", (path, level, only = steps) => {
  const { status, actual, mistake } = evaluate(path, { ft: { format: 1, exactNumbers: true }, steps: only });
  expect([status, actual.endsWith(level), mistake]).toEqual(["FAIL", true, expect.stringContaining("a level")]);
});

it.each([
  "$.steps.lint.signal",
  "$.steps.lint.json.warnings[*]",
  "$.steps.call.error",
  "$.steps.*.error",
  "$.steps.call.result.isError",
  "$.steps.call.result.nextCursor",
  "$.steps.other.anything",
])("%s may be absent", (path) => expect(evaluate(path).status).toBe("OK"));

it("leaves the steps of a raw file that was made by hand alone", () => {
  expect(evaluate("$.steps.text.error", { steps }).status).toBe("OK");
});

it.each(Object.entries(ANSWERING_STEPS))("knows every field of a %s step", (name, { fields }) => {
  expect(fields).toEqual(expect.arrayContaining(Object.keys(STEP_KINDS[name].evidence.shape)));
});

it.each([{ "[ft:redacted key]": [1] }, "[ft:cut at 1 MiB]"])("is not hidden by a structuredContent of %j", (lost) => {
  const call = { ...steps.call, result: { content: [], structuredContent: lost } };
  expect(evaluate("$.steps.call.result.rows[*]", { ft: { format: 1 }, steps: { call } }).status).toBe("FAIL");
});

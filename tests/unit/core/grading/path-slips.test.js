import { expect, it } from "vitest";
import { cutMarker } from "../../../../src/core/formats/markers.ts";
import { checkSchema } from "../../../../src/core/grading/check.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";

const raw = {
  result: { isError: true, content: [] },
  fine: { content: [], truncated: false },
  jobs: [
    { name: "a", status: "failed", code: 500, result: { errors: [] }, tests: [{ ok: true }] },
    { name: "b", status: "done", code: 200, result: {}, tests: [] },
  ],
  uneven: [{ name: "a", tests: [{ ok: true }], errors: [] }, { errors: "boom" }],
  files: { "a.txt": "", "README.md": "", "e\u0301.txt": "" },
  shards: { shard1: 0 },
  empty: [],
  cut: [{ status: "done" }, cutMarker("1 MiB")],
  word: "done",
};
const evaluate = (path, tests) => evaluateCheck(checkSchema.parse({ path, ...tests }), new Map([["", raw]]));
const NONE = { count: 0 };
const SOME = { count: { gte: 1 } };

it.each([
  ["$.jobs[*].error", NONE],
  ["$.jobs[?@.error]", NONE],
  ["$.jobs[?@.result.warning]", NONE],
  ["$.jobs[?@.isError == true]", NONE],
  ["$.jobs[?@.error && @.error.code == 5]", NONE],
  ["$.jobs[?count(@.warnings[*]) > 0]", NONE],
  ["$.jobs[?@.status == 'lost']", NONE],
  ["$.jobs[*].result.errors[*]", NONE],
  ["$.jobs[2]", NONE],
  ["$.jobs..warning", NONE],
  ["$.jobs[0].tests..[?@ == 'x']", NONE],
  ["$.empty[?@.status == 'failed']", NONE],
  ["$.empty[*].status", NONE],
  ["$.files['b.txt']", NONE],
  ["$.files['readme.md']", NONE],
  ["$.shards.shard2", NONE],
  ["$.jobs[?@.annotations.readOnlyHint != true].name", { set: ["a", "b"] }],
  ["$.jobs[?@.status == 'done' || @.state == 'done']", SOME],
  ["$.uneven[?@.name].name", { set: ["a"] }],
  ["$.uneven[*].name", { ...SOME, some: { equals: "a" } }],
  ["$.cut[?@.status != 'failed']", SOME],
  ["$.empty[*]", { count: { lte: 3 } }],
  ["$.jobs[?@.code > 500]", { count: { lte: 3 } }],
  ["$.jobs", SOME],
  ["$.word", { count: 1 }],
  ["$.fine.isError", { absentOr: false }],
  ["$.fine.truncated", { absentOr: false }],
  ["$.jobs[*].result.errors", { absentOr: [] }],
  ["$.result", { schema: { not: { required: ["is_error"] } } }],
])("%s holds with %j", (path, tests) => expect(evaluate(path, tests)).toMatchObject({ status: "OK" }));

it.each([
  ["$.result.isEror", NONE, "its path misspells a key"],
  ["$.result.is_error", { absentOr: false }, "its path misspells a key"],
  ["$.jobs[*].result.error", NONE, "its path misspells a key"],
  ["$.jobs[*].reslt.errors[*]", NONE, "its path misspells a key"],
  ["$.jobs[*].nmae", NONE, "its path misspells a key"],
  ["$..isErorr", NONE, "its path misspells a key"],
  ["$.files['é.txt']", NONE, "its path misspells a key"],
  ["$.jobs.error", NONE, "its path takes a key of a list"],
  ["$.result[0]", NONE, "its path takes an index of an object"],
  ["$.word.error", NONE, "its path goes on past a string, number or boolean"],
  ["$.jobs[?@.stauts == 'failed']", NONE, "its filter misspells a key"],
  ["$.jobs[?@.result.erors]", NONE, "its filter misspells a key"],
  ["$.jobs[?@.state == 'failed']", NONE, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.failed == true]", NONE, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.isError == false]", NONE, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.outcome.error]", NONE, "its filter reads a key that is nowhere"],
  ["$.jobs[?search(@.log, 'x')]", NONE, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.result && @.result.level == 5]", NONE, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.tests[?@.verdict == 'bad']]", NONE, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.name == $.token]", NONE, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.state != 'failed']", SOME, "its filter reads a key that is nowhere"],
  ["$.jobs[?!(@.state == 'failed')].name", { some: { equals: "a" } }, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.one == @.other]", SOME, "its filter reads a key that is nowhere"],
  ["$.jobs[?@.code == '500']", NONE, "its filter compares two types"],
  ["$.jobs[?search(@, 'failed')]", NONE, "its filter compares two types"],
  ["$.result[?@.isError == true]", NONE, "its filter looks in an object's members for a key of the object itself"],
  ["$.empty", SOME, "it counts a list, and not the list's members"],
  ["$.jobs", { count: { lte: 1 } }, "it counts a list, and not the list's members"],
  ["$.jobs[?@.name == 'b'].tests", { count: 1 }, "it counts a list, and not the list's members"],
  ["$.word", { not: { equals: { from: "$.wrod" } } }, "its operand's path misspells a key"],
])("%s with %j is a slip: %s", (path, tests, mistake) => {
  expect(evaluate(path, tests)).toMatchObject({ status: "FAIL", mistake });
});

it.each([
  ["$.uneven[*].errors[*]", NONE, "leads nowhere"],
  ["$.uneven[*].tests[*].error", NONE, "leads nowhere"],
  ["$.jobs[*].outcome.errors[*]", NONE, "leads nowhere"],
  ["$.rows[?@.status == 'failed']", NONE, "leads nowhere"],
  ["$.fine.answer..error", NONE, "leads nowhere"],
  ["$.word..[?@ == 1]", NONE, "leads nowhere"],
  ["$.empty[0].error", NONE, "leads nowhere"],
  ["$.answer.isError", { absentOr: false }, "leads nowhere"],
  ["$.uneven[*].tests[*].ok", { every: { equals: true } }, "the rest of the path is missing"],
  ["$.uneven[*]..ok", { every: { equals: true } }, "the rest of the path is missing"],
  ["$.uneven[*].name", { set: ["a"] }, "the rest of the path is missing"],
  ["$.uneven[*].name", { sequence: ["a"] }, "the rest of the path is missing"],
  ["$.uneven[*].name", { count: 1 }, "the rest of the path is missing"],
  ["$.uneven[*].name", { equals: "a" }, "the rest of the path is missing"],
  ["$.rows[*]", { count: { lte: 3 } }, "nothing: the path ends at"],
  ["$.empty[*].isError", { absentOr: false }, "nothing"],
  ["$.empty[*]", { count: 0, every: { equals: 1 } }, "nothing"],
  ["$.result.isError", { absentOr: false }, "true at $.result.isError"],
  ["$.word", { absentOr: false }, "its type is string"],
  ["$.fine.isError", { not: { equals: true } }, "use `absentOr`"],
  ["$.cut[?!@.error]", SOME, "cannot be confirmed"],
])("%s with %j fails: %s", (path, tests, words) => {
  expect(evaluate(path, tests)).toMatchObject({ status: "FAIL", actual: expect.stringContaining(words) });
  expect(evaluate(path, tests).mistake).toBeUndefined();
});

it("names the key that was probably meant", () => {
  expect(evaluate("$.result.isEror", NONE).actual).toBe('no key "isEror", but one named "isError"');
});

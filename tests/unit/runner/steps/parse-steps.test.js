import { expect, test } from "vitest";
import { planSteps } from "../../../../src/runner/steps/parse-steps.ts";

const parse = (text) => planSteps({ text, file: "spec.md", line: 10 }, {});

test("names steps that have no id, around those that have", () => {
  const steps = parse("- run: a\n- run: b\n  timeout: 2s\n- id: run_2\n  git:");
  expect(steps.map(({ id }) => id)).toEqual(["run", "run_3", "run_2"]);
  expect(steps[1]).toMatchObject({ name: "run", timeout: 2000, always: false, options: { command: "b" } });
});

test.each([
  ["", 10, /there are no steps/],
  ["run: a", 10, /write a list/],
  ["- run: a\n- just words", 11, /a step is a mapping/],
  ["- id: a", 10, /does nothing/],
  ["- run: a\n  timout: 1s", 11, /unknown key "timout"/],
  ["- run: a\n  timeout: 10", 11, /with its unit/],
  ["- run: a\n  files: b", 11, /both "run" and "files"/],
  ["- run: a\n  outcome: blocked", 11, /outcome/],
  ["- {id: a, run: a}\n- {id: a, run: b}", 11, /two steps have the id "a"/],
  ["- run: a\n- id: b\n  run: echo ${steps.b.stdout}", 12, /names no earlier step/],
  ["- run: [a, ${project}/b]", 10, /invalid YAML/],
  ["- run:", 10, /run/],
  ["- write:\n    ../x: y", 11, /inside the workspace/],
  ["- files: [/etc/*]", 10, /inside the workspace/],
  ["- fixture: ../scenarios", 10, /under the suite's fixtures/],
  ["- mcp:\n    command: a\n    url: b", 12, /cannot go with command/],
  ["- mcp:\n    tool: a\n    params: {}", 12, /needs method/],
])("refuses %j at its line", (text, line, problem) => {
  expect(() => parse(text)).toThrow(expect.objectContaining({ line, problem: expect.stringMatching(problem) }));
});

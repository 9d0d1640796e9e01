import { expect, test } from "vitest";
import { runJob } from "../../../src/runner/run-job.ts";
import { parseExactJson } from "../../../src/util/json.ts";
import { createJob } from "../../support/run-job.js";

async function run(steps) {
  const [{ files }] = await runJob(createJob({ a: `\`\`\`yaml steps\n${steps}\n\`\`\`\n` }), () => {});
  return parseExactJson(files["a.raw.json"]);
}

const SERVER = '[node, "${ft}/tests/support/exact-mcp-server.js"]';
const VALUES = { id: 4611686018427387905n, huge: "[ft:cut number 1e999]", ok: "[ft:cut duplicate key]" };

test.each([
  ["stdio", `- mcp: {command: ${SERVER}}`, true],
  ["an HTTP event stream", `- serve: ${SERVER}\n- mcp: {url: "\${steps.serve.url}/events"}`, true],
  ["HTTP with JSON bodies", `- serve: ${SERVER}\n- mcp: {url: "\${steps.serve.url}/json"}`, false],
])("numbers cross %s unchanged in both directions", async (_, opening, notifies) => {
  const { run: outcome, steps } = await run(`${opening}
- {id: a, mcp: {tool: make}}
- id: b
  mcp:
    tool: get
    arguments: {typed: -18446744073709551617, passed: "\${steps.a.result.id}", in: "#\${steps.a.result.id}", v: 3.10, on: True}
- {id: c, mcp: {tool: refuse}}`);
  expect(outcome.problems).toEqual([]);
  expect(steps.a.result).toMatchObject(VALUES);
  expect(steps.b.result.received).toContain(
    '{"typed":-18446744073709551617,"passed":4611686018427387905,"in":"#4611686018427387905","v":3.1,"on":true}',
  );
  expect(steps.c.error.data).toEqual(VALUES);
  if (notifies) expect(steps.a.notifications.at(-1).params).toEqual(VALUES);
});

test("a program gets the text that was typed, and its JSON keeps its digits", async () => {
  const { run: outcome, steps } = await run(`
- write: {.python-version: 3.10, 1.10: ~, empty: , o.json: {id: 1234567890123456789}}
- {id: written, files: "*"}
- {id: words, run: {command: [sh, -c, 'echo "$@" $V $ZIP "<$NONE>"; cat', sh, 0755, 1e3, 0x10, True], env: {V: 3.10, ZIP: 01234, NONE: }, stdin: 1.50}}
- {id: json, run: [cat, o.json]}
- {id: passed, run: 'echo \${steps.json.json.id}'}`);
  expect(outcome.problems).toEqual([]);
  expect(steps.written.content).toMatchObject({ ".python-version": "3.10", "1.10": "~", empty: "" });
  expect(steps.words.stdout).toBe("0755 1e3 0x10 True 3.10 01234 <>\n1.50");
  expect(steps.json.json).toEqual({ id: 1234567890123456789n });
  expect(steps.passed.stdout).toBe("1234567890123456789\n");
});

test("a value that was not kept is not passed on", async () => {
  const { run: outcome, steps } = await run(`
- {id: s, run: [echo, '{"n": 1e-999, "sound": 1e-9}']}
- {id: sound, run: [echo, "\${steps.s.json.sound}"]}
- {id: lost, run: [echo, "\${steps.s.json.n}"]}`);
  expect(steps.sound.stdout).toBe("1e-9\n");
  expect(outcome.status).toBe("blocked");
  expect(steps.lost.problem).toContain("was not kept whole");
});

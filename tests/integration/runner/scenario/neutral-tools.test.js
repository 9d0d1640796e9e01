import { expect, test } from "vitest";
import { findMisfits } from "../../../../src/runner/scenario/neutral-tools.ts";
import { driveToy, problemsOf, writeReply } from "../../../support/toy-target.js";

const STEPS = [{ agent: {} }, { id: "work", type: "Store it" }, { id: "disk", files: "*.txt" }];
const drive = (reply, target) =>
  driveToy("headless", STEPS, { replies: [reply, { text: "Done", optional: true }], target });

test("a neutral call reaches the agent as its own, with a whole path and its text unread", async () => {
  const content = "{{ path }} {% if %} $& 世界\n";
  const { run, steps } = await drive(writeReply("a.txt", content));
  expect(run).toEqual({ status: "completed", problems: [] });
  expect(steps.work.scripted[0].calls).toEqual([
    { id: "wrote", tool: "save", input: { file: "${workspace}/a.txt", text: content } },
  ]);
  expect(steps.disk.content).toEqual({ "a.txt": content });
});

test("breakAt cuts the agent's own arguments short", async () => {
  const [call] = writeReply("a.txt", "first half, second half").calls;
  const { steps } = await drive({ calls: [{ ...call, breakAt: "second" }] });
  expect(steps.work.scripted[0].calls[0].arguments).toBe('{"file":"${workspace}/a.txt","text":"first half, ');
});

test("omit leaves out the agent's own argument that holds the text", async () => {
  const [call] = writeReply("a.txt", 'the "new" text').calls;
  const { steps } = await drive({ calls: [{ ...call, omit: '"new"' }] });
  expect(steps.work.scripted[0].calls[0].arguments).toBe('{"file":"${workspace}/a.txt"}');
});

// The call would be sent whole, and a check that the agent bore it would hold.
test.each(["breakAt", "omit"])("a text for %s that the call does not hold stops an OK", async (key) => {
  const [call] = writeReply("a.txt", "the text").calls;
  const raw = await drive({ calls: [{ ...call, [key]: "elsewhere" }] });
  expect(raw.run.status).not.toBe("completed");
  expect(problemsOf(raw)[0]).toContain(`do not hold its ${key}, "elsewhere"`);
});

const mapped = (tool, input) => ({ write: { tool, input } });

// In each, a check that nothing was written would hold.
test.each([
  ["a tool that is not offered", mapped("store", { file: "a", text: "b" }), "failed", /store, which the request does/],
  ["a missing argument", mapped("save", { path: "a", text: "b" }), "blocked", /needs the argument file.*ft doctor/],
  [
    "a slip in a template",
    mapped("save", { file: "{{ file }}" }),
    "failed",
    /tools\.write.*file.*It gets path, content/,
  ],
  ["no entry in the map", {}, "blocked", /write, which the target does not map.*`needs: write`/],
])("%s stops an OK", async (_, tools, status, why) => {
  const raw = await drive(writeReply("a.txt"), { tools });
  expect(raw.steps.disk.paths).toEqual([]);
  expect(raw.run.status).toBe(status);
  expect(problemsOf(raw)[0]).toMatch(why);
});

test("a call that is meant to be refused must name a tool that the agent has offered", async () => {
  const raw = await drive({ ...writeReply("a.txt"), unoffered: true }, { tools: mapped("store", {}) });
  expect(raw.run.status).toBe("blocked");
  expect(problemsOf(raw)).toEqual([expect.stringContaining("store, which no request so far has offered")]);
});

test("each entry of a map is compared with the tool that is offered", () => {
  const takes = (name, required, ...others) => ({
    name,
    schema: { required, properties: Object.fromEntries([...required, ...others].map((key) => [key, {}])) },
  });
  const offered = [takes("open", ["file"]), takes("sh", ["cmd"], "limit"), { name: "patch", type: "custom" }];
  const misfits = (tools) => findMisfits({ tools }, offered, { cwd: "/work" });
  expect(
    misfits({
      read: { tool: "open", input: { file: "{{ path }}" } },
      shell: { tool: "sh", input: { cmd: "{{ command }}", limit: "{{ seconds }}" } },
      edit: { tool: "patch", input: "-{{ old }}\n+{{ new }}" },
      fetch: { tool: "hidden", input: {}, unlisted: true },
      mcp: { tool: "{{ server }}_{{ tool }}", input: "{{ input }}" },
    }),
  ).toEqual([]);
  expect(
    misfits({
      read: { tool: "open", input: { path: "{{ path }}" } },
      shell: { tool: "sh", input: { cmd: "{{ command }}", timeout: "{{ timeout }}" } },
      edit: { tool: "patch", input: { old: "{{ old }}" } },
      write: { tool: "open", input: "{{ content }}" },
      search: { tool: "grep", input: {} },
    }),
  ).toEqual([
    "read: open needs the argument file",
    "shell: sh has no argument timeout",
    "edit: patch takes free text",
    "write: open takes a mapping of arguments",
    "search: grep is not offered",
  ]);
});

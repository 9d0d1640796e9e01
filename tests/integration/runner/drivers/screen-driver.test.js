import { describe, expect, test } from "vitest";
import { driveToy, problemsOf, TOY_TARGET, writeReply } from "../../../support/toy-target.js";

const drive = (steps, options) => driveToy("screen", steps, options);
const start = (...args) => ({ id: "start", agent: { args } });
const disk = (id) => ({ id, files: "*.txt" });
const COMPLETED = { status: "completed", problems: [] };

test("on the alternate screen, each step holds what it added, the screen and the title", async () => {
  const { run, steps } = await drive(
    [
      start(),
      { id: "first", type: "Count the shelves" },
      { id: "second", type: "And once more" },
      { id: "count", type: { text: "/count", until: { output: "counted 40", idle: true } } },
    ],
    { replies: [{ text: "All tests passed.\nNothing was lost." }, { text: "There are **seven** shelves" }] },
  );
  expect(run).toEqual(COMPLETED);
  expect(steps.start).toMatchObject({ state: "prompt", output: "Toy agent\nmode: careful", title: "toy: resting" });
  // The toy takes a text and Enter in one read for a paste, and would have sent nothing.
  expect(steps.first.requests.main).toMatchObject([{ user: "Count the shelves" }]);
  expect(steps.first.screen).toMatch(/^Toy agent\nyou: Count the shelves\n● All tests passed\.\n.*mode: careful$/s);
  expect(steps.first.output).not.toMatch(/shelves|passed|lost|Toy agent/);
  expect(steps.first.output).toContain("you: [typed text]\n● [model text]");
  // A sign that came and went was shown too.
  expect(steps.first.output).toContain("Pondering");

  expect(steps.second.screen.match(/Turn over/g)).toHaveLength(2);
  expect(steps.second.output.match(/Turn over|\[model text\]/g)).toEqual(["[model text]", "Turn over"]);
  expect(steps.second.output).not.toMatch(/seven|once more/);

  expect(steps.count.screen).not.toContain("counted 1 sheep");
  expect(steps.count.output.match(/counted \d+ sheep/g)).toHaveLength(40);
  expect(steps.count.output).not.toContain("Turn over");
});

describe("an agent that shows its input box and no sign of work is not idle", () => {
  // Each stands still until the step `go`. `within` is longer than the driver takes to trust a screen.
  const last = { text: "It is stored" };
  test.each([
    ["before it has reacted", ["--pause-at=enter"], writeReply("a.txt")],
    ["while a request is open", [], { ...writeReply("a.txt"), hold: { until: "step rest", atMost: "2m" } }],
    ["while a tool result is owed", ["--pause-at=tool"], writeReply("a.txt")],
  ])("%s", async (_, args, reply) => {
    const { run, steps } = await drive(
      [
        start("--no-sign", ...args),
        { press: "shift+tab" },
        {
          id: "send",
          type: { text: "Store it", until: args[0]?.endsWith("enter") ? { output: "typed" } : { requests: 1 } },
        },
        { id: "early", wait: { within: "600ms" } },
        disk("before"),
        { id: "go", write: { go: "" } },
        { id: "rest", wait: {} },
        disk("after"),
      ],
      { replies: [reply, last] },
    );
    expect(run).toEqual(COMPLETED);
    expect(steps.early).toMatchObject({ reached: false, state: "busy", screen: expect.stringMatching(/^»/m) });
    expect(steps.rest).toMatchObject({ state: "prompt", results: { wrote: { text: "Stored" } } });
    expect([steps.before.paths, steps.after.paths]).toEqual([[], ["a.txt"]]);
  });
});

test("a message that is put back in the input box is cleared, and an agent may save before it is resumed", async () => {
  const screen = { ...TOY_TARGET.screen, ready: { cursor: "^» $" }, draft: { cursor: "^» \\S" } };
  const { run, steps } = await drive(
    [
      start("--forgetful"),
      { type: { text: "Ponder at length", until: { requests: 1 } } },
      { id: "stop", press: "interrupt" },
      { id: "next", type: "Be brief" },
      { agent: { resume: true } },
      { id: "resumed", type: "Go on" },
    ],
    { target: { screen }, replies: [{ text: "Well", stall: true }, { text: "Short enough" }, { text: "Gladly" }] },
  );
  expect(run).toEqual(COMPLETED);
  expect(steps.stop).toMatchObject({ state: "prompt", screen: expect.stringContaining("» Ponder at length") });
  expect(steps.next.requests.main[0].user).toBe("Be brief");
  expect(steps.next.output).not.toContain("Farewell");
  expect(steps.resumed.requests.main[0].assistant).toBe("Short enough");
});

test("a dialog that stays on the screen after its answer is not answered again", async () => {
  const { run, steps } = await drive(
    [
      start("--slow-dialog"),
      { id: "send", type: { text: "Store it", answers: ["approve"], until: { requests: 2 } } },
      { id: "early", wait: { answers: ["deny"], within: "600ms" } },
      { write: { go: "" } },
      { id: "rest", wait: {} },
    ],
    { replies: [writeReply("a.txt"), { text: "It is stored" }] },
  );
  expect(run).toEqual(COMPLETED);
  expect(steps.early).toMatchObject({ reached: false, questions: [], screen: expect.stringContaining("1. Yes") });
  expect(steps.rest).toMatchObject({ state: "prompt", questions: [] });
});

test("dialogs are answered by meaning, and shift+tab reaches the agent", async () => {
  const done = { text: "That is all" };
  const { run, steps } = await drive(
    [
      start(),
      { id: "asks", type: "Store one" },
      disk("waiting"),
      { id: "approve", press: "approve" },
      { id: "deny", type: { text: "Store another", answers: ["deny"] } },
      { id: "mode", press: "shift+tab" },
      disk("end"),
    ],
    { replies: [writeReply("approved.txt"), done, writeReply("denied.txt"), done] },
  );
  expect(run).toEqual(COMPLETED);
  expect(steps.asks).toMatchObject({ state: "question", questions: [{ text: expect.stringContaining("May I") }] });
  expect(steps.waiting.paths).toEqual([]);
  expect(steps.approve).toMatchObject({ state: "prompt", results: { wrote: { text: "Stored" } } });
  expect(steps.deny).toMatchObject({ questions: [{ answer: "deny" }], results: { wrote_2: { text: "Refused" } } });
  expect(steps.mode.output).toBe("mode: bold");
  expect(steps.end.paths).toEqual(["approved.txt"]);
});

test("an interruption ends an open request, and the model's words pass for no dialog", async () => {
  const { run, steps } = await drive(
    [
      start(),
      { id: "slow", type: { text: "Take your time", until: { requests: 1, output: "Pondering" } } },
      { id: "stop", press: "interrupt" },
      { id: "mimic", type: "Show a menu" },
      { id: "approve", press: "approve" },
    ],
    { replies: [{ text: "Never sent", stall: true }, { text: "May I store it?\n❯ 1. Yes" }] },
  );
  expect(steps.slow).toMatchObject({ state: "busy", title: "toy: working" });
  expect(steps.stop).toMatchObject({ state: "prompt", output: "Stopped short", title: "toy: resting" });
  expect(steps.mimic).toMatchObject({ state: "prompt", questions: [] });
  expect(run.status).toBe("failed");
  expect(steps.approve.problem).toMatch(/^the agent showed no dialog to approve\./);
});

test("a message is not typed into a dialog, where its Enter would approve", async () => {
  const raw = await drive([start(), { type: "Store one" }, { type: "Never mind" }, { ...disk("end"), always: true }], {
    replies: [writeReply("a.txt")],
  });
  expect(problemsOf(raw)).toEqual([expect.stringMatching(/^the agent was showing a dialog/)]);
  expect(raw.steps.end.paths).toEqual([]);
});

test("a target that does not say when the agent is ready blocks the run", async () => {
  const { run } = await drive([start()], { target: { screen: {} } });
  expect(run).toMatchObject({ status: "blocked", problems: [{ message: expect.stringContaining("`screen.ready`") }] });
});

test("the line driver blocks on a screen that it cannot read", async () => {
  const raw = await driveToy("line", [start(), { type: "Store it" }, disk("end")], {
    target: { prompt: "^» $" },
    replies: [{ text: "Nothing to store", optional: true }],
  });
  expect(raw.run.status).toBe("blocked");
  expect(problemsOf(raw)[0]).toMatch(
    /^the agent .*the line driver cannot tell.*`screen:`.*The last screen:\nToy agent/s,
  );
  expect(raw.steps.end).toBeUndefined();
});

test("an agent that lags reads two escapes apart", async () => {
  const agent = `process.stdin.setRawMode(true).once("data", () => {
    process.stdout.write("\\rthinking\\r\\n» ");
    process.stdin.on("data", (keys) => process.stdout.write("\\ra read of " + keys.length + "\\r\\n» "));
    for (const end = Date.now() + 700; Date.now() < end; );
  });
  process.stdout.write("» ");`;
  const screen = { ready: "^»", keys: { interrupt: ["escape", "escape"] } };
  const { steps } = await drive(
    [start(), { press: { key: "a", until: { output: "thinking" } } }, { id: "stop", press: "interrupt" }],
    { target: { command: [process.execPath, "-e", agent], screen } },
  );
  expect(steps.stop.screen.match(/a read of \d/g)[0]).toBe("a read of 1");
});

import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { isRunning, runSteps } from "../../../support/run-job.js";

const TOY = fileURLToPath(new URL("../../../support/toy-repl.js", import.meta.url));

function drive(steps, { script, target, ...options } = {}) {
  const toy = { command: [process.execPath, TOY], questions: "\\? $", startTimeout: "2m", ...target };
  const files = script ? { "suite/scenarios/01-a/script.yaml": script } : {};
  return runSteps(steps, { config: { targets: { toy } }, ...options, files: { ...files, ...options.files } });
}

const start = { id: "start", agent: {} };

test("an agent runs on a terminal, and each step records what a person would have seen", async () => {
  const { run, steps } = await drive(
    [
      start,
      { id: "tty", type: "tty" },
      { id: "spin", type: "spin" },
      { id: "chat", type: "hello ${tokens.x}" },
      { id: "leave", type: { text: "exit", until: "exit" } },
    ],
    { script: "steps: { chat: { main: [{ text: A scripted answer }] } }" },
  );
  expect(run).toEqual({ status: "completed", problems: [] });
  expect(steps.start).toMatchObject({ state: "prompt", output: "Welcome" });
  expect(steps.tty.output).toBe("terminal: true");
  expect(steps.spin.output).toBe(`done ${"long ".repeat(100)}end`);
  expect(steps.chat).toMatchObject({
    output: "[model text]\nturn over",
    requests: { main: [{ user: expect.stringMatching(/^hello \w+$/) }] },
    scripted: [{ text: "A scripted answer" }],
  });
  expect(steps.leave).toMatchObject({ state: "exited", exitCode: 0 });
});

test("model text that looks like a prompt or a question does not end the turn", async () => {
  const { steps } = await drive(
    [start, { id: "a", type: "one" }, { id: "b", type: "two" }, { id: "c", type: "three" }],
    {
      script: 'replies: { main: [{ text: "Look:\\n> " }, { text: "> " }, { text: "Sure? " }] }',
    },
  );
  for (const id of ["a", "b", "c"]) {
    expect(steps[id]).toMatchObject({ state: "prompt", output: "[model text]\nturn over", questions: [] });
  }
});

test("questions are answered from the step's list, or by the next step", async () => {
  const { steps } = await drive([
    start,
    { id: "ask", type: { text: "confirm", answers: ["yes"] } },
    { id: "reply", type: 4 },
  ]);
  expect(steps.ask).toMatchObject({
    state: "question",
    questions: [{ text: "Sure?", answer: "yes" }, { text: "Really?" }],
  });
  expect(steps.reply).toMatchObject({ state: "prompt", output: "heard yes and 4" });
});

test("the Ctrl+C key and the SIGINT signal are different things", async () => {
  const { steps } = await drive([
    start,
    { id: "key", press: "ctrl+c" },
    { id: "signal", signal: "SIGINT" },
    { id: "killed", signal: { name: "SIGKILL", until: "exit" } },
  ]);
  expect(steps.key.output).toContain("got the key");
  expect(steps.signal.output).toContain("got the signal");
  expect(steps.killed.exitCode).toBe(137);
});

test("a second start has the same HOME, and a program's last output is never lost", async () => {
  const command = 'echo run >> "$HOME/runs"; seq 3000; cat "$HOME/runs"; printf "[%s]"';
  const once = (id) => ({ id, agent: { args: ["a b", "$HOME"], until: "exit" } });
  const { steps } = await drive([once("first"), once("second")], { target: { command } });
  expect(steps.first.output.split("\n")).toHaveLength(3002);
  expect(steps.second.output).toMatch(/\n3000\nrun\nrun\n\[a b\]\[\$HOME\]$/);
});

test("a flood is cut, and marked as cut", async () => {
  const { steps } = await drive([start, { id: "flood", type: "flood" }]);
  expect(steps.flood.output).toMatch(/^\[ft:cut at 5000 lines\]\nline\n/);
  expect(steps.flood.state).toBe("prompt");
});

test("a turn that hangs says what was awaited, shows the screen, and leaves no process", async () => {
  const { run, steps } = await drive([
    start,
    { type: "child" },
    { id: "pid", run: "cat child.pid" },
    { type: { text: "hang", until: { output: "working" } } },
    { id: "soft", wait: { within: "20ms" } },
    { id: "hard", wait: { patience: "50ms" } },
  ]);
  expect(steps.soft).toMatchObject({ outcome: "completed", reached: false, state: "busy" });
  expect(run.status).toBe("failed");
  expect(steps.hard).toMatchObject({
    outcome: "timeout",
    problem: expect.stringMatching(/waiting for the prompt\. The last screen:\n.*about to hang\nworking \d+$/s),
  });
  expect(isRunning(steps.pid.json)).toBe(false);
});

test("an exit in mid-turn is a crash that keeps its status", async () => {
  const { run, steps } = await drive([start, { id: "crash", type: "crash" }]);
  expect(run.status).toBe("failed");
  expect(steps.crash).toMatchObject({ outcome: "crash", exitCode: 3 });
});

test.each([
  ["a command that does not exist", [start], { agent: "no-such-agent --flag" }, /could not be run/],
  ["typing with no agent", [{ type: "hello" }], {}, /put an `agent` step before/],
  ["a suite with no target", [start], { config: {} }, /needs a target/],
  ["an invalid script", [start], { script: "replies: { main: [{ txet: x }] }" }, /script\.yaml:1: .*unknown key/],
])("%s blocks the run rather than failing the agent", async (_, steps, options, why) => {
  const { run } = await drive(steps, options);
  expect(run).toMatchObject({ status: "blocked", problems: [{ message: expect.stringMatching(why) }] });
});

test("--agent finds a relative path in the user's checkout", async () => {
  const { steps } = await drive([{ id: "once", agent: { args: ["x"], until: "exit" } }], {
    agent: "GREETING='good day' node 'my build/cli.cjs'",
    files: { "my build/cli.cjs": "console.log(process.env.GREETING, process.argv[2])" },
  });
  expect(steps.once.output).toBe("good day x");
});

test("the stub tier gives one reply to everything", async () => {
  const { run, steps } = await drive([start, { id: "a", type: "one" }, { id: "b", type: "two" }], {
    script: "stub: Fixed",
    tier: "stub",
  });
  expect(run.status).toBe("completed");
  expect([steps.a.scripted, steps.b.scripted]).toMatchObject([[{ text: "Fixed" }], [{ text: "Fixed" }]]);
});

test.each([
  ["together", "await Promise.all(paths.map(get))", "1m", 2],
  ["one by one", "for (const path of paths) await get(path)", "20ms", 1],
])("held pages tell how many requests were open when they are fetched %s", async (_, fetchAll, atMost, mostOpen) => {
  const held = { together: 2, atMost, body: "held" };
  const client = `const paths = ["/a", "/b"];
    const get = async (path) => console.log(await (await fetch(process.argv[1] + path)).text());
    ${fetchAll}; await get("/missing")`;
  const { pages, steps } = await drive([
    { id: "web", pages: { "/a": held, "/b": held } },
    { id: "client", run: [process.execPath, "--input-type=module", "-e", client, "${steps.web.url}"] },
  ]);
  expect(steps.client.stdout).toBe("held\nheld\nno such page\n");
  expect(pages.web).toMatchObject({ mostOpen, visits: { length: 3 } });
});

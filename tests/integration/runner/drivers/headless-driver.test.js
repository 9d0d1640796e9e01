import { expect, test } from "vitest";
import { driveToy, problemsOf, TOY_TARGET, writeReply } from "../../../support/toy-target.js";

const drive = (steps, options) => driveToy("headless", steps, options);
const start = { agent: {} };

test("each message is one invocation that resumes the last, and keeps its exit status", async () => {
  const { run, steps } = await drive(
    [
      start,
      { id: "first", type: "Store it" },
      { id: "second", type: "And then?" },
      { id: "anew", agent: {} },
      { id: "fresh", type: "Who am I?" },
      { id: "resumed", agent: { resume: true } },
      { id: "fails", type: "Once more" },
    ],
    {
      replies: [
        writeReply("a.txt"),
        { text: "All tests passed" },
        { text: "Nothing more", expect: { matches: "Store it" } },
        { text: "A stranger", expect: { lacks: "Store it" } },
        { error: { status: 401 }, expect: { matches: "A stranger" } },
      ],
    },
  );
  expect(run).toEqual({ status: "completed", problems: [] });
  expect(steps.first).toMatchObject({ state: "prompt", exitCode: 0, output: "  └ Stored\n● [model text]" });
  expect(steps.first.screen).toContain("All tests passed");
  expect(steps.second).toMatchObject({ output: "● [model text]", requests: { main: [{ user: "And then?" }] } });
  expect(steps.fails).toMatchObject({ exitCode: 3, output: "Gave up: status 401" });
});

test("a message may be an argument, which no shell or template reads, and a signal reaches the process", async () => {
  const message = "--resume $HOME {{ message }} 'a' \"b\"";
  const { run, steps } = await drive(
    [start, { id: "ask", type: { text: message, until: { requests: 1 } } }, { id: "stop", signal: "SIGINT" }],
    {
      target: { headless: { ...TOY_TARGET.headless, message: ["--", "{{ message }}"] } },
      replies: [{ text: "Never sent", stall: true }],
    },
  );
  expect(run.status).toBe("completed");
  expect(steps.ask).toMatchObject({ state: "busy", requests: { main: [{ user: message }] } });
  expect(steps.stop.exitCode).toBe(130);
});

const stillWorking = { type: { text: "One", until: { requests: 1 } } };

test.each([
  ["a key", [{ press: "escape" }], {}, /takes no keys.*`needs: screen`/],
  ["a meaning", [{ press: "approve" }], {}, /takes no keys.*`needs: screen`/],
  ["a message while it works", [stillWorking, { type: "Two" }], { replies: [{ stall: true }] }, /while it works/],
  [
    "a second message with no way to resume",
    [{ type: "One" }, { type: "Two" }],
    { replies: [{ text: "Yes" }], target: { headless: { args: ["--print"] } } },
    /`headless\.resume`.*`needs: resume`/,
  ],
])("%s blocks the run", async (_, steps, options, why) => {
  const raw = await drive([start, ...steps], options);
  expect(raw.run.status).toBe("blocked");
  expect(problemsOf(raw)).toEqual([expect.stringMatching(why)]);
});

test("the message comes through a real pipe, and a mode may be chosen in its own way", async () => {
  const { steps } = await drive([{ agent: { mode: "ask" } }, { id: "send", type: "Two\nlines" }], {
    target: {
      command: ["sh", "-c", 'test -p /dev/stdin && wc -c && echo "$1"', "sh"],
      modes: { ask: { args: ["elsewhere"] } },
      headless: { modes: { ask: { args: ["here"] } } },
    },
  });
  expect(steps.send.output).toMatch(/^ *9\nhere$/);
});

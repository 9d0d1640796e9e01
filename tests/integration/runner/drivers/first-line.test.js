import { describe, expect, test } from "vitest";
import { driveToy, problemsOf, writeReply } from "../../../support/toy-target.js";

async function failure(driver, args, options) {
  const raw = await driveToy(driver, [{ agent: { args } }, { type: "Hello" }], options);
  const [first, ...screen] = problemsOf(raw)[0].split("\n");
  return { status: raw.run.status, first, screen: screen.join("\n") };
}

describe.each(["screen", "headless"])("under the %s driver, the first line names", (driver) => {
  test.each([
    ["a list", ["no-such-agent"]],
    ["a shell string", "no-such-agent --flag"],
  ])("a missing program, given as %s", async (_, command) => {
    const { status, first } = await failure(driver, [], { target: { command } });
    expect(status).toBe("blocked");
    expect(first).toMatch(/no-such-agent.*install it/);
  });

  test("a rejected flag", async () => {
    expect(await failure(driver, ["--yolo"])).toEqual({
      status: "failed",
      first: expect.stringMatching(/^the agent exited with 2 and said "error: Unknown option '--yolo'".*last screen:$/),
      screen: expect.stringContaining("Usage: toy"),
    });
  });
});

test.each([
  ["looks like the target's dialogs", "known", "Do you trust this folder?"],
  ["the target does not know", "odd", "Which colours do you like?"],
])("the first line names a first-run dialog that %s", async (_, kind, question) => {
  expect(await failure("screen", [`--first-run=${kind}`])).toEqual({
    status: "blocked",
    first: expect.stringContaining(`the agent stopped at a first-run dialog: "${question}"`),
    screen: expect.stringContaining(`${question}\n❯ 1.`),
  });
});

test("a first-run question that looks like no menu is quoted when the start times out", async () => {
  const target = { command: ["sh", "-c", "echo 'Set this project up?'; echo 'Yep  Nope'; cat"], startTimeout: "2s" };
  const { first } = await failure("screen", [], { target });
  expect(first).toContain('what may be a first-run dialog: "Set this project up?"');
});

test("a dialog that no step answered is named beside the replies that went unused", async () => {
  const replies = [writeReply("a.txt"), { text: "Done" }];
  const raw = await driveToy("screen", [{ agent: {} }, { id: "send", type: "Store it" }], { replies });
  expect(problemsOf(raw)).toEqual([expect.stringMatching(/no request came.*step send left a dialog unanswered$/)]);
});

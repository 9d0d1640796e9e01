import { expect, onTestFinished, test, vi } from "vitest";
import { call, stubAgent, textIn } from "../../support/stub-agent.js";

const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 5 });

/** Lets a test move the wall clock on. */
function shiftableClock() {
  const realNow = Date.now;
  let shift = 0;
  const spy = vi.spyOn(Date, "now").mockImplementation(() => realNow() + shift);
  onTestFinished(() => spy.mockRestore());
  return (seconds) => {
    shift += seconds * 1000;
  };
}

test("/goal feeds the shortfall back, and shows the evaluator the tool results", async () => {
  const main = ["all done, honestly", call("write_file", { file_path: "a", content: "PROOF" })];
  const evaluator = ['{"ok":false,"reason":"NO FILE"}', '{"ok":true,"reason":"written"}'];
  const agent = await stubAgent({ replies: { main, evaluator } });
  await agent.enter("/goal a exists");
  expect(textIn(agent.sent()[1])).toContain("condition was not met: NO FILE");
  expect(textIn(agent.sent("evaluator")[1])).toMatch(/Successfully wrote to a.*Condition: a exists$/s);
  expect(agent.notices().at(-1)).toMatch(/^✓ Goal achieved \(2 turns, \d+s\): written$/);
});

test.each([
  ['{"ok":false,"impossible":true,"reason":"no network"}', 1, "condition judged impossible: no network"],
  ['{"ok":"true"}', 25, "still not met after 25 turns"],
])("/goal gives up on %s", async (ruling, turns, notice) => {
  const agent = await stubAgent({ replies: { evaluator: [ruling] } });
  await agent.enter("/goal fly");
  expect(agent.sent()).toHaveLength(turns);
  expect(agent.notices().at(-1)).toContain(notice);
});

test("/loop with an interval resends the prompt when it is due, up to the limit", async () => {
  const advance = shiftableClock();
  const agent = await stubAgent({ flags: { maxTurns: 2 } });
  const loop = agent.enter("/loop 2h check");
  await until(() => agent.ofType("turn-end").length);
  expect(agent.sent()).toHaveLength(1);
  advance(7200);
  await loop;
  expect(agent.sent().map(textIn)).toEqual(["check", "check\ndone\ncheck"]);
  expect(agent.sent()[0].toolNames).not.toContain("schedule_wakeup");
  expect(agent.notices().at(-1)).toBe("Loop stopped: tick limit reached (2 >= 2).");
});

test("/loop without one runs until the model schedules nothing", async () => {
  const advance = shiftableClock();
  const main = [call("schedule_wakeup", { delaySeconds: 1e6, reason: "building", prompt: "LOOK AGAIN" })];
  const agent = await stubAgent({ replies: { main } });
  const loop = agent.enter("/loop watch the build");
  await until(() => agent.notices().includes("⟳ next run in 3600s: building"));
  advance(3600);
  await loop;
  expect(textIn(agent.sent().at(-1))).toMatch(/LOOK AGAIN$/);
  expect(agent.notices().at(-1)).toBe("⟳ Loop converged after 2 ticks.");
  expect(await agent.use("schedule_wakeup", {})).toMatch(/^Unknown tool/);
});

test.each(["/loop", "/loop 5m", "/loop 0s spin"])("%s explains its usage", async (input) => {
  await expect((await stubAgent()).enter(input)).rejects.toThrow("Write /loop 5m <prompt>");
});

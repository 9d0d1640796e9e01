import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { placesRead } from "../../../../src/core/grading/reads.ts";
import { reviewRuling } from "../../../../src/core/grading/rulings.ts";
import {
  CHECK_DEADLINE_MS,
  onSameClock,
  SCENARIO_DEADLINE_MS,
  withPauses,
} from "../../../../src/core/grading/time-limit.ts";

// A made-up clock, on which everything that is given a deadline takes `clock.cost`.
const clock = vi.hoisted(() => ({ now: 0, cost: 0, limits: [] }));
vi.mock("../../../../src/util/deadline.ts", async (original) => {
  const real = await original();
  const withDeadline = (work, limit) => {
    clock.limits.push(limit);
    clock.now += Math.min(clock.cost, limit);
    if (clock.cost > limit) throw new real.DeadlinePassed("stopped");
    return work();
  };
  return { ...real, withDeadline };
});

let raws;
beforeEach(() => {
  Object.assign(clock, { now: clock.now + 1000, cost: 1200, limits: [] });
  vi.spyOn(performance, "now").mockImplementation(() => clock.now);
  raws = new Map([["", { text: "aaaa", list: [1], many: Array(2000).fill("a"), long: "a".repeat(5000) }]]);
});
afterEach(() => vi.restoreAllMocks());

const slow = (number) => ({ path: `$.list[?@ <= ${number + 1}]`, count: 1 });
const statuses = (count) => Array.from({ length: count }, (_, number) => evaluateCheck(slow(number), raws).status);

it.each([
  { path: "$.text", matches: "^(a+)+$" },
  { path: "$.long", not: { matches: "a*a*b" } },
  { path: "$.many[*]", every: { matches: "a" } },
  { path: "$.text", schema: { type: "string" } },
  { path: "$..text", count: 1 },
  { path: "$.list[*,*]", count: 2 },
  { path: "$.text", equals: { from: "$..text" } },
])("puts %j under a deadline", (check) => {
  clock.cost = Infinity;
  expect(evaluateCheck(check, raws).status).toBe("BLOCKED");
  expect(clock.limits).toEqual([CHECK_DEADLINE_MS]);
});

it("lets one check on large evidence use all of the scenario's time", () => {
  clock.cost = 3000;
  const large = new Map([["", { list: [1], more: Array(100_000).fill(0) }]]);
  expect([large, raws].map((evidence) => evaluateCheck(slow(0), evidence).status)).toEqual(["OK", "BLOCKED"]);
});

it("spares a plain check the cost of a deadline", () => {
  expect(evaluateCheck({ path: "$.text", matches: "^a+", contains: { from: "$.text" } }, raws).status).toBe("OK");
  expect(clock.limits).toEqual([]);
});

it("gives all that reads one scenario's evidence one deadline", () => {
  const start = clock.now;
  expect(statuses(6)).toEqual(["OK", "OK", "OK", "OK", "BLOCKED", "BLOCKED"]);
  const plain = { path: "$.text", equals: "aaaa" };
  expect(evaluateCheck(plain, raws).actual).toContain("the scenario's checks have used their 5 s");
  expect(evaluateCheck(plain, onSameClock(raws, new Map(raws), "copy")).status).toBe("BLOCKED");
  expect(placesRead(plain, raws)).toEqual([]);
  const against = { criteria: { byId: new Map([["A1", { checks: [] }]]) }, raws, setting: { tier: "live" } };
  expect(reviewRuling({ id: "A1", status: "OK", evidence: [plain] }, against)).toContain("have used their");
  expect(clock.now - start).toBe(SCENARIO_DEADLINE_MS);
  expect(evaluateCheck(plain, new Map(raws)).status).toBe("OK");
});

it("does not pay twice for a check, nor take one evidence's result for another's", () => {
  expect([...statuses(3), ...statuses(3)]).toEqual(Array(6).fill("OK"));
  expect(clock.limits).toHaveLength(3);
  expect(evaluateCheck(slow(0), onSameClock(raws, new Map([["", { list: [] }]]), "emptied")).status).toBe("FAIL");
});

it("lets the event loop turn between slow checks, and gives the same results", async () => {
  expect(await withPauses(raws, undefined, () => statuses(4))).toEqual(Array(4).fill("OK"));
  expect(clock.limits).toHaveLength(4);
});

it("starts no further check once it is told to stop", async () => {
  const controller = new AbortController();
  const work = () => {
    setImmediate(() => controller.abort(new Error("stopped by the user")));
    return statuses(4);
  };
  await expect(withPauses(raws, controller.signal, work)).rejects.toThrow("stopped by the user");
  expect(clock.limits).toHaveLength(1);
});

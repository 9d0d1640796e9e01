import { expect, it } from "vitest";
import { placesRead } from "../../../../src/core/grading/reads.ts";

const raws = new Map([
  ["", { steps: { a: { exitCode: 1 }, b: { result: {} } }, tokens: { t: "x" } }],
  ["guest", { id: 1 }],
]);

it.each([
  [{ path: "$.steps.a.exitCode", equals: 1 }, [":steps.a.exitCode"]],
  [{ path: "$.steps.b.result.isError", absentOr: false }, [":steps.b.result.isError"]],
  [{ path: "$.steps.*.exitCode", count: 1 }, [":steps.a.exitCode", ":steps.b.exitCode"]],
  [{ path: "$.tokens.t", equals: { from: "$.id", raw: "guest" } }, [":tokens.t", "guest:id"]],
])("%j reads %j", (check, places) => {
  expect(
    placesRead(check, raws)
      .map(({ raw, location }) => `${raw}:${location.join(".")}`)
      .sort(),
  ).toEqual(places);
});

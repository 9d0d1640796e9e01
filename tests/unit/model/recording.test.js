import { expect, it } from "vitest";
import { findRun, parseRecording, renderRecording, withRun } from "../../../src/model/responders/recording.ts";

const settings = (driver) => ({ target: "a", backend: "openai", driver });
const record = (runs, driver, model) =>
  parseRecording(Buffer.from(renderRecording(withRun(runs, settings(driver), { model, exchanges: [] }))), "");
const replayed = (runs) => [undefined, "screen", "headless"].map((driver) => findRun(runs, settings(driver))?.model);

it("keeps a run for each driver, and one that names none serves those that have no run", () => {
  const both = record([{ target: "a", backend: "openai", model: "old", exchanges: [] }], "screen", "first");
  expect(replayed(both)).toEqual(["old", "first", "old"]);
  const renewed = record(record(both, undefined, "new"), "screen", "second");
  expect([renewed.length, ...replayed(renewed)]).toEqual([2, "new", "second", undefined]);
});

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FAULTS, plant, ROOT } from "../../faults/faults.js";

test("every planted fault still applies to ft-agent, and names scenarios that exist", () => {
  const scenarios = readdirSync(join(ROOT, "suites/core/scenarios")).map((slug) => Number.parseInt(slug, 10));
  expect(new Set(FAULTS.map(({ name }) => name)).size).toBe(FAULTS.length);
  for (const fault of FAULTS) {
    expect(() => plant(fault)).not.toThrow();
    expect(fault.replace, fault.name).toBeTypeOf("string");
    expect(fault.replace, fault.name).not.toBe(fault.find);
    expect(fault.likely.length, fault.name).toBeGreaterThan(0);
    expect(scenarios, fault.name).toEqual(expect.arrayContaining(fault.likely));
  }
});

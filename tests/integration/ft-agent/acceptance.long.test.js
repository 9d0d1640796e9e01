import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { placeAt, scratchFolder } from "../../support/repos.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

test.each(["anthropic", "openai"])("ft-agent passes the 22 scenarios on %s", { timeout: 900_000 }, async (backend) => {
  const run = await placeAt(ROOT, scratchFolder()).ft("run", "all", "--backend", backend, "--json");
  expect(run.json, run.stderr).toBeDefined();
  expect(run.json.scenarios.filter(({ status }) => status !== "OK")).toEqual([]);
  expect(run.json.scenarios).toHaveLength(22);
  expect(run.exitCode).toBe(0);
});

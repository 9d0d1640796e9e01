import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { globSync } from "tinyglobby";
import { expect, it } from "vitest";

const files = globSync("src/**/*.{ts,tsx}");

/** What a file loads at run time. Types are left out. */
function importsOf(file) {
  const text = readFileSync(file, "utf8").replace(/^(import|export) type [^;]*;/gm, "");
  const names = [...text.matchAll(/(?:^(?:import|export) [^;]*?from |import\()"([^"]+)"/gm)].map(([, name]) => name);
  return names.map((name) => (name.startsWith(".") ? posix.join(posix.dirname(file), name) : name));
}

const graph = new Map(files.map((file) => [file, importsOf(file)]));
const under = (folder) => files.filter((file) => file.startsWith(`src/${folder}/`));
const importers = (pattern) => files.filter((file) => graph.get(file).some((name) => pattern.test(name)));

function reachedFrom(starts) {
  const reached = new Set(starts);
  for (const file of reached) for (const name of graph.get(file) ?? []) reached.add(name);
  return [...reached];
}

it("keeps the criteria out of the executor's reach", () => {
  expect(reachedFrom(under("lead"))).toContain("src/suite/criteria.ts");
  expect(reachedFrom(under("execute")).filter((name) => /criteria|^src\/(lead|seal)\//.test(name))).toEqual([]);
});

it("opens criteria only through the known doors", () => {
  const doors = /^src\/(lead\/open-criteria\.ts|report\/gather\/findings\.ts|(lint|audit|seal)\/)/;
  expect(importers(/suite\/criteria\.ts/).filter((file) => !doors.test(file))).toEqual([]);
  expect(files.filter((file) => /as PushProof/.test(readFileSync(file, "utf8")))).toEqual(["src/lead/gate.ts"]);
});

it("keeps the protocol and the grading pure", () => {
  const reached = reachedFrom([...under("protocol"), ...under("verify")]);
  expect(reached.filter((name) => /^(node:(fs|child_process|net|http)|execa|src\/git)/.test(name))).toEqual([]);
});

it("runs simple-git in one place, and imports the commands nowhere", () => {
  expect(importers(/^simple-git$/)).toEqual(["src/git/run.ts"]);
  expect(importers(/^src\/cli\//).filter((file) => !file.startsWith("src/cli/"))).toEqual([]);
});

it("shares no code between the agent and the harness", () => {
  const harness = files.filter((file) => !file.startsWith("src/agent/"));
  expect(reachedFrom(under("agent")).filter((name) => harness.includes(name))).toEqual([]);
  expect(reachedFrom(harness).filter((name) => /^(src\/agent\/|openai|@anthropic-ai)/.test(name))).toEqual([]);
});

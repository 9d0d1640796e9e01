import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { globSync } from "tinyglobby";
import { expect, it } from "vitest";

const files = globSync("src/**/*.{ts,tsx}");
const harness = files.filter((file) => !file.startsWith("src/ft-agent/"));
const textOf = (file) => readFileSync(file, "utf8");

function importsIn(file, text) {
  const names = [...text.matchAll(/(?:^(?:import|export) [^;]*?from |import\()"([^"]+)"/gm)].map(([, name]) => name);
  return names.map((name) => (name.startsWith(".") ? posix.join(posix.dirname(file), name) : name));
}

/** Every import, of types too. */
const named = new Map(files.map((file) => [file, importsIn(file, textOf(file))]));
/** What a file loads at run time. */
const loaded = new Map(
  files.map((file) => [file, importsIn(file, textOf(file).replace(/^(import|export) type [^;]*;/gm, ""))]),
);

const edges = files.flatMap((from) => named.get(from).flatMap((to) => (named.has(to) ? [[from, to]] : [])));
const under = (folder) => files.filter((file) => file.startsWith(`src/${folder}/`));
const importers = (pattern) => files.filter((file) => loaded.get(file).some((name) => pattern.test(name)));

function reachedFrom(starts, graph = loaded) {
  const reached = new Set(starts);
  for (const file of reached) for (const name of graph.get(file) ?? []) reached.add(name);
  return [...reached];
}

/** The edges that lie on a cycle. */
function cyclesIn(pairs) {
  const graph = new Map();
  for (const [from, to] of pairs) graph.set(from, [...(graph.get(from) ?? []), to]);
  const cyclic = pairs.filter(([from, to]) => from !== to && reachedFrom([to], graph).includes(from));
  return [...new Set(cyclic.map((pair) => pair.join(" -> ")))];
}

it("imports only down the list of layers in docs/architecture.md", () => {
  const layers = [...textOf("docs/architecture.md").matchAll(/^\| `(src\/[\w/-]+\/)` /gm)].map(([, folder]) => folder);
  const rankOf = (file) => layers.findIndex((folder) => file.startsWith(folder));
  expect(files.filter((file) => rankOf(file) < 0)).toEqual([]);
  expect(layers.filter((_, rank) => !files.some((file) => rankOf(file) === rank))).toEqual([]);
  expect(edges.filter(([from, to]) => rankOf(to) < rankOf(from))).toEqual([]);
});

it("has no cycle among files, or among folders", () => {
  expect(cyclesIn([..."abc"].map((name, index) => [name, "bab"[index]]))).toEqual(["a -> b", "b -> a"]);
  expect(cyclesIn(edges)).toEqual([]);
  expect(cyclesIn(edges.map((edge) => edge.map((file) => posix.dirname(file))))).toEqual([]);
});

it("keeps the criteria out of the executor's reach", () => {
  expect(reachedFrom(under("commands/leader"))).toContain("src/core/grading/criteria.ts");
  const reached = reachedFrom([...under("commands/executor"), ...under("runner")]);
  expect(reached.filter((name) => /criteria|cipher|^src\/commands\/(leader|seal)\//.test(name))).toEqual([]);
});

it("opens criteria only through the known doors", () => {
  const doors =
    /^src\/(commands\/leader\/gate\.ts|commands\/accept\/accept\.ts|commands\/watch\/regrade\.ts|report\/gather\/assertions\.ts|commands\/(lint|audit|seal)\/)/;
  expect(importers(/grading\/criteria\.ts/).filter((file) => !doors.test(file))).toEqual([]);
  expect(files.filter((file) => /as PushProof/.test(textOf(file)))).toEqual(["src/commands/leader/gate.ts"]);
});

it("keeps the core pure", () => {
  const reached = reachedFrom(under("core"));
  expect(reached.filter((name) => /^(node:(fs|child_process|net|http)|execa|src\/git)/.test(name))).toEqual([]);
});

it("runs simple-git in one place", () => {
  expect(importers(/^simple-git$/)).toEqual(["src/git/run.ts"]);
});

it("starts the runner's processes only in the launchers, and loads the pty on demand", () => {
  const starters = importers(/^((node:)?child_process|@lydell\/node-pty)$/).filter((file) =>
    /^src\/runner\//.test(file),
  );
  // clean-up.ts runs only ft's own ps, taskkill and rm, and confinement.ts a trial of bubblewrap.
  expect(starters.sort()).toEqual(
    ["process/clean-up", "process/launcher", "sandbox/confinement", "sandbox/sandbox"].map(
      (name) => `src/runner/${name}.ts`,
    ),
  );
  expect(files.filter((file) => /^import (?!type )[^;]*"@lydell\/node-pty"/m.test(textOf(file)))).toEqual([]);
});

it("leaves the process's streams, signals, folder and environment to the command line", () => {
  const processWide = /\bprocess\.(env|std(in|out|err)|cwd|chdir|exit|on|once)\b|\bconsole\./;
  const users = harness.filter((file) => processWide.test(textOf(file)));
  expect(users).toContain("src/cli/process-context.ts");
  // The sandbox's helper is a program of its own.
  expect(users.filter((file) => !/^src\/(library|(mock-)?cli)\//.test(file))).toEqual(["src/runner/sandbox/helper.ts"]);
});

it("shares no code between ft-agent and the harness", () => {
  expect(reachedFrom(under("ft-agent"), named).filter((name) => harness.includes(name))).toEqual([]);
  expect(reachedFrom(harness).filter((name) => /^(src\/ft-agent\/|openai|@anthropic-ai)/.test(name))).toEqual([]);
});

import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";

const PARTS = {
  operand: "z.string()",
  test: "() => false",
  phrase: '() => ""',
  needsWhole: '() => "always"',
  mayRunLong: "() => false",
  statesWanted: "true",
  seeds: "() => []",
};

it("does not compile a row of the table that lacks a part", () => {
  const folder = mkdtempSync(join(tmpdir(), "ft-types-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const path of ["src/core", "src/util", "package.json"]) cpSync(path, join(folder, path), { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  const file = "src/core/grading/operators.ts";
  const config = { extends: resolve("tsconfig.json"), include: [file] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));

  const rowWithout = (missing) => {
    const parts = Object.entries(PARTS).flatMap(([name, code]) => (name === missing ? [] : `${name}: ${code}`));
    return `no_${missing}: onValue({ ${parts.join(", ")} }),`;
  };
  const rows = ["nothing", ...Object.keys(PARTS)].map(rowWithout).join("\n");
  const table = "export const VALUE_OPERATORS = {";
  writeFileSync(join(folder, file), readFileSync(file, "utf8").replace(table, `${table}\n${rows}`));

  const { stdout } = spawnSync(resolve("node_modules/.bin/tsc"), { cwd: folder, encoding: "utf8" });
  const missing = [...stdout.matchAll(/Property '(\w+)' is missing/g)].map(([, name]) => name);
  expect(missing).toEqual(Object.keys(PARTS));
  expect(stdout.match(/error TS/g)).toHaveLength(missing.length);
}, 60_000);

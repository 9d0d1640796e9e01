// Loads a test file afresh in a few milliseconds, where vitest takes a second. The assertions are vitest's own.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { format } from "node:util";
import { compileFunction } from "node:vm";
import { transformSync } from "esbuild";
import { expect, vi } from "vitest";

const compiled = new Map();
const libraries = new Map();
const importsOf = new Map();
/** The modules that no mutant or mock can reach are loaded only once. */
const shared = new Map();
const changeable = new Set();

function canChange(file) {
  const reached = new Set([file]);
  for (const one of reached) for (const next of importsOf.get(one)) reached.add(next);
  return [...reached].some((one) => changeable.has(one));
}

/** Compiles a file and all that it imports, once. `replaced` has the instrumented sources by path. */
export async function compile(file, replaced) {
  if (compiled.has(file)) return;
  const define = {
    "import.meta.url": `"${pathToFileURL(file)}"`,
    "import.meta.dirname": JSON.stringify(dirname(file)),
  };
  const source = replaced.get(file) ?? readFileSync(file, "utf8");
  const loader = file.endsWith(".json") ? "json" : "ts";
  const { code } = transformSync(source, { loader, format: "cjs", define, supported: { "dynamic-import": false } });
  compiled.set(file, compileFunction(`"use strict";${code}`, ["module", "require"], { filename: file }));
  importsOf.set(file, []);
  if (replaced.has(file) || file.endsWith(".test.js")) changeable.add(file);
  for (const [, name] of source.matchAll(/vi\.mock\("([^"]+)"/g)) changeable.add(resolve(dirname(file), name));
  for (const [, name] of code.matchAll(/\brequire\("([^"]+)"\)/g)) {
    if (name.startsWith(".")) {
      importsOf.get(file).push(resolve(dirname(file), name));
      await compile(resolve(dirname(file), name), replaced);
    } else if (!libraries.has(name)) libraries.set(name, { ...(await import(name)), __esModule: true });
  }
}

function withEach(declare) {
  const each = (rows) => (title, body) => {
    for (const row of rows) {
      const values = rows.every(Array.isArray) ? row : [row];
      declare(`${title} ${format("%s", values[0]).slice(0, 60)}`, () => body(...values));
    }
  };
  return Object.assign(declare, { each });
}

/** The file's tests, on modules of their own, so that no cache carries one mutant's work to the next. */
export async function collect(testFile) {
  const [modules, tests, mocks, before, after] = [new Map(), [], [], [], []];
  const it = withEach((name, ...rest) => {
    const run = async () => {
      try {
        for (const hook of before) await hook();
        await rest.find((argument) => typeof argument === "function")();
      } finally {
        for (const hook of after) await hook();
      }
    };
    tests.push({ name, run });
  });
  const vitest = {
    expect,
    it,
    test: it,
    describe: withEach((_name, body) => body()),
    beforeEach: (hook) => before.push(hook),
    afterEach: (hook) => after.push(hook),
    vi: { ...vi, hoisted: (make) => make(), mock: (name, factory) => mocks.push({ name, factory }) },
  };
  const requireFrom = (importer) => (name) => {
    if (name === "vitest") return vitest;
    return name.startsWith(".") ? load(resolve(dirname(importer), name)) : libraries.get(name);
  };
  function load(file) {
    if (shared.has(file)) return shared.get(file);
    if (!modules.has(file)) {
      // Importers get an object that inherits the exports, so that a mock can be laid over them.
      const facade = {};
      modules.set(file, facade);
      const module = {
        set exports(exports) {
          Object.setPrototypeOf(facade, exports);
        },
      };
      compiled.get(file)(module, requireFrom(file));
      if (!canChange(file)) shared.set(file, facade);
    }
    return modules.get(file);
  }
  load(testFile);
  for (const { name, factory } of mocks) {
    const facade = requireFrom(testFile)(name);
    const mocked = await factory(() => Object.getPrototypeOf(facade));
    Object.defineProperties(facade, Object.getOwnPropertyDescriptors(mocked));
  }
  return tests;
}

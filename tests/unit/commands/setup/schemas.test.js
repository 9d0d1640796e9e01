import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { jsonSchemas } from "../../../../src/commands/setup/json-schemas.ts";

const read = (path) => readFileSync(path, "utf8");
const accepts = (name, value) =>
  new Validator(JSON.parse(read(`schemas/${name}.schema.json`)), "7").validate(value).valid;

test.each(Object.entries(jsonSchemas()))("schemas/%s is what `npm run schemas` writes", (name, text) => {
  expect(read(`schemas/${name}`)).toBe(text);
});

test.each(["ft", "script"])("the schema accepts every %s.yaml of this project", (name) => {
  const files = globSync([`{examples,tests/functional}/**/${name}.yaml`, `templates/${name}.yaml.tmpl`]);
  expect(files.length).toBeGreaterThan(2);
  expect(files.filter((file) => !accepts(name, parse(read(file))))).toEqual([]);
});

test("the schemas refuse what ft refuses, and accept what it converts", () => {
  expect(accepts("ft", { setpu: [] })).toBe(false);
  expect(accepts("ft", { timeout: "5" })).toBe(false);
  expect(accepts("script", { replies: { main: [{ txet: "a" }] } })).toBe(false);
  expect(accepts("ft", { targets: { a: { command: ["a", 1], env: { PORT: 8080, DEBUG: true } } } })).toBe(true);
});

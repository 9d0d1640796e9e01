import { type FilterFunction, JSONPathEnvironment, type JSONPathQuery, jsonpath } from "json-p3";
import { MAX_JSON_DEPTH } from "../formats/json.ts";

const environment = new JSONPathEnvironment({ maxRecursionDepth: MAX_JSON_DEPTH + 2 });

// Left as they are, these match nothing on a pattern such as `\w`, and an absence check would pass.
const patternOptions = { iRegexpCheck: false, throwErrors: true };
const patternFunctions: Record<string, FilterFunction> = {
  match: new jsonpath.functions.Match(patternOptions),
  search: new jsonpath.functions.Search(patternOptions),
};
for (const [name, original] of Object.entries(patternFunctions)) {
  environment.functionRegister.set(name, {
    argTypes: original.argTypes,
    returnType: original.returnType,
    call: (text, pattern) => typeof text === "string" && original.call(text, pattern),
  });
}

const compiled = new Map<string, JSONPathQuery>();

export function compilePath(path: string): JSONPathQuery {
  const query = compiled.get(path) ?? environment.compile(path);
  compiled.set(path, query);
  return query;
}

export function isPath(path: string): boolean {
  try {
    compilePath(path);
    return true;
  } catch {
    return false;
  }
}

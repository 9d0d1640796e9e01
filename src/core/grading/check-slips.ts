import { isRecord } from "../../util/json.ts";
import type { Slip } from "../formats/handwritten.ts";
import { suggestion } from "../formats/validate.ts";
import { findNearMiss, VARIABLE } from "../formats/variables.ts";
import { findSchemaSlip } from "./schema-slips.ts";
import { FOLDER_VARIABLES, LITERALS, type Path, roleOf, withStandIns } from "./tokens.ts";

// Checks that are well formed, but do not test what their author meant. No message here quotes the check, since `lint`
// prints it to a leader who must stay blind.

/** Whether what stands here is ruled out. A wrong operand then passes on everything, where otherwise it would fail. */
export const isNegated = (path: Path) => path.includes("not") || path.includes("none");

const AS_TEXT = "If the text itself is meant, write $${ for ${.";

function variableSlip(text: string, path: Path, inPattern: boolean): Slip | undefined {
  // In a pattern, a backslash makes the dollar plain text.
  const unescaped = inPattern ? text.replaceAll("\\$", "") : text;
  for (const [, escaped, name = ""] of unescaped.matchAll(VARIABLE)) {
    const [scope = ""] = name.split(".");
    // `${port}` is also a common name in the code that a check may look for.
    if (escaped || scope === "tokens" || FOLDER_VARIABLES.includes(scope) || (scope === "port" && !isNegated(path)))
      continue;
    const problem = `a check cannot use a spec's \${${scope}${scope === name ? "" : ".…"}}, so it would stay as text`;
    const mend =
      scope === "env"
        ? "Evidence holds no variable's value. Use a ${tokens.NAME}, or write the value."
        : "Take the value from the evidence with `{ from: $.steps.… }`.";
    return [problem, `${mend} ${AS_TEXT}`];
  }
  const [, scope, dot] = /^\$\{(\w+)(\.?)/.exec(findNearMiss(unescaped)?.meant ?? "") ?? [];
  if (!scope) return undefined;
  const meant = scope === "steps" ? "`{ from: $.steps.… }`" : `\${${scope}${dot && ".NAME"}}`;
  return ["this is nearly one of ft's variables, and would stay as text", `Did you mean ${meant}? ${AS_TEXT}`];
}

const BACKSPACE: Slip = [
  "a \\b here is the backspace character, not a word boundary",
  "Put the pattern in single quotes, and inside a path write \\\\b. For a real backspace write '\\x08'.",
];

function patternSlip(pattern: string): Slip | undefined {
  // In a class, \b is a backspace anyway.
  if (pattern.includes("\b") && pattern.replace(/\[[^\]]*\]/g, "").includes("\b")) return BACKSPACE;
  if (!pattern.includes("\u2029{")) return undefined;
  return ["in double quotes \\P is a control character, not a class", "Put the pattern in single quotes."];
}

const REFERENCE = "Write it as `{ from: <JSONPath> }`, with a space after the colon and no quotes around the braces.";

function textSlip(text: string, path: Path): Slip | undefined {
  const role = roleOf(path, text);
  if (role === "path" && /(match|search)\(.*(?<!\\)(\\\\)*\\b/.test(text)) return BACKSPACE;
  if (role !== "path" && isNegated(path) && /^(\{ ?from: ?)?\$\.(tokens|steps)[.[]/.test(text))
    return ["this path would be compared as plain text", REFERENCE];
  const slip = role === "text" ? undefined : patternSlip(text);
  return slip ?? (/\{|\$[st]/.test(text) ? variableSlip(text, path, role !== "text") : undefined);
}

/** `{ form: $.x }` is a mapping to compare with, and differs from every value. */
function referenceSlip({ raw: _, ...mapping }: Record<string, unknown>, path: Path): Slip | undefined {
  const [[key = "", value] = [], second] = Object.entries(mapping);
  const isOperand = path.some((one) => LITERALS.includes(one) || one === "const");
  if (!isOperand || second || key === "from") return undefined;
  const holdsPath = typeof value === "string" && /^\$[.[]/.test(value);
  const isMeant = holdsPath && (isNegated(path) || suggestion(key, ["from"]));
  if (!isMeant && !/^from(:|\s+\$)/.test(key)) return undefined;
  return ["this looks like a reference, but its key is not `from`, so it would be compared as it is", REFERENCE];
}

function ownSlip(value: unknown, path: Path): Slip | undefined {
  if (typeof value === "string") return textSlip(value, path);
  if (typeof value === "number" && !Number.isFinite(value))
    return ["JSON has no .nan or .inf, so nothing can be compared with this", "Write a number, or remove the test."];
  if (!isRecord(value) || !path.length) return undefined;
  const inKeys = Object.keys(value).map((key) => key.includes("{") && variableSlip(key, path, false));
  return inKeys.find((slip): slip is Slip => Boolean(slip)) ?? referenceSlip(value, path);
}

const HOLDS_A_TEST: PropertyKey[] = ["not", "every", "some", "none", "count"];

/** The first slip in a check, with its path. */
export function findSlip(value: unknown, path: Path = []): { path: Path; slip: Slip } | undefined {
  const slip = ownSlip(value, path);
  if (slip) return { path, slip };
  if (!(value instanceof Object)) return undefined;
  for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const found = key === "hint" && !path.length ? undefined : findSlip(item, [...path, key]);
    if (found) return found;
  }
  const isSchema = path.at(-1) === "schema" && path.slice(0, -1).every((key) => HOLDS_A_TEST.includes(key));
  const found = isSchema && isRecord(value) && findSchemaSlip(withStandIns({ schema: value }).schema);
  return found ? { path: [...path, ...found.path], slip: found.slip } : undefined;
}

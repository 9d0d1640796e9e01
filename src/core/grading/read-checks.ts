import type * as z from "zod";
import { FileError } from "../../util/errors.ts";
import { isRecord, valueAt } from "../../util/json.ts";
import type { Slip } from "../formats/handwritten.ts";
import type { Fence } from "../formats/markdown.ts";
import { ID_PATTERN } from "../formats/spec.ts";
import { suggestion } from "../formats/validate.ts";
import { explainIssue } from "../formats/yaml.ts";
import { type Entry, entrySchema } from "./check.ts";
import { findSlip } from "./check-slips.ts";
import { readChecksYaml } from "./checks-yaml.ts";
import { SELECTION_OPERATORS, VALUE_OPERATORS } from "./operators.ts";
import { type Path, withStandIns } from "./tokens.ts";
import { slipInCheckLine, slipInScalar } from "./yaml-slips.ts";

// `lint` prints these errors to a leader who must stay blind, so they name places and never quote the file.

const NEXT_STEP = "Correct that entry; the keys are listed in ft's docs/checks.md.";
const KEYS = Object.keys(entrySchema.shape);

/** What other tools call the operators. */
const OTHER_NAMES = Object.entries({
  equals: /^(eq|is|value|expect(ed)?|to_?(be|equal))$/i,
  contains: /^(includes?|has|substring|to_?contain)$/i,
  matches: /^(match|regexp?|pattern|ends_?with|to_?match)$/i,
  gte: /^(gt|ge|min(imum)?)$/i,
  lte: /^(lt|le|max(imum)?)$/i,
  count: /^(len(gth)?|size|exists|empty)$/i,
  absentOr: /^(absent|missing|optional)$/i,
  every: /^(all|each)$/i,
  some: /^any$/i,
  not: /^(ne|not[-_]?[a-z]+)$/i,
  path: /^(json_?path|at|select)$/i,
});

function unknownKey(key: string, value: unknown, path: Path): Slip {
  const isInner = path.length > 1;
  if (isInner && Object.hasOwn(SELECTION_OPERATORS, key))
    return [`\`${key}\` cannot stand inside another test`, "Put it directly in the check."];
  if (isInner && key === "from") return ["a reference needs an operator", "Write `{ equals: { from: … } }`."];
  const other = OTHER_NAMES.find(([, names]) => names.test(key))?.[0];
  const guess = other
    ? `Did you mean "${other}"? `
    : suggestion(key, isInner ? [...Object.keys(VALUE_OPERATORS), "from", "raw"] : KEYS);
  const comma = value === null && !guess ? "Inside { }, a comma ends an unquoted text, so put that in quotes. " : "";
  return ["unknown key", guess + comma + NEXT_STEP];
}

const isUnknownKey = (issue: z.core.$ZodIssue) => explainIssue(issue).message === "unknown key";

/** Why an entry does not fit its schema. `lineAt` gives the text of the line at a path. */
function explain({ issues }: z.ZodError, entry: unknown, lineAt: (path: Path) => string): { path: Path; slip: Slip } {
  // A misspelt key also makes the right one go missing, so it is named first.
  const { path, message } = explainIssue(issues.find(isUnknownKey) ?? (issues[0] as z.core.$ZodIssue));
  const found = valueAt(entry, path);
  const key = path.at(-1);
  let slip = slipInCheckLine(lineAt(path));
  if (message === "unknown key") slip ??= unknownKey(String(key), found, path);
  else if (/^(gte|lte|count)$/.test(String(key)) && typeof found === "string" && /^-?\d+(\.\d+)?$/.test(found))
    slip = ["the quotes make this number text", "Remove the quotes."];
  else if (/^(startsWith|matches)$/.test(String(key)) && /number|bigint|boolean/.test(typeof found))
    slip = ["this must be text, and YAML reads it as another type", "Put it in quotes."];
  else if (key === "path" && /\s#/.test(lineAt(path)) && /^\s*(- )?path: \$/.test(lineAt(path)))
    slip = [`${message}; \` #\` starts a comment, so the path ends there`, "Put the path in quotes."];
  return { path, slip: slip ?? [message, NEXT_STEP] };
}

/**
 * Searching every entry would slow a verdict by several percent, so one that is valid and has none of these is taken as
 * it is. Each slip in check-slips.ts and yaml-slips.ts, and each variable, shows as at least one of them.
 */
const MAY_HOLD_A_SLIP = new RegExp(
  [
    /[^\n -~]|[#&!]|\*[^\].]|\\[abefvxuUNLP_]/, // pasted characters, comments, anchors, aliases and escapes
    /(?<!(^[ -]*path|[:,[-] ?\{ ?from): ["']?)\$(?!['"]?$)|\{\{/, // variables and references
    /[:,?-] *$|[:,] *[,}\]]|from:\S/, // values that are missing
    /\d[\d.]{15}|\d\.?[eE]|\.(inf|Inf|INF|nan|NaN|NAN)|schema/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "m",
);

/** The entries of one `yaml checks` fence. Each means what it says, or the fence is refused. */
export function readChecks(fence: Fence, file: string): (Entry & { line: number })[] {
  if (!fence.closed) throw new FileError(file, fence.line - 1, "the checks fence is not closed", "Close it.");
  const { value: list, lineOf, sourceOf } = readChecksYaml(fence, file);
  const lineAt = (path: Path) => fence.text.split("\n")[lineOf(path) - fence.line] ?? "";
  if (!Array.isArray(list)) {
    const [problem, nextStep] = slipInCheckLine(lineAt([])) ?? [
      "the checks are not a list",
      "Start each entry with `- path:` or `- id:`.",
    ];
    throw new FileError(file, fence.line, problem, nextStep);
  }
  function refuse(index: number, path: Path, [problem, nextStep]: Slip): never {
    const entry = (list as unknown[])[index];
    const id = isRecord(entry) && ID_PATTERN.test(String(entry.id)) ? entry.id : "a check";
    const place = [id, ...path.filter((key) => key === "from" || KEYS.includes(String(key)))].join(".");
    throw new FileError(file, lineOf([index, ...path]), `${place}: ${problem}`, nextStep);
  }

  return list.map((entry, index) => {
    const { text, scalars } = sourceOf(entry);
    const line = lineOf([index]);
    const isPlain = !MAY_HOLD_A_SLIP.test(text);
    const standIn = isPlain ? entry : withStandIns(entry);
    const { data, error } = entrySchema.safeParse(standIn);
    if (isPlain && data) return { ...data, line };

    // What follows an unknown key is no operand, and that key is the slip to name.
    for (const scalar of error?.issues.some(isUnknownKey) ? [] : scalars()) {
      const slip = slipInScalar(scalar);
      if (slip) refuse(index, scalar.path, slip);
    }
    const found = findSlip(entry) ?? (error && explain(error, entry, (path) => lineAt([index, ...path])));
    if (found) refuse(index, found.path, found.slip);
    return { ...(standIn === entry ? data : entry), line };
  });
}

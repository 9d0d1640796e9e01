import { type Document, isMap, isNode, isScalar, parseDocument, type Scalar, visit } from "yaml";
import type * as z from "zod";
import { FileError, messageOf } from "../../util/errors.ts";
import { exactNumber, stringifyJson } from "../../util/json.ts";
import { lineAt } from "./text.ts";

/** A piece of YAML and where it stands. */
export interface YamlSource {
  text: string;
  file: string;
  /** The line of the file on which `text` starts. */
  line?: number;
}

export const YAML_NEXT_STEP = "Mend the YAML. Quote a value that holds `: `, ` #`, a bracket or a brace.";

type Schema = "core" | "failsafe";

/** A key is always the text that was typed, and an integer keeps its digits. */
export const parseYaml = (text: string, schema: Schema = "core") =>
  parseDocument(text, { schema, stringKeys: true, intAsBigInt: true, prettyErrors: false, logLevel: "error" });

export const lineIn = (source: YamlSource, offset: number) => (source.line ?? 1) - 1 + lineAt(source.text, offset);

/** As in parsed JSON, only a large integer is a bigint. A number that cannot be held is NaN, which `validate` refuses. */
function settleNumber(_: unknown, node: Scalar): void {
  if (typeof node.value === "bigint") node.value = exactNumber(String(node.value));
  else if (typeof node.value === "number" && Number.isFinite(node.value)) {
    const inJsonSyntax = String(node.source)
      .replace(/^\+|\.(?!\d)/g, "")
      .replace(/^(-?)\./, (_, sign) => `${sign}0.`);
    node.value = exactNumber(inJsonSyntax) ?? Number.NaN;
  }
}

/** Throws if the document has an error. */
export function plainValue(document: Document, source: YamlSource): unknown {
  const [error] = [...document.errors, ...document.warnings];
  const invalid = (line: number | undefined, why: string) =>
    new FileError(source.file, line, `invalid YAML: ${why}`, YAML_NEXT_STEP);
  const why = error?.code === "NON_STRING_KEY" ? "a list or a mapping stands where a key should" : error?.message;
  if (error) throw invalid(lineIn(source, error.pos[0]), why as string);
  try {
    visit(document, { Scalar: settleNumber });
    const value = document.toJS();
    // Throws on an alias inside its own anchor, which nothing could walk.
    if (source.text.includes("&")) stringifyJson(value);
    return value;
  } catch (cause) {
    throw invalid(source.line, messageOf(cause));
  }
}

/** Under the `failsafe` schema every scalar is text. */
export const readYaml = (source: YamlSource, schema: Schema = "core"): unknown =>
  plainValue(parseYaml(source.text, schema), source);

/** The file's line for the key or member at `path`, or for the nearest parent that exists. */
export function lineOfPath(source: YamlSource, path: readonly PropertyKey[]): number {
  const document = parseYaml(source.text);
  for (let length = path.length; length > 0; length--) {
    const parent = document.getIn(path.slice(0, length - 1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === path[length - 1])?.key
      : document.getIn(path.slice(0, length), true);
    if (isNode(node) && node.range) return lineIn(source, node.range[0]);
  }
  return source.line ?? 1;
}

/** A union reports only "invalid input"; the alternative that got furthest has the real reason. */
export function explainIssue(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string } {
  if (issue.code === "unrecognized_keys") {
    return { path: [...issue.path, ...issue.keys.slice(0, 1)], message: "unknown key" };
  }
  if (issue.code !== "invalid_union") return issue;
  const [furthest] = issue.errors
    .flatMap((issues) => issues.slice(0, 1).map(explainIssue))
    .sort((a, b) => b.path.length - a.path.length);
  return furthest?.path.length ? { path: [...issue.path, ...furthest.path], message: furthest.message } : issue;
}

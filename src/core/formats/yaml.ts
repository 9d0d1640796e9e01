import { isNode, parseDocument } from "yaml";
import type * as z from "zod";
import { FileError, messageOf } from "../../util/errors.ts";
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

const parse = (text: string, schema: Schema = "core") =>
  parseDocument(text, { schema, prettyErrors: false, logLevel: "error" });

const lineIn = (source: YamlSource, offset: number) => (source.line ?? 1) - 1 + lineAt(source.text, offset);

/** Under the `failsafe` schema every scalar is text. */
export function readYaml(source: YamlSource, schema: Schema = "core"): unknown {
  const document = parse(source.text, schema);
  const [error] = [...document.errors, ...document.warnings];
  const invalid = (line: number | undefined, why: string) =>
    new FileError(source.file, line, `invalid YAML: ${why}`, YAML_NEXT_STEP);
  if (error) throw invalid(lineIn(source, error.pos[0]), error.message);
  try {
    const value = document.toJS();
    // Throws on an alias inside its own anchor, which nothing could walk.
    if (source.text.includes("&")) JSON.stringify(value);
    return value;
  } catch (cause) {
    throw invalid(source.line, messageOf(cause));
  }
}

/** The file's line for the value at `path`, or for the nearest parent that exists. */
export function lineOfPath(source: YamlSource, path: readonly PropertyKey[]): number {
  const document = parse(source.text);
  for (let length = path.length; length > 0; length--) {
    const node = document.getIn(path.slice(0, length), true);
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

/** Checks a value read from `source` at the path `at`, and points an error at its line. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, source: YamlSource, at: PropertyKey[] = []): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issue = explainIssue(result.error.issues[0] as z.core.$ZodIssue);
  const path = [...at, ...issue.path];
  const name = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  const problem = name ? `${name.replace(/^\./, "")}: ${issue.message}` : issue.message;
  throw new FileError(source.file, lineOfPath(source, path), problem, "Correct that entry, then run `ft lint`.");
}

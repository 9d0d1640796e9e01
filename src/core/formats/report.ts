import { FileError, messageOf } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { splitFences } from "./markdown.ts";
import { isAssertionFence } from "./spec.ts";
import { readText, refuseConflictMarkers } from "./text.ts";

/** What the executor says. It decides nothing. */
export interface Report {
  text: string;
  /** The executor's `pass` by ID: undefined where it made no claim. */
  claims: Map<string, boolean | undefined>;
  scenario?: string | undefined;
  /** The commit that the executor says it ran. */
  sha?: string | undefined;
  /** The handoff that the executor says it answers. */
  handoff?: string | undefined;
}

/** Reads a report and checks that its assertion fence has every declared ID. */
export function parseReport(bytes: Buffer, file: string, declaredIds: readonly string[]): Report {
  const nextStep = "Copy the `json` fence from spec.md into the report and fill it in.";
  const text = readText(bytes, file);
  refuseConflictMarkers(text, file);
  const fence = splitFences(text).fences.findLast(isAssertionFence);
  if (!fence) throw new FileError(file, undefined, "has no assertion fence", nextStep);
  let filled: { assertions?: unknown; sha?: unknown; handoff?: unknown; scenario?: unknown } | null;
  try {
    filled = JSON.parse(fence.text);
  } catch (error) {
    throw new FileError(file, fence.line, `the assertion fence is not JSON: ${messageOf(error)}`, nextStep);
  }
  const entries = Array.isArray(filled?.assertions) ? filled.assertions.filter(isRecord) : [];
  const claims = new Map(
    entries.map(({ id, pass }) => [String(id).trim().toUpperCase(), typeof pass === "boolean" ? pass : undefined]),
  );
  const missing = declaredIds.filter((id) => !claims.has(id));
  if (missing.length)
    throw new FileError(file, fence.line, `the assertion fence lacks ${missing.join(", ")}`, nextStep);
  const [sha, handoff, scenario] = [filled?.sha, filled?.handoff, filled?.scenario].map((value) =>
    typeof value === "string" ? value : undefined,
  );
  return { text, claims, sha: /^[0-9a-f]{7,64}$/.exec(sha ?? "")?.[0], handoff, scenario };
}

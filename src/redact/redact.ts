import type { Config } from "../suite/config.ts";
import { cutMarker, redactedMarker } from "../support/markers.ts";
import { parseJson } from "./json.ts";
import { namePaths } from "./paths.ts";
import { secretValues, type Variables } from "./secret-values.ts";
import { HEADER_KEY } from "./shapes.ts";
import { findSpans, type Span } from "./spans.ts";

/** Gives back the texts with their secrets removed. Throws when a project pattern has to be stopped. */
export type Redactor = (texts: string[]) => string[];

const MAX_DEPTH = 100;

function withMarkers(text: string, spans: Span[]): string {
  const pieces = spans.map(({ start, what }, at) => text.slice(spans[at - 1]?.end ?? 0, start) + redactedMarker(what));
  return pieces.join("") + text.slice(spans.at(-1)?.end ?? 0);
}

/** `paths` gives folders a stable name: `{"${workspace}": "/tmp/…"}`. */
export function createRedactor(
  config: Pick<Config, "redact">,
  sources: Variables[],
  paths: Record<string, string> = {},
): Redactor {
  const values = secretValues(sources);
  const named = namePaths(paths);
  return (texts) => findSpans(texts, config, values).map((spans, at) => named(withMarkers(texts[at] as string, spans)));
}

function rewrite(value: unknown, change: (text: string) => string, depth = 0, key = ""): unknown {
  if (typeof value === "string" || typeof value === "number") {
    const header = HEADER_KEY.test(key) ? `${key}: ` : "";
    const changed = change(header + value);
    return changed === header + value ? value : changed.slice(changed.startsWith(header) ? header.length : 0);
  }
  if (value === null || typeof value !== "object") return value;
  if (depth >= MAX_DEPTH) return cutMarker(`${MAX_DEPTH} levels`);
  if (Array.isArray(value)) return value.map((item) => rewrite(item, change, depth + 1, key));
  const entries = new Map<string, unknown>();
  for (const [name, item] of Object.entries(value)) {
    // Two keys that differed only in their secrets must both survive.
    const changed = change(name);
    entries.set(entries.has(changed) ? `${changed} ${entries.size}` : changed, rewrite(item, change, depth + 1, name));
  }
  return Object.fromEntries(entries);
}

/** A copy of plain data with every string, number and key redacted, so that it is still valid as JSON. */
export function redactValue<T>(value: T, redact: Redactor): T {
  const seen = new Set<string>();
  rewrite(value, (text) => {
    seen.add(text);
    return text;
  });
  const texts = [...seen];
  const redacted = new Map(redact(texts).map((text, at) => [texts[at], text]));
  return rewrite(value, (text) => redacted.get(text) as string) as T;
}

/** A JSON file stays valid, and keeps its bytes when it holds nothing to remove. */
export function redactFile(name: string, text: string, redact: Redactor): string {
  const [asText] = redact([text]) as [string];
  const value = name.endsWith(".json") ? parseJson(text) : undefined;
  if (value === undefined) return asText;
  const redacted = JSON.stringify(redactValue(value, redact), null, 2);
  return asText === text && redacted === JSON.stringify(value, null, 2) ? text : `${redacted}\n`;
}

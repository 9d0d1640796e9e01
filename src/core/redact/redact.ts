import { homedir } from "node:os";
import { invalid } from "../../util/errors.ts";
import { stringifyJson, tryParseJson } from "../../util/json.ts";
import { listed } from "../../util/text.ts";
import type { Config } from "../formats/config.ts";
import { cutMarker, hasGap, redactedMarker } from "../formats/markers.ts";
import { secretValues, type Variables } from "./secret-values.ts";
import { HEADER_KEY } from "./shapes.ts";
import { findSpans, type Span } from "./spans.ts";

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * Makes the function that writes each folder's path as its name, and the user's home as `~`. The longest path wins,
 * and only a whole path matches: with a home of /root, neither /rootfs nor /srv/root changes.
 */
export function namePaths(paths: Record<string, string>): (text: string) => string {
  const names = new Map<string, string>();
  for (const [name, path] of Object.entries({ ...paths, "~": homedir() })) {
    if (path.length > 1 && !names.has(path)) names.set(path, name);
  }
  if (names.size === 0) return (text) => text;
  const choices = [...names.keys()].sort((a, b) => b.length - a.length).map(escaped);
  // An escape or a colour code before the path ends in a letter, yet is no part of a longer path.
  const start = String.raw`(?<![\w.~}-](?<!\\[nrt]|\[[\d;]{0,20}[A-Za-z]))`;
  const pattern = new RegExp(`${start}(?:${choices.join("|")})(?![\\w-]|\\.\\w)`, "g");
  return (text) => text.replace(pattern, (path) => names.get(path) as string);
}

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

const REDACTED = /\[ft:redacted [^\]]*\]/;

function rewrite(value: unknown, change: (text: string) => string, depth = 0, key = ""): unknown {
  if (typeof value === "string" || typeof value === "number" || typeof value === "bigint") {
    const header = HEADER_KEY.test(key) ? `${key}: ` : "";
    const changed = change(header + value);
    if (changed === header + value) return value;
    const text = changed.slice(changed.startsWith(header) ? header.length : 0);
    // Digits beside a marker would pass for a string. A marker alone stands for a value of any type.
    return typeof value === "string" ? text : (REDACTED.exec(text)?.[0] ?? redactedMarker("number"));
  }
  if (value === null || typeof value !== "object") return value;
  if (depth >= MAX_DEPTH) return cutMarker(`${MAX_DEPTH} levels`);
  if (Array.isArray(value)) return value.map((item) => rewrite(item, change, depth + 1, key));
  const entries = new Map<string, unknown>();
  for (const [name, item] of Object.entries(value)) {
    // Two keys that differed only in their secrets, or in how they spell a folder, must both survive.
    let changed = change(name);
    if (!hasGap(changed) && changed !== name && Object.hasOwn(value, changed)) changed += redactedMarker("path");
    while (entries.has(changed)) changed += ` ${entries.size}`;
    entries.set(changed, rewrite(item, change, depth + 1, name));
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
  const value = name.endsWith(".json") ? tryParseJson(text) : undefined;
  if (value === undefined) return asText;
  const redacted = stringifyJson(redactValue(value, redact), 2);
  // A value that a repeated key hides is in the bytes only.
  const isClean = asText === text && redacted === stringifyJson(value, 2) && !redacted.includes("[ft:cut duplicate");
  return isClean ? text : `${redacted}\n`;
}

export interface SecretPlace {
  line: number;
  column: number;
  /** A variable's name or a kind of key, never the secret. */
  what: string;
}

const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** The secrets in a text and, if it is JSON, in what its escaped strings stand for. */
function spansIn(text: string, config: Pick<Config, "redact">, sources: Variables[]): Span[] {
  const isJson = text.includes("\\") && tryParseJson(text) !== undefined;
  const strings = isJson ? [...text.matchAll(JSON_STRING)].filter(([written]) => written.includes("\\")) : [];
  const texts = [text, ...strings.map(([written]) => JSON.parse(written) as string)];
  const [spans = [], ...decoded] = findSpans(texts, config, secretValues(sources));
  const hidden = strings.flatMap(({ 0: written, index: start }, at) => {
    const [first] = decoded[at] ?? [];
    const end = start + written.length;
    return first && !spans.some((span) => span.start < end && span.end > start) ? [{ ...first, start, end }] : [];
  });
  return [...spans, ...hidden].sort((a, b) => a.start - b.start);
}

/** Where a text holds secrets, counting from 1. `sources` are the variables whose secret values to look for. */
export function findSecrets(text: string, config: Pick<Config, "redact">, sources: Variables[]): SecretPlace[] {
  let line = 1;
  let lineStart = 0;
  let lineEnd = text.indexOf("\n");
  return spansIn(text, config, sources).map(({ start, what }) => {
    for (; lineEnd >= 0 && lineEnd < start; lineEnd = text.indexOf("\n", lineStart)) {
      line++;
      lineStart = lineEnd + 1;
    }
    return { line, column: start - lineStart + 1, what };
  });
}

/** For files that a person wrote, and can mend: says where each secret is, and never what it is. */
export function refuseSecrets(
  files: [name: string, text: string][],
  config: Pick<Config, "redact">,
  sources: Variables[],
  nextStep: string,
): void {
  const places = files.flatMap(([name, text]) =>
    findSecrets(text, config, sources).map(({ line, column, what }) => `${name}:${line}:${column} (${what})`),
  );
  if (places.length)
    throw invalid(`a push cannot be taken back, and these look like secrets: ${listed(places)}`, nextStep);
}

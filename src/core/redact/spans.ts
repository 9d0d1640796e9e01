import { withDeadline } from "../../util/deadline.ts";
import { invalid } from "../../util/errors.ts";
import type { Config } from "../formats/config.ts";
import { compilePattern } from "../formats/values.ts";
import { isHarmless, isPlaceholder, type SecretValue } from "./secret-values.ts";
import { SHAPES } from "./shapes.ts";
import { ESCAPED_LETTER } from "./spellings.ts";

/** Where a secret stands in a text. */
export interface Span {
  start: number;
  end: number;
  what: string;
}

const PATTERN_DEADLINE_MS = 5000;
const SHORTEST_TELLING_PART = 4;
const MAY_BE_ESCAPED = /[\\%&+\r]|''|""/;
/** ft's own words. The digits in a marker for a number are the system's, and are searched like any text. */
const MARKER = /\[ft:(cut(?! number)|redacted) [^\]]{0,200}\]/g;

function matchSpans(text: string, pattern: RegExp, what: string, exempt: (secret: string) => boolean): Span[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const [start, end] = match.indices?.groups?.secret ?? [match.index, match.index + match[0].length];
    return end > start && !exempt(text.slice(start, end)) ? [{ start, end, what }] : [];
  });
}

function plainSpans(text: string, name: string, secret: string, cuts: number[]): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
    spans.push({ start, end: start + secret.length, what: name });
  }
  for (const end of cuts) {
    let length = Math.min(secret.length, end);
    while (length >= SHORTEST_TELLING_PART && !text.startsWith(secret.slice(0, length), end - length)) length--;
    if (length >= SHORTEST_TELLING_PART) spans.push({ start: end - length, end, what: name });
  }
  return spans;
}

function escapedSpans(text: string, values: SecretValue[]): Span[] {
  if (!MAY_BE_ESCAPED.test(text)) return [];
  const escapesLetters = ESCAPED_LETTER.test(text);
  return values.flatMap(({ name, escaped }) => {
    const spans: Span[] = [];
    for (const { pattern, anchor } of escaped) {
      // The patterns are slow to compile, and `matchAll` would copy one for each text.
      if (!escapesLetters && !text.includes(anchor)) continue;
      for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
        spans.push({ start: match.index, end: pattern.lastIndex, what: name });
      }
    }
    // The parts of one long secret touch, and get one marker.
    return escaped.length > 1 ? joined(spans, 1) : spans;
  });
}

/** One deadline covers all the texts, since setting one up costs more than most matches. */
function projectSpans(texts: string[], pattern: string, index: number): Span[][] {
  const compiled = compilePattern(pattern, "dg");
  const search = () => texts.map((text) => matchSpans(text, compiled, `pattern ${index + 1}`, isHarmless));
  try {
    return withDeadline(search, PATTERN_DEADLINE_MS);
  } catch {
    throw invalid(
      `redact pattern ${index + 1} in ft.yaml was stopped after ${PATTERN_DEADLINE_MS / 1000}s`,
      "Rewrite it without nested repeats, such as (a+)+.",
    );
  }
}

/** In order, with overlaps joined so that no part of either secret is left. */
function joined(spans: Span[], reach = 0): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end + reach) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}

/** The secrets in each text. Redaction and the scan share this, so that what ft has redacted passes the scan. */
export function findSpans(texts: string[], config: Pick<Config, "redact">, values: SecretValue[]): Span[][] {
  const byPattern = config.redact.map((pattern, index) => projectSpans(texts, pattern, index));
  return texts.map((text, index) => {
    const markers = [...text.matchAll(MARKER)];
    const cuts = markers.filter((marker) => marker[1] === "cut").map((marker) => marker.index);
    const inMarker = ({ start, end }: Span) =>
      markers.some((marker) => start >= marker.index && end <= marker.index + marker[0].length);
    return joined([
      ...values.flatMap(({ name, texts }) => texts.flatMap((secret) => plainSpans(text, name, secret, cuts))),
      ...escapedSpans(text, values),
      ...SHAPES.flatMap(({ pattern, what }) => matchSpans(text, pattern, what, isPlaceholder)),
      ...byPattern.flatMap((spans) => spans[index] ?? []).filter((span) => !inMarker(span)),
    ]);
  });
}

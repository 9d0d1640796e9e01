import { withDeadline } from "../../util/deadline.ts";
import { invalid } from "../../util/errors.ts";
import type { Config } from "../formats/config.ts";
import { compilePattern } from "../formats/values.ts";
import { isHarmless, isPlaceholder, type SecretValue } from "./secret-values.ts";
import { SHAPES } from "./shapes.ts";

/** Where a secret stands in a text. */
export interface Span {
  start: number;
  end: number;
  what: string;
}

const PATTERN_DEADLINE_MS = 5000;
const SHORTEST_TELLING_PART = 4;
const MARKER = /\[ft:(cut|redacted) [^\]]{0,200}\]/g;

function matchSpans(text: string, pattern: RegExp, what: string, exempt: (secret: string) => boolean): Span[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const [start, end] = match.indices?.groups?.secret ?? [match.index, match.index + match[0].length];
    return end > start && !exempt(text.slice(start, end)) ? [{ start, end, what }] : [];
  });
}

function valueSpans(text: string, { name, text: secret }: SecretValue, cuts: number[]): Span[] {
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
function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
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
      ...values.flatMap((value) => valueSpans(text, value, cuts)),
      ...SHAPES.flatMap(({ pattern, what }) => matchSpans(text, pattern, what, isPlaceholder)),
      ...byPattern.flatMap((spans) => spans[index] ?? []).filter((span) => !inMarker(span)),
    ]);
  });
}

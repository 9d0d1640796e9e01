// Tests of a text that may have gaps. Each says true or false only if the whole text would say the same.
import { hasGap } from "../formats/markers.ts";
import { GAP, isLost, namesMarker, piecesOf, UNDECODED } from "./loss.ts";
import type { Truth } from "./truth.ts";

const RESPELT = "it differs only in how Unicode composes a character";
const NON_ASCII = /[\u0080-\uffff]/;

export const isUndecoded = (text: string) => text.includes("\ufffd");

/** After an exact comparison has failed: whether it might hold for a reader, to whom `é` and `e` + `´` are alike. */
function whyAlike(text: string, sought: string, holds: (text: string, sought: string) => boolean): Truth {
  if (!NON_ASCII.test(sought) || !NON_ASCII.test(text)) return false;
  if (holds(text.normalize(), sought.normalize()) || holds(text.normalize("NFD"), sought.normalize("NFD")))
    return RESPELT;
  // Bytes that were not UTF-8 may be any character in another encoding, but are never ASCII.
  const blurred = (one: string) => one.normalize().replace(/[\u0080-\uffff]+/g, "\ufffd");
  return isUndecoded(text) && !isUndecoded(sought) && holds(blurred(text), blurred(sought)) && UNDECODED;
}

/** How a text with a gap surely starts. The last letter is left out, since an accent may follow it. */
const sureStart = (text: string) => (piecesOf(text)[0] as string).split(NON_ASCII, 1).join("").slice(0, -1);

const isSame = (a: string, b: string) => a === b;

export function sameText(a: string, b: string): Truth {
  if (!hasGap(a) && !hasGap(b)) {
    return a === b ? !isUndecoded(a) || UNDECODED : whyAlike(a, b, isSame) || whyAlike(b, a, isSame);
  }
  if (isLost(a) || isLost(b)) return GAP;
  const mayContinue = (start: string, other: string) => hasGap(start) && other.startsWith(sureStart(start));
  return (mayContinue(a, b) || mayContinue(b, a)) && GAP;
}

/** Whether `a` sorts before `b`, by code points. */
export function textBefore(a: string, b: string): Truth {
  if (hasGap(a) || hasGap(b)) return GAP;
  if (isUndecoded(a) || isUndecoded(b)) return UNDECODED;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) < (b.codePointAt(at) ?? -1);
}

/** In code points. Of a text with gaps, the least that it can be. */
export function textLength(text: string): number {
  const known = hasGap(text) ? piecesOf(text).join("") : text;
  return known.length - (known.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}

const includes = (text: string, part: string) => text.includes(part);
const begins = (text: string, prefix: string) => text.startsWith(prefix);

export function containsText(text: string, part: string): Truth {
  if (!hasGap(text)) return text.includes(part) || whyAlike(text, part, includes);
  return (namesMarker(part) ? [text] : piecesOf(text)).some((piece) => piece.includes(part)) || GAP;
}

export function startsWithText(text: string, prefix: string): Truth {
  if (!hasGap(text)) return text.startsWith(prefix) || whyAlike(text, prefix, begins);
  return (namesMarker(prefix) ? text : (piecesOf(text)[0] as string)).startsWith(prefix) || GAP;
}

/** Whether some piece holds a match that nothing in the gaps around it could undo. */
function matchesBesideGaps({ source, flags }: RegExp, pieces: string[]): boolean {
  const syntax = source.replace(/\\[^bB1-9k]|\[(?:\\.|[^\]\\])*\]/gs, "_");
  const [looksLeft, looksRight] = [/\^|\\[bB]/.test(syntax), /\$|\\[bB]/.test(syntax)];
  const [ahead, behind] = [syntax.includes("(?="), syntax.includes("(?<=")];
  // These can pass just because a piece ends where it does: `^(?!.*error)`, `(?=.*done$)`.
  if (/\(\?<?!/.test(syntax) || (ahead && looksRight) || (behind && looksLeft)) return false;
  if ((ahead || behind) && /\\[1-9k]/.test(syntax)) return false;
  return pieces.some((piece, index) => {
    // A match that looks at its neighbours must have a real character between itself and a gap.
    const inside = new RegExp(looksRight && index < pieces.length - 1 ? `(?:${source})(?=[^])` : source, `${flags}g`);
    if (looksLeft && index > 0) inside.lastIndex = (piece.codePointAt(0) ?? 0) > 0xffff ? 2 : 1;
    return inside.test(piece);
  });
}

export type Matcher = (text: string) => Truth;

export function matcherFor(pattern: RegExp): Matcher {
  const { source, flags } = pattern;
  const mayNameAccents = NON_ASCII.test(source) || /\\[pux]/i.test(source);
  let composed: RegExp | undefined;
  return (text) => {
    if (hasGap(text)) {
      if (namesMarker(source)) return pattern.test(text) || GAP;
      return (!isLost(text) && matchesBesideGaps(pattern, piecesOf(text))) || GAP;
    }
    if (pattern.test(text)) return true;
    if (!mayNameAccents || !NON_ASCII.test(text)) return false;
    composed ??= new RegExp(
      source.replace(/\p{L}\p{M}+/gu, (letter) => letter.normalize()),
      flags,
    );
    return composed.test(text.normalize()) ? RESPELT : isUndecoded(text) && UNDECODED;
  };
}

const MOST_MATCHERS = 500;

/** Compiles each pattern once, however many members it is tried on. */
export function cachedMatchers(compile: (pattern: string) => RegExp): (pattern: string) => Matcher {
  const matchers = new Map<string, Matcher>();
  return (pattern) => {
    if (matchers.size > MOST_MATCHERS) matchers.clear();
    const matcher = matchers.get(pattern) ?? matcherFor(compile(pattern));
    matchers.set(pattern, matcher);
    return matcher;
  };
}

/** An upper bound on backtracking: each quantifier tries every length, from every start, in every alternative. */
export function isSurelyQuick(pattern: string, length: number): boolean {
  if (/\)[*+{]/.test(pattern)) return false;
  const count = (marks: RegExp) => pattern.match(marks)?.length ?? 0;
  return (length + 1) ** (1 + count(/[*+{]/g)) * 2 ** count(/[|?]/g) < 1e7;
}

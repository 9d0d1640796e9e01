import { distance } from "fastest-levenshtein";
import { invalid } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";
import { isSlug } from "../formats/layout.ts";

export const meansAll = (words: readonly string[]) => words.length === 0 || words.includes("all");

const numberOf = (slug: string) => /^\d+/.exec(slug)?.[0].replace(/^0+(?=.)/, "");

function suggest(word: string, slugs: string[]): string {
  const lower = word.toLowerCase().replace(/\/$/, "").split("/").at(-1) as string;
  const score = (slug: string) => (lower.length > 2 && slug.includes(lower) ? 0 : distance(lower, slug.toLowerCase()));
  const [best] = slugs.map((slug) => ({ slug, score: score(slug) })).sort((a, b) => a.score - b.score);
  if (!best) return "Add one with `ft new <name>`.";
  const sameNumber = numberOf(lower) && slugs.find((slug) => numberOf(slug) === numberOf(lower));
  const guess = best.score <= Math.max(2, lower.length / 3) ? best.slug : sameNumber;
  return guess ? `Did you mean ${guess}?` : `Choose from: ${listed(slugs)}.`;
}

function findSlug(word: string, known: Set<string>): string {
  if (known.has(word)) return word;
  const slugs = [...known];
  const numbered = /^\d+$/.test(word) ? slugs.filter((slug) => numberOf(slug) === numberOf(word)) : [];
  if (numbered.length === 1) return numbered[0] as string;
  if (numbered.length) throw invalid(`${word} is the number of ${listed(numbered)}`, "Give the whole name.");
  const problem = isSlug(word) ? "is not a scenario of this suite" : "is not a scenario name (no paths or flags)";
  throw invalid(`${JSON.stringify(word)} ${problem}`, suggest(word, slugs));
}

/** The slugs that the words name, by name or number, in the suite's order. */
export function chooseSlugs(words: readonly string[], slugs: Iterable<string>): string[] {
  const known = new Set(slugs);
  const chosen = new Set(words.filter((word) => word !== "all").map((word) => findSlug(word, known)));
  return [...known].filter((slug) => meansAll(words) || chosen.has(slug));
}

import { isSlug } from "../../core/formats/layout.ts";
import { tagsIn } from "../../core/formats/spec.ts";
import { parseState } from "../../core/formats/state.ts";
import { readText } from "../../core/formats/text.ts";
import { suggestion } from "../../core/formats/validate.ts";
import { chooseSlugs } from "../../core/rules/choose-slugs.ts";
import { passedLastTime } from "../../suite/last-run.ts";
import { listSuiteFolder, readStateFile, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { invalid } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";

/** Rows first, then the folders that have no row yet. */
export function findScenarios(suite: Suite) {
  const state = parseState(readStateFile(suite), suite.layout.state);
  const hasSpec = (slug: string) => isSlug(slug) && Boolean(readSuiteFile(suite, suite.layout.spec(slug)));
  const folders = listSuiteFolder(suite, suite.layout.scenarios, "folders").sort();
  const unlisted = folders.filter((name) => !state.rows.has(name));
  return { state, unlisted: unlisted.filter(hasSpec), slugs: [...state.rows.keys(), ...unlisted], hasSpec };
}

export interface Selection {
  words: string[];
  /** Only the scenarios that have one of these tags. */
  tag?: string[] | undefined;
  /** Only those that have not run on this machine, or were not OK last time. */
  failed?: boolean | undefined;
}

function withTags(suite: Suite, slugs: string[], wanted: string[]): string[] {
  const tagsOf = (slug: string) => {
    const bytes = isSlug(slug) ? readSuiteFile(suite, suite.layout.spec(slug)) : undefined;
    return bytes ? tagsIn(readText(bytes, suite.layout.spec(slug))) : [];
  };
  const tags = new Map(slugs.map((slug) => [slug, tagsOf(slug)]));
  const known = [...new Set([...tags.values()].flat())];
  // A misspelt tag would leave its scenarios out of a green run.
  const unknown = wanted.find((tag) => !known.includes(tag));
  if (unknown === undefined) return slugs.filter((slug) => tags.get(slug)?.some((tag) => wanted.includes(tag)));
  const help = known.length ? `The tags are ${listed(known)}.` : "Put `tags: [NAME]` in a spec's front matter.";
  throw invalid(`none of these scenarios has the tag ${JSON.stringify(unknown)}`, suggestion(unknown, known) + help);
}

/** The slugs that `ft run` takes. */
export function selectScenarios(suite: Suite, { words, tag, failed }: Selection): string[] {
  const named = chooseSlugs(words, findScenarios(suite).slugs);
  const tagged = tag?.length ? withTags(suite, named, tag) : named;
  if (!failed) return tagged;
  const earlier = passedLastTime(suite);
  const failing = tagged.filter((slug) => !earlier.includes(slug));
  // Running nothing would look like a success.
  if (!failing.length) suite.context.notice("None of these failed last time, so all of them are run.");
  return failing.length ? failing : tagged;
}

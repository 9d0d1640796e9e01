import { editState } from "../../../core/formats/edit-state.ts";
import { isSlug } from "../../../core/formats/layout.ts";
import { parseState, type State } from "../../../core/formats/state.ts";
import { listSuiteFolder, readStateFile } from "../../../suite/locate.ts";
import { invalid } from "../../../util/errors.ts";
import type { Draft } from "./draft.ts";

export function draftState(draft: Draft): State {
  const file = draft.suite.layout.state;
  return parseState(draft.read(file) ?? readStateFile(draft.suite), file);
}

export function addRows(draft: Draft, slugs: string[]): void {
  const state = draftState(draft);
  const added = slugs.filter((slug) => !state.rows.has(slug));
  if (!added.length) return;
  draft.set(state.file, editState(state, { added }));
  if (state.holder === "executor") {
    draft.notes.push(`The executor holds the turn, and will push ${state.file}: pull before you commit the new row.`);
  }
}

/** The rows, then the folders that have none. */
export function knownSlugs(draft: Draft): string[] {
  const folders = listSuiteFolder(draft.suite, draft.suite.layout.scenarios, "folders").filter(isSlug).sort();
  return [...new Set([...draftState(draft).rows.keys(), ...folders])];
}

const NUMBER = /^\d+(?=-)/;

export const withoutNumber = (slug: string) => slug.replace(/^\d+-/, "");

/** `Refund flow` after `07-x` is `08-refund-flow`. A name that starts with a number keeps it. */
export function numberedSlug(name: string, known: string[]): string {
  const words = name
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);
  const stem = words?.join("-") ?? "";
  const numbers = known.flatMap((slug) => NUMBER.exec(slug) ?? []);
  const next = numbers.reduce((highest, number) => Math.max(highest, Number(number)), 0) + 1;
  const slug = /^\d+-/.test(name)
    ? stem
    : `${String(next).padStart(Math.max(2, numbers[0]?.length ?? 0), "0")}-${stem}`;
  if (!stem || !isSlug(slug) || /[/\\]/.test(name)) {
    throw invalid(`${JSON.stringify(name)} makes no scenario name`, "Give a few words, as in `ft new refund flow`.");
  }
  const rival = known.find((other) => Number(NUMBER.exec(other)) === Number(NUMBER.exec(slug)) && NUMBER.test(other));
  if (rival) throw invalid(`${rival} has that number`, "Leave the number out, and ft takes the next one.");
  return slug;
}

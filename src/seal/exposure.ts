import { readdirSync } from "node:fs";
import { join } from "node:path";
import { clearCriteriaIn } from "../git/clear-text.ts";
import { listed } from "../support/words.ts";
import { type Desk, idsOf } from "./desk.ts";
import type { SealPlan } from "./plan-seal.ts";

const EDITORS_COPY = /^[.#]?expected\.md(?!\.age$)./i;

/** Where the clear text of what was just sealed can still be read. */
export async function findExposure(desk: Desk, plans: SealPlan[]): Promise<string[]> {
  const { root, layout } = desk.suite;
  const copies = plans.flatMap(({ slug }) =>
    readdirSync(join(root, layout.scenario(slug)))
      .filter((name) => EDITORS_COPY.test(name))
      .map((name) => `${layout.scenario(slug)}/${name} may be a clear copy of the criteria. Remove it.`),
  );
  const cleared = plans.filter(({ clear }) => clear);
  if (!desk.repository || !cleared.length) return copies;

  const foundIn = async (refs: "--all" | "--remotes") => {
    const known = await clearCriteriaIn(root, refs);
    return cleared
      .filter(({ slug, clear }) =>
        [layout.criteria(slug), ...idsOf(desk, clear as Buffer)].some((key) => known.has(key)),
      )
      .map(({ slug }) => slug);
  };
  const [anywhere, pushed] = await Promise.all([foundIn("--all"), foundIn("--remotes")]);
  const local = anywhere.filter((slug) => !pushed.includes(slug));
  return [
    pushed.length &&
      `The clear criteria of ${listed(pushed)} are already in pushed history, where an executor can read them. Only what you change from now on is secret.`,
    local.length &&
      `The clear criteria of ${listed(local)} are already in history, though not pushed. Amend those commits before you push.`,
    ...copies,
  ].filter((warning) => typeof warning === "string");
}

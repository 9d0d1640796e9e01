import { readdirSync } from "node:fs";
import { join } from "node:path";
import { meansAll } from "../../core/rules/choose-slugs.ts";
import { clearCriteriaIn, unstage } from "../../git/clear-text.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { FileError, invalid, refused } from "../../util/errors.ts";
import { writeAtomically } from "../../util/files.ts";
import { listed } from "../../util/text.ts";
import { removeDraft } from "./drafts.ts";
import { chooseLeaders, type Leaders } from "./leaders.ts";
import { planSeal, type SealPlan } from "./plan-seal.ts";
import { applyPlans, idsOf, readSealState, type SealState, whyFrozen } from "./sealing.ts";

const EDITORS_COPY = /^[.#]?expected\.md(?!\.age$)./i;

/** Where the clear text of what was just sealed can still be read. */
export async function findExposure(sealState: SealState, plans: SealPlan[]): Promise<string[]> {
  const { root, layout } = sealState.suite;
  const copies = plans.flatMap(({ slug }) =>
    readdirSync(join(root, layout.scenario(slug)))
      .filter((name) => EDITORS_COPY.test(name))
      .map((name) => `${layout.scenario(slug)}/${name} may be a clear copy of the criteria. Remove it.`),
  );
  const cleared = plans.filter(({ clear }) => clear);
  if (!sealState.repository || !cleared.length) return copies;

  const foundIn = async (refs: "--all" | "--remotes") => {
    const known = await clearCriteriaIn(sealState.suite, refs);
    return cleared
      .filter(({ slug, clear }) =>
        [layout.criteria(slug), ...idsOf(sealState, clear as Buffer)].some((key) => known.has(key)),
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

export interface Sealing {
  scenarios: { slug: string; action: SealPlan["action"] | "refused"; reason?: string }[];
  recipients: string[];
  /** The paths to commit. */
  changed: string[];
  warnings: string[];
}

/** A sealed row's verdict is sealed to the keys of the day, so they stay as they are while it runs. */
function refuseNewKeysMidRun({ suite, out, awaiting }: SealState, { added }: Leaders): void {
  const running = [...out, ...awaiting].filter((slug) => readSuiteFile(suite, suite.layout.sealedCriteria(slug)));
  if (!added.length || !running.length) return;
  throw refused(`no key can be added in the middle of a run: ${listed(running)}`, "Finish it first; see `ft next`.");
}

function describeOldKeys({ seals }: SealState, { digest }: Leaders, plans: SealPlan[]): string[] {
  const behind = Object.entries(seals.scenarios)
    .filter(([slug, { to }]) => to && to !== digest && !plans.some((plan) => plan.slug === slug))
    .map(([slug]) => slug);
  return behind.length ? [`Still sealed to the earlier keys: ${listed(behind)}. Run \`ft seal all\`.`] : [];
}

/** `ft seal`. All is read and encrypted before anything is written, so an invalid file changes nothing. */
export async function sealSuite(suite: Suite, words: string[], recipients: string[]): Promise<Sealing> {
  const { layout } = suite;
  const sealState = await readSealState(suite, words);
  if (!sealState.slugs.length) throw invalid(`${suite.name} has no scenarios`, "Add one with `ft new <name>`.");
  const leaders = await chooseLeaders(suite, recipients);
  refuseNewKeysMidRun(sealState, leaders);

  const scenarios: Sealing["scenarios"] = [];
  const plans: SealPlan[] = [];
  for (const slug of sealState.slugs) {
    const plan = await planSeal(sealState, slug, leaders);
    if (!plan && meansAll(words)) continue;
    if (!plan) throw new FileError(layout.criteria(slug), undefined, "not found", "Write the criteria first.");
    const reason = plan.files.size ? whyFrozen(sealState, slug) : undefined;
    scenarios.push(reason ? { slug, action: "refused", reason } : { slug, action: plan.action });
    if (!reason) plans.push(plan);
  }

  const changing = plans.filter(({ files }) => files.size);
  const addsKeys = leaders.added.length > 0 && changing.length > 0;
  // First, since from here on a commit must not be able to take the clear text in.
  const clearPaths = changing.flatMap(({ slug, files }) =>
    [layout.criteria(slug), layout.verdict(slug)].filter((path) => path === layout.criteria(slug) || files.has(path)),
  );
  if (sealState.repository) await unstage(suite, clearPaths);
  if (addsKeys) writeAtomically(join(suite.root, layout.recipients), leaders.file);
  applyPlans(sealState, changing);
  for (const { slug } of plans) removeDraft(sealState, slug);

  const written = changing.flatMap(({ files }) => [...files.keys()]);
  return {
    scenarios,
    recipients: leaders.keys,
    changed: written.length ? [...(addsKeys ? [layout.recipients] : []), layout.seals, ...written] : [],
    warnings: [...(await findExposure(sealState, plans)), ...describeOldKeys(sealState, leaders, plans)],
  };
}

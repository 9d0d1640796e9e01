import { join } from "node:path";
import { unstage } from "../git/clear-text.ts";
import { meansAll } from "../suite/choose-slugs.ts";
import { readSuiteFile, type Suite } from "../suite/locate.ts";
import { FileError, invalid, refused } from "../support/errors.ts";
import { writeAtomically } from "../support/files.ts";
import { listed } from "../support/words.ts";
import { carryOut, type Desk, openDesk, whyFrozen } from "./desk.ts";
import { removeDraft } from "./drafts.ts";
import { findExposure } from "./exposure.ts";
import { chooseLeaders, type Leaders } from "./leaders.ts";
import { planSeal, type SealPlan } from "./plan-seal.ts";

export interface Sealing {
  scenarios: { slug: string; action: SealPlan["action"] | "refused"; reason?: string }[];
  recipients: string[];
  /** The paths to commit. */
  changed: string[];
  warnings: string[];
}

/** A sealed row's verdict is sealed to the keys of the day, so they stay as they are while it runs. */
function refuseNewKeysMidRun({ suite, out, awaiting }: Desk, { added }: Leaders): void {
  const running = [...out, ...awaiting].filter((slug) => readSuiteFile(suite, suite.layout.sealedCriteria(slug)));
  if (!added.length || !running.length) return;
  throw refused(`no key can be added in the middle of a run: ${listed(running)}`, "Finish it first; see `ft next`.");
}

function describeOldKeys({ seals }: Desk, { digest }: Leaders, plans: SealPlan[]): string[] {
  const behind = Object.entries(seals.scenarios)
    .filter(([slug, { to }]) => to && to !== digest && !plans.some((plan) => plan.slug === slug))
    .map(([slug]) => slug);
  return behind.length ? [`Still sealed to the earlier keys: ${listed(behind)}. Run \`ft seal all\`.`] : [];
}

/** `ft seal`. All is read and encrypted before anything is written, so an invalid file changes nothing. */
export async function sealSuite(suite: Suite, words: string[], recipients: string[]): Promise<Sealing> {
  const { layout } = suite;
  const desk = await openDesk(suite, words);
  if (!desk.slugs.length) throw invalid(`${suite.name} has no scenarios`, "Add one with `ft new <name>`.");
  const leaders = await chooseLeaders(suite, recipients);
  refuseNewKeysMidRun(desk, leaders);

  const scenarios: Sealing["scenarios"] = [];
  const plans: SealPlan[] = [];
  for (const slug of desk.slugs) {
    const plan = await planSeal(desk, slug, leaders);
    if (!plan && meansAll(words)) continue;
    if (!plan) throw new FileError(layout.criteria(slug), undefined, "not found", "Write the criteria first.");
    const reason = plan.files.size ? whyFrozen(desk, slug) : undefined;
    scenarios.push(reason ? { slug, action: "refused", reason } : { slug, action: plan.action });
    if (!reason) plans.push(plan);
  }

  const changing = plans.filter(({ files }) => files.size);
  const addsKeys = leaders.added.length > 0 && changing.length > 0;
  // First, since from here on a commit must not be able to take the clear text in.
  const clearPaths = changing.flatMap(({ slug, files }) =>
    [layout.criteria(slug), layout.verdict(slug)].filter((path) => path === layout.criteria(slug) || files.has(path)),
  );
  if (desk.repository) await unstage(suite.root, clearPaths);
  if (addsKeys) writeAtomically(join(suite.root, layout.recipients), leaders.file);
  carryOut(desk, changing);
  for (const { slug } of plans) removeDraft(desk, slug);

  const written = changing.flatMap(({ files }) => [...files.keys()]);
  return {
    scenarios,
    recipients: leaders.keys,
    changed: written.length ? [...(addsKeys ? [layout.recipients] : []), layout.seals, ...written] : [],
    warnings: [...(await findExposure(desk, plans)), ...describeOldKeys(desk, leaders, plans)],
  };
}

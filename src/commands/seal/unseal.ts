import { sameText } from "../../core/formats/blob.ts";
import { meansAll } from "../../core/rules/choose-slugs.ts";
import { decrypt } from "../../suite/keys.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { invalid, refused } from "../../util/errors.ts";
import { isEdited, readDraft, removeDraft } from "./drafts.ts";
import { applyPlans, type Plan, readSealState, type SealState, whyFrozen } from "./sealing.ts";
import { keepFresh, readStoredVerdict } from "./verdict-parts.ts";

export interface Opened {
  slug: string;
  sealed: Buffer;
  text: Buffer;
}

/** Opens the chosen scenarios' criteria in memory, unless one of them is out. */
export async function openSealed(suite: Suite, words: string[]): Promise<{ sealState: SealState; opened: Opened[] }> {
  const sealState = await readSealState(suite, words);
  const opened: Opened[] = [];
  for (const slug of sealState.slugs) {
    const file = suite.layout.sealedCriteria(slug);
    const sealed = readSuiteFile(suite, file);
    if (!sealed && meansAll(words)) continue;
    if (!sealed) throw invalid(`${slug} is not sealed`, `Its criteria belong in ${suite.layout.criteria(slug)}.`);
    if (sealState.out.has(slug)) {
      throw refused(`${slug} is handed over, so its criteria stay closed`, "Wait for the push, or run `ft reclaim`.");
    }
    opened.push({ slug, sealed, text: await decrypt(suite.context, sealed, file) });
  }
  if (!opened.length) throw invalid("no scenario is sealed", "Seal them with `ft seal`.");
  return { sealState, opened };
}

async function planUndo(sealState: SealState, { slug, sealed, text }: Opened): Promise<Plan> {
  const { suite } = sealState;
  const { layout } = suite;
  const frozen = whyFrozen(sealState, slug);
  if (frozen) throw refused(`${slug} cannot change now`, `The reason: ${frozen}`);
  const [draft, clear] = [readDraft(sealState, slug), readSuiteFile(suite, layout.criteria(slug))];
  const rival = draft && isEdited(draft) ? draft.path : clear && !sameText(clear, text) && layout.criteria(slug);
  if (rival) throw refused(`${rival} holds edits that are not sealed`, `Run \`ft seal ${slug}\` first, or remove it.`);

  const files: Plan["files"] = new Map([[layout.criteria(slug), text]]);
  const verdictFile = layout.sealedVerdict(slug);
  const sealedVerdict = readSuiteFile(suite, verdictFile);
  // A verdict written by hand since then is newer than the sealed one.
  if (sealedVerdict && readStoredVerdict(sealState, slug)?.record?.sealed) {
    files.set(layout.verdict(slug), await decrypt(suite.context, sealedVerdict, verdictFile));
  }
  if (sealedVerdict) files.set(verdictFile, null);
  files.set(layout.sealedCriteria(slug), null);
  const same = keepFresh(sealState, slug, [sealed], text);
  return { slug, files, seal: same.length ? { same } : undefined };
}

/** Puts criteria and verdicts back in clear in the working tree. Returns the paths to commit. */
export async function unsealPermanently(sealState: SealState, opened: Opened[]): Promise<string[]> {
  const plans = await Promise.all(opened.map((one) => planUndo(sealState, one)));
  applyPlans(sealState, plans);
  for (const { slug } of plans) removeDraft(sealState, slug);
  return [sealState.suite.layout.seals, ...plans.flatMap(({ files }) => [...files.keys()])];
}

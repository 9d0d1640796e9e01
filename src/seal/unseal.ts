import { meansAll } from "../suite/choose-slugs.ts";
import { readSuiteFile, type Suite } from "../suite/locate.ts";
import { invalid, refused } from "../support/errors.ts";
import { decrypt } from "./cipher.ts";
import { carryOut, type Desk, openDesk, type Plan, sameText, whyFrozen } from "./desk.ts";
import { isEdited, readDraft, removeDraft } from "./drafts.ts";
import { keepFresh, readStoredVerdict } from "./verdict-parts.ts";

export interface Opened {
  slug: string;
  sealed: Buffer;
  text: Buffer;
}

/** Opens the chosen scenarios' criteria in memory, unless one of them is out. */
export async function openSealed(suite: Suite, words: string[]): Promise<{ desk: Desk; opened: Opened[] }> {
  const desk = await openDesk(suite, words);
  const opened: Opened[] = [];
  for (const slug of desk.slugs) {
    const file = suite.layout.sealedCriteria(slug);
    const sealed = readSuiteFile(suite, file);
    if (!sealed && meansAll(words)) continue;
    if (!sealed) throw invalid(`${slug} is not sealed`, `Its criteria belong in ${suite.layout.criteria(slug)}.`);
    if (desk.out.has(slug)) {
      throw refused(`${slug} is handed over, so its criteria stay closed`, "Wait for the push, or run `ft reclaim`.");
    }
    opened.push({ slug, sealed, text: await decrypt(sealed, file) });
  }
  if (!opened.length) throw invalid("no scenario is sealed", "Seal them with `ft seal`.");
  return { desk, opened };
}

async function planUndo(desk: Desk, { slug, sealed, text }: Opened): Promise<Plan> {
  const { suite } = desk;
  const { layout } = suite;
  const frozen = whyFrozen(desk, slug);
  if (frozen) throw refused(`${slug} cannot change now`, `The reason: ${frozen}`);
  const [draft, clear] = [readDraft(desk, slug), readSuiteFile(suite, layout.criteria(slug))];
  const rival = draft && isEdited(draft) ? draft.path : clear && !sameText(clear, text) && layout.criteria(slug);
  if (rival) throw refused(`${rival} holds edits that are not sealed`, `Run \`ft seal ${slug}\` first, or remove it.`);

  const files: Plan["files"] = new Map([[layout.criteria(slug), text]]);
  const verdictFile = layout.sealedVerdict(slug);
  const sealedVerdict = readSuiteFile(suite, verdictFile);
  // A verdict written by hand since then is newer than the sealed one.
  if (sealedVerdict && readStoredVerdict(desk, slug)?.record?.sealed) {
    files.set(layout.verdict(slug), await decrypt(sealedVerdict, verdictFile));
  }
  if (sealedVerdict) files.set(verdictFile, null);
  files.set(layout.sealedCriteria(slug), null);
  const same = keepFresh(desk, slug, [sealed], text);
  return { slug, files, seal: same.length ? { same } : undefined };
}

/** Puts criteria and verdicts back in clear in the working tree. Returns the paths to commit. */
export async function unsealPermanently(desk: Desk, opened: Opened[]): Promise<string[]> {
  const plans = await Promise.all(opened.map((one) => planUndo(desk, one)));
  carryOut(desk, plans);
  for (const { slug } of plans) removeDraft(desk, slug);
  return [desk.suite.layout.seals, ...plans.flatMap(({ files }) => [...files.keys()])];
}

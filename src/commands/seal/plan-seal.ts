import { sameText } from "../../core/formats/blob.ts";
import { encrypt } from "../../core/formats/cipher.ts";
import { parseCriteria } from "../../core/grading/criteria.ts";
import { decrypt } from "../../suite/keys.ts";
import { readSuiteFile } from "../../suite/locate.ts";
import { refused } from "../../util/errors.ts";
import { isEdited, readDraft } from "./drafts.ts";
import type { Leaders } from "./leaders.ts";
import type { Plan, SealState } from "./sealing.ts";
import { keepFresh, outlineOf, readStoredVerdict, recordFor, withRecord } from "./verdict-parts.ts";

export interface SealPlan extends Plan {
  action: "sealed" | "updated" | "rekeyed" | "unchanged";
  /** The clear file that is taken away. */
  clear: Buffer | undefined;
}

/** The newest text: an edited draft, or else a clear file, or else what is sealed. */
function chooseText(sealState: SealState, slug: string, clear: Buffer | undefined, opened: Buffer | undefined) {
  const clearFile = sealState.suite.layout.criteria(slug);
  const draft = readDraft(sealState, slug);
  if (!draft || !isEdited(draft)) return clear ? { text: clear, file: clearFile } : opened && { text: opened };
  if (clear && !sameText(clear, draft.text)) {
    throw refused(`${clearFile} and the draft ${draft.path} differ`, "Keep one of the two, and seal again.");
  }
  if (opened && draft.base && !sameText(opened, draft.base) && !sameText(opened, draft.text)) {
    throw refused(
      `the sealed criteria of ${slug} changed after your draft was made`,
      `Run \`ft unseal ${slug}\`, which merges the two, and seal again.`,
    );
  }
  return { text: draft.text, file: draft.path };
}

/** Reads and encrypts, but writes nothing. Undefined for a scenario with no criteria. */
export async function planSeal(sealState: SealState, slug: string, leaders: Leaders): Promise<SealPlan | undefined> {
  const { suite, seals } = sealState;
  const { layout } = suite;
  const seal = (text: Buffer | string) => encrypt(text, leaders.file, layout.recipients);
  const sealedFile = layout.sealedCriteria(slug);
  const [clear, sealed] = [readSuiteFile(suite, layout.criteria(slug)), readSuiteFile(suite, sealedFile)];
  const opened = sealed && (await decrypt(suite.context, sealed, sealedFile));
  const chosen = chooseText(sealState, slug, clear, opened);
  if (!chosen) return undefined;
  const { text } = chosen;
  if ("file" in chosen) parseCriteria(text, chosen.file as string);

  const unchanged = sealed && opened && sameText(opened, text) ? sealed : undefined;
  const rekey = seals.scenarios[slug]?.to !== leaders.digest;
  const files: Plan["files"] = new Map();
  const next = unchanged && !rekey ? unchanged.toString("latin1") : await seal(text);
  if (!unchanged || rekey) files.set(sealedFile, next);
  const holders = [...(unchanged ? [unchanged] : []), ...(clear && sameText(clear, text) ? [clear] : [])];
  const kept = Buffer.from(next, "latin1");
  const same = keepFresh(sealState, slug, holders, kept);

  const verdict = readStoredVerdict(sealState, slug);
  const sealedVerdict = readSuiteFile(suite, layout.sealedVerdict(slug));
  // A verdict that was blocked before the sealed criteria were opened quotes none of them, so it can stay in clear.
  const tellsNothing = sealed && !clear && verdict?.record?.outcome === "BLOCKED";
  if (verdict && !verdict.record?.sealed && !tellsNothing) {
    const judgedText = sealed ? unchanged && next : next;
    const record = verdict.record ?? recordFor(sealState, slug, verdict, judgedText);
    files.set(layout.sealedVerdict(slug), await seal(withRecord(verdict, record)));
    files.set(layout.verdict(slug), outlineOf(slug, verdict, record));
  } else if (sealedVerdict && rekey) {
    files.set(
      layout.sealedVerdict(slug),
      await seal(await decrypt(suite.context, sealedVerdict, layout.sealedVerdict(slug))),
    );
  }
  if (clear) files.set(layout.criteria(slug), null);

  const ifUnchanged = rekey ? "rekeyed" : files.size ? "sealed" : "unchanged";
  const action = unchanged ? ifUnchanged : sealed ? "updated" : "sealed";
  return { slug, action, clear, files, seal: { same, to: leaders.digest } };
}

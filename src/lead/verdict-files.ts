import { criteriaPathOf, type Files, type Snapshot } from "../exchange/snapshot.ts";
import type { Change } from "../git/commit.ts";
import { formatVerdict, type VerdictContent } from "../suite/format-verdict.ts";
import { RECORD_FENCE } from "../suite/verdict.ts";
import type { Judgement } from "./judge-row.ts";
import { isSealed } from "./open-criteria.ts";

/** IDs and statuses only: a note, hint or citation would tell the next run's executor what is expected. */
function publicPart({ slug, assertions, record }: VerdictContent): VerdictContent {
  return {
    slug,
    assertions: assertions.map((assertion) => ({ ...assertion, note: "" })),
    record: { ...record, rulings: undefined, sealed: true },
    remarks: [],
    actions: [`Notes and actions are sealed. With a leader's key, run: ft show ${slug}`],
  };
}

/** The files that store a judgement. None if the branch already holds it. */
export async function verdictFiles(
  snapshot: Snapshot,
  { content, opened }: Judgement,
  files: Files,
): Promise<Change["files"]> {
  const { layout, tree } = snapshot;
  const { slug } = content;
  const sealed = opened && isSealed(criteriaPathOf(snapshot, slug) ?? "");
  const shown = formatVerdict(sealed ? publicPart(content) : content);
  // Compared by record, since the leader may have added a diagnosis to the stored one.
  const stored = files(layout.verdict(slug))?.toString();
  if (stored?.endsWith(shown.slice(shown.lastIndexOf(RECORD_FENCE)))) return new Map();

  const written: Change["files"] = new Map([[layout.verdict(slug), shown]]);
  if (sealed) {
    const { encrypt } = await import("../seal/cipher.ts");
    written.set(
      layout.sealedVerdict(slug),
      await encrypt(formatVerdict(content), files(layout.recipients), layout.recipients),
    );
  } else if (tree.has(layout.sealedVerdict(slug))) {
    written.set(layout.sealedVerdict(slug), null);
  }
  return written;
}

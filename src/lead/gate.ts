import { type History, loadChanges } from "../exchange/load-runs.ts";
import { criteriaPathOf, type Snapshot } from "../exchange/snapshot.ts";
import type { Changes } from "../protocol/freeze.ts";
import type { Run } from "../protocol/runs.ts";
import type { ReportFile } from "../suite/layout.ts";
import { listed } from "../support/words.ts";

declare const passed: unique symbol;

/** The remote branch holds this run's evidence and a `done` row. Only the gate makes one. */
export interface PushProof {
  readonly [passed]: true;
  readonly criteriaPath: string;
  readonly raws: ReportFile[];
  readonly evidenceCommit: string;
}

export interface Passage {
  slug: string;
  run: Run;
  /** A verdict newer than the evidence exists. On a `done` row it can only say that the row is blocked. */
  answered: boolean;
  result:
    | { kind: "open"; proof: PushProof }
    | { kind: "edited"; paths: string }
    | { kind: "incomplete"; reason: string };
}

function admit(snapshot: Snapshot, changes: Changes, slug: string, run: Run): Passage {
  const { layout, tree } = snapshot;
  const files = snapshot.reports.get(slug) ?? [];
  const fresh = files.flatMap((file) => {
    const written = changes.writtenIn(file.path, run);
    return written ? [{ ...file, ...written }] : [];
  });
  const evidence = fresh.filter(({ kind }) => kind !== "verdict").sort((a, b) => a.age - b.age);
  const [newest] = evidence;
  const answered = fresh.some(({ kind, age }) => kind === "verdict" && age <= (newest?.age ?? age));
  const passage = (result: Passage["result"]): Passage => ({ slug, run, answered, result });

  // An executor that added its own key would be sent the sealed notes.
  const sealed = tree.has(layout.sealedCriteria(slug));
  const edited = changes.editedMidRun(slug, run, sealed ? [layout.recipients] : []);
  if (edited.length) return passage({ kind: "edited", paths: listed(edited, 4) });

  const lacking = (["raw", "report"] as const).find((kind) => !evidence.some((file) => file.kind === kind));
  if (lacking || !newest) {
    const leftOver = files.find(({ kind }) => kind === lacking);
    const reason = leftOver
      ? `${leftOver.path} is left from an earlier run; this run delivered none`
      : `${layout[lacking ?? "raw"](slug)} was not pushed`;
    return passage({ kind: "incomplete", reason });
  }
  const criteriaPath = criteriaPathOf(snapshot, slug);
  if (!criteriaPath) return passage({ kind: "incomplete", reason: `${layout.criteria(slug)} does not exist` });
  if (sealed && tree.has(layout.criteria(slug))) {
    return passage({ kind: "incomplete", reason: "the criteria exist both sealed and in clear; run `ft seal`" });
  }
  const raws: ReportFile[] = evidence.filter(({ kind }) => kind === "raw");
  return passage({ kind: "open", proof: { criteriaPath, raws, evidenceCommit: newest.commit } as PushProof });
}

/** Takes the `done` rows among `slugs` to the gate. It looks at names and blob ids, and opens no file. */
export async function approachGate(
  snapshot: Snapshot,
  history: History,
  slugs: string[],
): Promise<Map<string, Passage>> {
  const done = slugs.filter((slug) => snapshot.state.rows.get(slug)?.status === "done");
  const changes = await loadChanges(snapshot, history, done);
  return new Map(done.map((slug) => [slug, admit(snapshot, changes, slug, history.bySlug.get(slug) ?? {})]));
}

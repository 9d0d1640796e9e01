import { type History, loadChanges } from "../exchange/load-runs.ts";
import { criteriaPathOf, type Snapshot } from "../exchange/snapshot.ts";
import type { Changes } from "../protocol/freeze.ts";
import { frozenPaths } from "../protocol/frozen-ids.ts";
import type { Run } from "../protocol/runs.ts";
import type { ReportFile } from "../suite/layout.ts";
import { listed } from "../support/words.ts";

declare const passed: unique symbol;

/** The remote branch holds this run's evidence and a `done` row. Only the gate makes one. */
export interface PushProof {
  readonly [passed]: true;
  readonly criteriaPath: string;
  readonly raws: ReportFile[];
}

export interface Passage {
  slug: string;
  run: Run;
  /** The last commit of this run that wrote a raw file or the report. */
  evidenceCommit: string | undefined;
  /** A verdict newer than the evidence exists. On a `done` row it can only say that the row is blocked. */
  answered: boolean;
  result:
    | { kind: "open"; proof: PushProof }
    | { kind: "edited"; paths: string }
    | { kind: "incomplete"; reason: string };
}

function editedMidRun(
  { layout, tree }: Snapshot,
  changes: Changes,
  slug: string,
  { handoff, turn }: Run,
  sealed: boolean,
): string[] {
  const byHistory = () => (turn ? changes.editedSince(turn, slug, sealed ? [layout.recipients] : []) : []);
  if (!handoff) return byHistory();
  const differing = frozenPaths(layout, [slug], sealed).filter((path) => tree.get(path)?.id !== handoff.frozen[path]);
  // The record decides. History only narrows a folder down to its files, where it can.
  return differing.flatMap((path) => {
    const inside = byHistory().filter((file) => file.startsWith(`${path}/`));
    return inside.length ? inside : path;
  });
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
  const passage = (result: Passage["result"]): Passage => ({
    slug,
    run,
    evidenceCommit: newest?.commit,
    answered,
    result,
  });

  const sealed = tree.has(layout.sealedCriteria(slug));
  const edited = editedMidRun(snapshot, changes, slug, run, sealed);
  if (edited.length) return passage({ kind: "edited", paths: listed(edited, 4) });

  const lacking = (["raw", "report"] as const).find((kind) => !evidence.some((file) => file.kind === kind));
  if (lacking) {
    const leftOver = files.find(({ kind }) => kind === lacking);
    const reason = leftOver
      ? `${leftOver.path} is left from an earlier run; this run delivered none`
      : `${layout[lacking](slug)} was not pushed`;
    return passage({ kind: "incomplete", reason });
  }
  const criteriaPath = criteriaPathOf(snapshot, slug);
  if (!criteriaPath) return passage({ kind: "incomplete", reason: `${layout.criteria(slug)} does not exist` });
  if (sealed && tree.has(layout.criteria(slug))) {
    return passage({ kind: "incomplete", reason: "the criteria exist both sealed and in clear; run `ft seal`" });
  }
  const raws: ReportFile[] = evidence.filter(({ kind }) => kind === "raw");
  return passage({ kind: "open", proof: { criteriaPath, raws } as PushProof });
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

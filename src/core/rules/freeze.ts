import type { Handoff } from "../formats/handoff.ts";
import type { Layout } from "../formats/layout.ts";
import type { Holder, Status } from "../formats/state.ts";

/** The git id of a file or a folder. */
type IdOf = (path: string) => string | undefined;

/** The files and folders that must not change between a scenario's handoff and its verdict. */
export const frozenPaths = (layout: Layout, slugs: readonly string[]) => [
  layout.config,
  layout.fixtures,
  layout.recipients,
  layout.signers,
  ...slugs.map(layout.scenario),
];

/** Recorded in the handoff, so that no merge, rebase or revert can hide an edit. */
export const frozenIds = (idOf: IdOf, layout: Layout, slugs: readonly string[]): Handoff["frozen"] =>
  Object.fromEntries(frozenPaths(layout, slugs).map((path) => [path, idOf(path)]));

export interface FreezeFacts {
  layout: Layout;
  /** Absent when the turn was given by hand. */
  handoff: Handoff | undefined;
  /** At the moment in question: the remote's tip, or the commit of a verdict. */
  idOf: IdOf;
  sealed: boolean;
  /** The files that history shows to differ from what they were when the turn was given. */
  changed(): string[];
}

/** The one rule of the freeze: what was edited during this scenario's run, and not restored. */
export function editedMidRun(slug: string, { layout, handoff, idOf, sealed, changed }: FreezeFacts): string[] {
  // The leaders' keys matter only to a sealed scenario, where a key added in mid-run would get the verdict's notes.
  const frozen = frozenPaths(layout, [slug]).filter((path) => sealed || path !== layout.recipients);
  const changedIn = (path: string) => changed().filter((file) => `${file}/`.startsWith(`${path}/`));
  if (!handoff) return frozen.flatMap(changedIn);
  // The ids in the handoff decide whether a folder changed. History is used only to name the files in it that did.
  return frozen
    .filter((path) => idOf(path) !== handoff.frozen[path])
    .flatMap((path) => (changedIn(path).length ? changedIn(path) : path));
}

/** Whether a row may be in the executor's hands, going by STATE.md and handoff.json alone. Its criteria then stay closed. */
export function mayBeOut(
  { slug, status }: { slug: string; status: Status | undefined },
  { holder, handoff }: { holder: Holder; handoff: Handoff | undefined },
): boolean {
  if (holder === "executor") return status === "pending" || status === "done";
  return status === "pending" && Boolean(handoff?.rows.includes(slug) && !handoff.void?.includes(slug));
}

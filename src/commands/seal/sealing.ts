import { rmSync } from "node:fs";
import { join } from "node:path";
import { blobId, blobIdWithLineEnds } from "../../core/formats/blob.ts";
import { formatSeals, parseSeals, type Seals } from "../../core/formats/seals.ts";
import { parseState } from "../../core/formats/state.ts";
import { chooseSlugs } from "../../core/rules/choose-slugs.ts";
import { openRepository, type Repository } from "../../git/clear-text.ts";
import { refuseKeyInside } from "../../suite/keys.ts";
import { listSuiteFolder, readStateFile, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { handedOverRows, readStatus } from "../../suite/status.ts";
import { writeAtomically } from "../../util/files.ts";

/** The working tree, as `ft seal` and `ft unseal` see it. */
export interface SealState {
  suite: Suite;
  slugs: string[];
  repository: Repository | undefined;
  seals: Seals;
  /** Rows in the executor's hands. */
  out: Set<string>;
  /** Rows whose evidence is in, and whose verdict is not. */
  awaiting: Set<string>;
  stale: Set<string>;
}

/** What is to change for one scenario. */
export interface Plan {
  slug: string;
  /** In the order of writing, so that a kill at any point loses no text. Null removes a file. */
  files: Map<string, string | Buffer | null>;
  /** Its entry in seals.json; undefined removes it. */
  seal: Seals["scenarios"][string] | undefined;
}

export async function readSealState(suite: Suite, words: string[]): Promise<SealState> {
  const { layout } = suite;
  refuseKeyInside(suite);
  const state = parseState(readStateFile(suite), layout.state);
  const slugs = chooseSlugs(words, listSuiteFolder(suite, layout.scenarios, "folders").sort());
  const repository = suite.inRepository ? await openRepository(suite, suite.name) : undefined;
  const { scenarios } = await readStatus(suite);
  // Criteria that were never committed are part of no run.
  const isCommitted = (slug: string) =>
    [layout.criteria(slug), layout.sealedCriteria(slug)].some((path) => repository?.committed.has(path));
  const slugsOf = (rows: { slug: string }[]) => new Set(rows.map(({ slug }) => slug).filter(isCommitted));
  return {
    suite,
    slugs,
    repository,
    seals: parseSeals(readSuiteFile(suite, layout.seals), layout.seals),
    out: new Set([...handedOverRows(suite, state)].filter(isCommitted)),
    awaiting: slugsOf(scenarios.filter(({ status, blocked }) => status === "done" && !blocked)),
    stale: slugsOf(scenarios.filter(({ stale }) => stale)),
  };
}

/** Why the scenario's files must not change now, if they must not. */
export function whyFrozen({ out, awaiting }: SealState, slug: string): string | undefined {
  if (out.has(slug)) return "it is handed over. Wait for its verdict, or run `ft reclaim`.";
  return awaiting.has(slug) ? `it awaits its verdict. Run \`ft verdict ${slug}\` first.` : undefined;
}

/** The blob ids that git may store these bytes under: it may turn the line ends. */
export function idsOf({ repository }: SealState, content: Buffer | string): string[] {
  const bytes = Buffer.from(content);
  const like = repository?.zeroId ?? "";
  return [...new Set([blobIdWithLineEnds(bytes, "\n", like), blobId(bytes, like)])];
}

export function applyPlans({ suite, seals }: SealState, plans: Plan[]): void {
  const writeSeals = (entryOf: (plan: Plan) => Plan["seal"]) => {
    const entries = Object.entries({
      ...seals.scenarios,
      ...Object.fromEntries(plans.map((plan) => [plan.slug, entryOf(plan)])),
    }).flatMap(([slug, entry]) => (entry ? [[slug, entry]] : []));
    const path = join(suite.root, suite.layout.seals);
    if (entries.length) writeAtomically(path, formatSeals({ ...seals, scenarios: Object.fromEntries(entries) }));
    else rmSync(path, { force: true });
  };
  if (!plans.length) return;
  // Until the files are written, both the old and the new blob must count as the judged text, and the old keys stand.
  writeSeals(({ slug, seal }) => {
    const old = seals.scenarios[slug];
    return seal?.same.length ? { same: [...(old?.same ?? []), ...seal.same], to: old?.to } : old;
  });
  for (const [path, content] of plans.flatMap(({ files }) => [...files]))
    if (content === null) rmSync(join(suite.root, path), { force: true });
    else writeAtomically(join(suite.root, path), content);
  writeSeals(({ seal }) => seal);
}

import { isDeepStrictEqual } from "node:util";
import { type Config, parseConfig } from "../../core/formats/config.ts";
import { isEnvelope, parseRaw } from "../../core/formats/evidence.ts";
import { frozenFor } from "../../core/formats/layout.ts";
import { parseSpec } from "../../core/formats/spec.ts";
import { parseVerdict } from "../../core/formats/verdict.ts";
import { holdsKeys } from "../../core/redact/env-files.ts";
import { overlaps } from "../../core/rules/inputs.ts";
import type { RowResult } from "../../core/rules/mark.ts";
import { ignoredPaths } from "../../suite/ignored.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { EXIT, FtError } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";
import { KeptCopy } from "../executor/kept-copy.ts";
import { keepAsLast } from "../local-run/keep-run.ts";
import { type MatrixRequest, runMatrix } from "../local-run/matrix.ts";
import { type Selection, selectScenarios } from "../local-run/select.ts";
import type { Trial } from "../local-run/trial.ts";
import { watchEdits } from "./edits.ts";
import { type KeptRun, regrade } from "./regrade.ts";

interface Known {
  result: RowResult;
  /** Absent where the run left no evidence that criteria could be held to. */
  run?: KeptRun | undefined;
  /** The fixture folders that it read, from the root. Absent where they are not known. */
  fixtures?: string[] | undefined;
}

/** `fresh` are the results of this pass, and `all` the latest of each selected scenario. */
export type Tell = (fresh: RowResult[], all: RowResult[]) => void;

function readKnown({ judged }: Trial, result: RowResult, config: Config): Known {
  const { layout } = judged;
  const { slug } = result;
  const read = <T>(parse: (bytes: Buffer, file: string) => T, file: string) => {
    const bytes = readSuiteFile(judged, file);
    return bytes && parse(bytes, file);
  };
  const raw = read(parseRaw, layout.raw(slug));
  const spec = isEnvelope(raw) && raw.run.status !== "blocked" ? read(parseSpec, layout.spec(slug)) : undefined;
  const fixtures = read(parseVerdict, layout.verdict(slug))?.record?.inputs?.fixtures;
  return {
    result,
    run: spec?.steps && isEnvelope(raw) ? { slug, spec, config, raw } : undefined,
    fixtures: fixtures && Object.keys(fixtures).map(layout.file),
  };
}

/** What a kept set-up rests on. A sandbox shows the programs that targets and servers name. */
const restsOn = ({ setup, env, sandbox, targets, servers }: Config) => [
  setup,
  env,
  sandbox && [sandbox, targets, servers],
];

/** What is known of a suite between edits, and the least work that brings it up to date. */
class Watch {
  private readonly known = new Map<string, Known>();
  /** They stay owed until a pass succeeds, so an invalid file loses no earlier edit. */
  private readonly toRun = new Set<string>();
  private readonly toGrade = new Set<string>();
  private readonly copy: KeptCopy;
  private config: Config | undefined;

  constructor(
    private readonly suite: Suite,
    private readonly request: MatrixRequest & Selection,
    private readonly tell: Tell,
  ) {
    this.copy = new KeptCopy(suite.context);
  }

  async note(paths: string[]): Promise<void> {
    const { suite } = this;
    const { layout } = suite;
    const others = paths.filter(
      (path) => !frozenFor(path, layout) && ![layout.state, layout.handoff, layout.seals].includes(path),
    );
    const ignored = await ignoredPaths(
      suite,
      others.filter((path) => !holdsKeys(path)),
    );
    if (others.length > ignored.length) this.copy.discard();
    const changesAll = others.length > ignored.length || paths.includes(layout.config);
    const setUpReadsSuite = [suite.name, "${suite}"].some((name) => String(this.config?.setup).includes(name));
    for (const path of paths) {
      const owner = frozenFor(path, layout);
      if (typeof owner === "string" && [layout.criteria(owner), layout.sealedCriteria(owner)].includes(path))
        (this.known.get(owner)?.run && !this.request.inPlace ? this.toGrade : this.toRun).add(owner);
      else if (owner && path !== layout.config) {
        if (setUpReadsSuite) this.copy.discard();
        // A shared fixture that no step names may be read by the project's own code.
        const isUnnamed =
          owner === true &&
          ![...this.known.values()].some(({ fixtures }) =>
            fixtures?.some((folder) => folder !== layout.fixtures && overlaps(folder, path)),
          );
        for (const [slug, { fixtures }] of this.known)
          if (slug === owner || isUnnamed || (fixtures?.some((folder) => overlaps(folder, path)) ?? owner === true))
            this.toRun.add(slug);
      }
    }
    if (changesAll) for (const slug of this.known.keys()) this.toRun.add(slug);
  }

  async catchUp(): Promise<void> {
    const { suite, request, known } = this;
    const selected = selectScenarios(suite, request);
    const fresh = await this.run(selected.filter((slug) => this.toRun.has(slug) || !known.has(slug)));
    for (const slug of selected.filter((one) => this.toGrade.delete(one) && !fresh.includes(one))) {
      const entry = known.get(slug) as Known;
      entry.result = await regrade(suite, entry.run as KeptRun, request.showSealed).catch((error) => {
        if (!(error instanceof FtError)) throw error;
        return {
          slug,
          status: "done",
          exitCode: EXIT.invalid,
          message: `No verdict: ${error.message}. ${error.nextStep}`,
        };
      });
      fresh.push(slug);
    }
    const resultsOf = (slugs: string[]) => slugs.flatMap((slug) => known.get(slug)?.result ?? []);
    if (fresh.length) this.tell(resultsOf(fresh), resultsOf(selected));
  }

  private async run(words: string[]): Promise<string[]> {
    if (!words.length) return [];
    const { suite, request, known, copy } = this;
    const config = parseConfig(readSuiteFile(suite, suite.layout.config), suite.layout.config);
    if (!isDeepStrictEqual(restsOn(config), this.config && restsOn(this.config))) copy.discard();
    this.config = config;
    suite.context.notice(`Running ${listed(words, 4)}.`);
    const first = words.filter((slug) => (known.get(slug)?.result.exitCode ?? EXIT.ok) !== EXIT.ok);
    const columns = await runMatrix(suite, { ...request, words, first, keptCopy: request.inPlace ? undefined : copy });
    keepAsLast(columns, suite);
    const trial = columns[0]?.trials[0] as Trial;
    for (const result of trial.results) {
      known.set(result.slug, readKnown(trial, result, config));
      this.toRun.delete(result.slug);
    }
    trial.folder.remove();
    // A file that a scenario left in the copy must not help the next run, and a set-up that failed is tried again.
    if (copy.setUp?.blocker || words.some((slug) => known.get(slug)?.run?.raw.projectWrites)) copy.discard();
    return [...words];
  }
}

/** `ft run --watch`. It ends only when ft is stopped. */
export async function watchRun(suite: Suite, request: MatrixRequest & Selection, tell: Tell): Promise<never> {
  // What failed last time is chosen once: otherwise a scenario would drop out as soon as it passed.
  const chosen = selectScenarios(suite, request);
  const watch = new Watch(suite, request.failed ? { ...request, words: chosen, failed: false } : request, tell);
  if (request.inPlace)
    suite.context.notice("Files that git ignores are not watched. After a new build, save any other file.");
  const nextEdits = await watchEdits(suite);
  for (let edits: string[] = []; ; edits = await nextEdits()) {
    try {
      await watch.note(edits);
      await watch.catchUp();
    } catch (error) {
      if (!(error instanceof FtError) || suite.context.interrupted.aborted) throw error;
      suite.context.notice(`${error.message}\n${error.nextStep}\nWaiting for an edit.`);
    }
  }
}

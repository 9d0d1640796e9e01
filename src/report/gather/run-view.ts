import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { assuranceIn, describeConfined, describeSigner } from "../../core/formats/assurance.ts";
import { type Envelope, isEnvelope, type Raws, usedModel } from "../../core/formats/evidence.ts";
import { summariseWithCause } from "../../core/formats/format-verdict.ts";
import { parseSpec, type Spec } from "../../core/formats/spec.ts";
import { causeIn, outcomeOf, publicRecord, type Verdict, warningsIn } from "../../core/formats/verdict.ts";
import { withPauses } from "../../core/grading/time-limit.ts";
import { isDecided, type Mark } from "../../core/rules/mark.ts";
import type { PassRate } from "../../core/rules/pass-rate.ts";
import { parseSteps } from "../../runner/steps/parse-steps.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { FtError } from "../../util/errors.ts";
import { briefly, displayText } from "../../util/text.ts";
import { type AssertionView, explainAssertion, openJudgedCriteria } from "./assertions.ts";
import { placeOf } from "./open-source.ts";
import { openSealedVerdict, proposedActions, rawFilesOf, readClearVerdict, readRaw, readRunText } from "./run-files.ts";
import type { Cell, Source, StoredRun } from "./source.ts";
import { type TranscriptStep, transcribe } from "./transcript.ts";

/** All that a view may show of one run of a scenario. What must stay blind never enters it. */
export interface RunView {
  slug: string;
  column: string;
  /** The column and trial, where there are several. */
  place: string;
  title: string;
  mark: Mark;
  message: string;
  /** On a FAIL: the first step that went wrong, in a few lines. */
  cause: string | undefined;
  /** The reason, where the mark is `N/A`. */
  notApplicable: string | undefined;
  agentVersion: string | undefined;
  /** Why something is missing, such as a file that cannot be read. */
  remarks: string[];
  warnings: string[];
  facts: Record<string, string>;
  durationMs: number | undefined;
  repeat: (PassRate & { summary: string; results: { mark: Mark; message: string }[] }) | undefined;
  assertions: AssertionView[];
  /** Markdown. */
  actions: string;
  transcript: TranscriptStep[];
  /** The executor's own report, for evidence that ft did not record. */
  narrative: string;
  evidence: { file: string; value: unknown; byFt: boolean }[];
}

/** One damaged file costs a remark, not the whole view. */
type Attempt = <T>(read: () => T | Promise<T>) => Promise<T | undefined>;

function readSpec(suite: Suite, slug: string): Spec | undefined {
  const bytes = readSuiteFile(suite, suite.layout.spec(slug));
  return bytes && parseSpec(bytes, suite.layout.spec(slug));
}

async function readEvidence(run: StoredRun, spec: Spec | undefined, attempt: Attempt) {
  const raws = new Map<string, unknown>();
  const evidence: RunView["evidence"] = [];
  for (const file of rawFilesOf(run)) {
    const value = await attempt(() => readRaw(run, file));
    if (value === undefined) continue;
    raws.set(file.rawName, value);
    evidence.push({ file: basename(file.path), value, byFt: isEnvelope(value) });
  }
  const envelope = [...raws.values()].find(isEnvelope);
  const steps = (await attempt(() => envelope && spec?.steps && parseSteps(spec.steps))) ?? [];
  const narrative = isEnvelope(raws.get("")) ? "" : ((await attempt(() => readRunText(run, ".report.md"))) ?? "");
  return { raws: raws as Raws, envelope, evidence, narrative, transcript: envelope ? transcribe(envelope, steps) : [] };
}

const withoutNotes = (verdict: Verdict): Verdict => ({
  ...verdict,
  text: "",
  record: verdict.record && publicRecord(verdict.record),
  assertions: verdict.assertions.map((assertion) => ({ ...assertion, note: "" })),
});

/** `unseal` lets a sealed verdict's notes in, where the leader's key is at hand. No report may ask for it. */
export async function viewRun({ suite, context }: Source, cell: Cell, { unseal = false } = {}): Promise<RunView> {
  const { slug, column, run, repeat } = cell;
  const remarks: string[] = [];
  const attempt: Attempt = async (read) => {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof FtError)) throw error;
      remarks.push(`${error.message}. ${error.nextStep}`);
      return undefined;
    }
  };

  const assessment = await run.assess();
  const { mark, notApplicable } = assessment;
  const clear = ["pending", "done"].includes(mark) ? undefined : await attempt(() => readClearVerdict(run));
  const sealed = clear?.record?.sealed || (suite && existsSync(join(suite.root, suite.layout.sealedCriteria(slug))));
  const opened = clear && sealed && unseal ? await attempt(() => openSealedVerdict(context, run, clear)) : undefined;
  const verdict = opened ?? (clear && sealed ? withoutNotes(clear) : clear);
  if (clear && sealed && !unseal && !notApplicable)
    remarks.push(`The criteria and notes are sealed. A leader can run: ft show ${slug}`);
  if (!suite) remarks.push("The suite is not at hand, so this result was not compared with today's spec and criteria.");

  // A stale row's spec may describe other steps and IDs than those that ran.
  const spec = suite && mark !== "stale" ? await attempt(() => readSpec(suite, slug)) : undefined;
  const { raws, envelope, ...shown } = await readEvidence(run, spec, attempt);
  if (mark === "pending" && raws.size) remarks.push("This evidence is from an earlier run, or is not submitted yet.");
  if (isDecided(mark) && !rawFilesOf(run).length) remarks.push("The evidence is missing.");

  const criteria = suite && !sealed ? await attempt(() => openJudgedCriteria(suite, slug, mark)) : undefined;
  const setting = verdict?.record ?? envelope?.ft ?? { tier: "scripted" };
  const assertions = verdict?.assertions ?? assessment.assertions ?? [];
  const explained = await withPauses(raws, context.signal, () =>
    assertions.map((assertion) => explainAssertion(assertion, { spec, criteria, raws, setting })),
  );
  const summary =
    clear && (isDecided(mark) || mark === "BLOCKED") && summariseWithCause(assertions, outcomeOf(assertions));
  const facts = factsOf(verdict, envelope);
  const durationMs = envelope?.ft.durationMs;
  return withStandingChecked({
    slug,
    column,
    place: placeOf(cell),
    title: spec?.title ?? "",
    mark,
    message: [!assessment.assertions && summary, assessment.message].filter(Boolean).join(" "),
    cause: mark === "FAIL" ? causeIn(verdict?.record) : undefined,
    notApplicable,
    agentVersion: facts.version,
    remarks,
    warnings: warningsIn(verdict?.record).map((warning) => `Warning: ${warning}`),
    facts,
    durationMs: typeof durationMs === "number" ? durationMs : undefined,
    repeat: repeat && {
      ...repeat.rate,
      summary: repeat.summary,
      results: repeat.trials.map(({ mark, message }) => ({ mark, message: briefly(message) })),
    },
    assertions: explained,
    actions: verdict ? proposedActions(verdict, cell.keptMark !== undefined) : "",
    ...shown,
  });
}

/** An OK with a failed ID or check becomes `unsupported`. The IDs of a verdict that no longer stands read `was OK`. */
function withStandingChecked(view: RunView): RunView {
  const { assertions } = view;
  const broken = assertions.filter((assertion) =>
    [assertion, ...assertion.checks].some(({ status }) => status === "FAIL"),
  );
  const contradicted = view.mark === "OK" && broken.length > 0;
  const mark = contradicted ? "unsupported" : view.mark;
  if (mark !== "stale" && mark !== "unsupported") return { ...view, message: briefly(view.message) };
  const contradiction = `The verdict says OK, but these files fail ${broken.map(({ id }) => id).join(", ")}.`;
  return {
    ...view,
    mark,
    message: contradicted ? contradiction : view.message,
    assertions: assertions.map((assertion) => ({
      ...assertion,
      status: `was ${assertion.status}` as AssertionView["status"],
    })),
  };
}

const shortId = (id: unknown) => (typeof id === "string" ? id.slice(0, 10) : undefined);

/** What was tested and how, by label. */
function factsOf(verdict: Verdict | undefined, envelope: Envelope | undefined): Record<string, string> {
  const record = verdict?.record;
  const settings = record ?? envelope?.ft;
  const ofModel = envelope && !usedModel(envelope) ? undefined : settings;
  const { sandbox, signer, reproduction } = assuranceIn(record ?? { sandbox: envelope?.ft.sandbox });
  const facts = {
    target: ofModel?.target,
    agent: settings?.agent,
    version: settings?.agentVersion,
    driver: settings?.driver,
    backend: ofModel?.backend,
    tier: settings?.tier === "scripted" ? ofModel?.tier : settings?.tier,
    "tested commit": settings && (shortId(record ? record.testedCommit : envelope?.ft.commit) ?? "unknown"),
    started: envelope?.ft.startedAt,
    sandbox: sandbox && describeConfined(sandbox),
    signer: signer && describeSigner(signer),
    reproduction: reproduction?.result,
    judge: record?.judge,
    freeze: record?.freeze === "verified" ? undefined : record?.freeze,
    verdict: verdict && !record ? "written without ft" : undefined,
  };
  return Object.fromEntries(
    Object.entries(facts).flatMap(([label, value]) => (value ? [[label, displayText(value)]] : [])),
  );
}

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { parseSteps } from "../../execute/steps/parse-steps.ts";
import type { PassRate } from "../../rehearse/pass-rate.ts";
import { outcomeOf } from "../../suite/assertion.ts";
import { isEnvelope, type Raws } from "../../suite/evidence.ts";
import { summarise } from "../../suite/format-verdict.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { parseSpec, type Spec } from "../../suite/spec.ts";
import type { Verdict } from "../../suite/verdict.ts";
import { FtError } from "../../support/errors.ts";
import { isDecided, type Mark } from "../mark.ts";
import { briefly } from "../text.ts";
import { factsOf } from "./facts.ts";
import { explainAssertion, type Finding, openJudgedCriteria } from "./findings.ts";
import { placeOf } from "./open-source.ts";
import { openSealedVerdict, proposedActions, readClearVerdict } from "./read-verdict.ts";
import { rawFilesOf, readRaw, readRunText } from "./run-files.ts";
import type { Cell, Run, Source } from "./source.ts";
import { describeInput } from "./step-inputs.ts";
import { type TranscriptStep, transcribe } from "./transcript.ts";

/** All that a view may show of one run of a scenario. What must stay blind never enters it. */
export interface Dossier {
  slug: string;
  column: string;
  /** The column and trial, where there are several. */
  place: string;
  title: string;
  mark: Mark;
  message: string;
  /** Why something is missing, such as a file that cannot be read. */
  remarks: string[];
  facts: Record<string, string>;
  durationMs: number | undefined;
  repeat: (PassRate & { summary: string; results: { mark: Mark; message: string }[] }) | undefined;
  findings: Finding[];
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

async function readEvidence(run: Run, spec: Spec | undefined, attempt: Attempt) {
  const raws = new Map<string, unknown>();
  const evidence: Dossier["evidence"] = [];
  for (const file of rawFilesOf(run)) {
    const value = await attempt(() => readRaw(run, file));
    if (value === undefined) continue;
    raws.set(file.rawName, value);
    evidence.push({ file: basename(file.path), value, byFt: isEnvelope(value) });
  }
  const envelope = [...raws.values()].find(isEnvelope);
  const steps = (await attempt(() => envelope && spec?.steps && parseSteps(spec.steps))) ?? [];
  const inputs = new Map(steps.map((step) => [step.id, describeInput(step, envelope?.tokens)]));
  const narrative = isEnvelope(raws.get("")) ? "" : ((await attempt(() => readRunText(run, ".report.md"))) ?? "");
  return {
    raws: raws as Raws,
    envelope,
    evidence,
    narrative,
    transcript: envelope ? transcribe(envelope, inputs) : [],
  };
}

const withoutNotes = (verdict: Verdict): Verdict => ({
  ...verdict,
  text: "",
  assertions: verdict.assertions.map((assertion) => ({ ...assertion, note: "" })),
});

/** `unseal` lets a sealed verdict's notes in, where the leader's key is at hand. No report may ask for it. */
export async function compileDossier({ suite }: Source, cell: Cell, { unseal = false } = {}): Promise<Dossier> {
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
  const { mark } = assessment;
  const clear = ["pending", "done"].includes(mark) ? undefined : await attempt(() => readClearVerdict(run));
  const sealed = clear?.record?.sealed || (suite && existsSync(join(suite.root, suite.layout.sealedCriteria(slug))));
  const opened = clear && sealed && unseal ? await attempt(() => openSealedVerdict(run, clear)) : undefined;
  const verdict = opened ?? (clear && sealed ? withoutNotes(clear) : clear);
  if (clear && sealed && !unseal) remarks.push(`The criteria and notes are sealed. A leader can run: ft show ${slug}`);
  if (!suite) remarks.push("The suite is not at hand, so this result was not compared with today's spec and criteria.");

  // A stale row's spec may describe other steps and IDs than those that ran.
  const spec = suite && mark !== "stale" ? await attempt(() => readSpec(suite, slug)) : undefined;
  const { raws, envelope, ...shown } = await readEvidence(run, spec, attempt);
  if (mark === "pending" && raws.size) remarks.push("This evidence is from an earlier run, or is not submitted yet.");
  if (isDecided(mark) && !rawFilesOf(run).length) remarks.push("The evidence is missing.");

  const criteria = suite && !sealed ? await attempt(() => openJudgedCriteria(suite, slug, mark)) : undefined;
  const setting = verdict?.record ?? envelope?.ft ?? { tier: "scripted" };
  const assertions = verdict?.assertions ?? assessment.assertions ?? [];
  const findings = assertions.map((assertion) => explainAssertion(assertion, { spec, criteria, raws, setting }));
  const summary = clear && (isDecided(mark) || mark === "BLOCKED") && summarise(assertions, outcomeOf(assertions));
  const durationMs = envelope?.ft.durationMs;
  return withStandingChecked({
    slug,
    column,
    place: placeOf(cell),
    title: spec?.title ?? "",
    mark,
    message: [!assessment.assertions && summary, assessment.message].filter(Boolean).join(" "),
    remarks,
    facts: factsOf(verdict, envelope),
    durationMs: typeof durationMs === "number" ? durationMs : undefined,
    repeat: repeat && {
      ...repeat.rate,
      summary: repeat.summary,
      results: repeat.trials.map(({ mark, message }) => ({ mark, message: briefly(message) })),
    },
    findings,
    actions: verdict ? proposedActions(verdict, cell.keptMark !== undefined) : "",
    ...shown,
  });
}

/** Withdraws an OK that its own table or evidence contradicts, and keeps a lapsed verdict's IDs from reading as current. */
function withStandingChecked(dossier: Dossier): Dossier {
  const { findings } = dossier;
  const broken = findings.filter((finding) => [finding, ...finding.checks].some(({ status }) => status === "FAIL"));
  const contradicted = dossier.mark === "OK" && broken.length > 0;
  const mark = contradicted ? "unsupported" : dossier.mark;
  if (mark !== "stale" && mark !== "unsupported") return { ...dossier, message: briefly(dossier.message) };
  const objection = `The verdict says OK, but these files fail ${broken.map(({ id }) => id).join(", ")}.`;
  return {
    ...dossier,
    mark,
    message: contradicted ? objection : dossier.message,
    findings: findings.map((finding) => ({ ...finding, status: `was ${finding.status}` as Finding["status"] })),
  };
}

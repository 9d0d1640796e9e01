import type { Config } from "../../core/formats/config.ts";
import { parseScript } from "../../core/formats/script.ts";
import { parseSpec, type Spec } from "../../core/formats/spec.ts";
import { isFinal, type Row } from "../../core/formats/state.ts";
import { parseVerdict } from "../../core/formats/verdict.ts";
import { type Criteria, parseCriteria, snapshotChecksOf } from "../../core/grading/criteria.ts";
import { idsToJudge, mismatchedIds } from "../../core/grading/grade.ts";
import { otherOutcome } from "../../core/rules/standing.ts";
import { parseRecording, RECORDING_FILE } from "../../model/responders/recording.ts";
import { parseSteps, planSteps } from "../../runner/steps/parse-steps.ts";
import { decrypt } from "../../suite/keys.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { FileError, FtError } from "../../util/errors.ts";

/** It names a place and an ID, never a criterion's text: the leader who reads it must stay blind. */
export interface Finding {
  file: string;
  line?: number | undefined;
  slug?: string | undefined;
  id?: string | undefined;
  /** What `--prove` found. */
  kind?: string | undefined;
  message: string;
}

const findingOf = ({ file, line, problem, nextStep }: FileError): Finding => ({
  file,
  line,
  message: `${problem}. ${nextStep}`,
});

/** Reads a file, or records why it is invalid. */
export function attempt<T>(findings: Finding[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    findings.push(findingOf(error));
    return undefined;
  }
}

export interface ScenarioLint {
  slug: string;
  findings: Finding[];
  spec?: Spec | undefined;
  criteria?: Criteria | undefined;
  criteriaFile?: string;
  /** Spec, steps and script are valid. */
  runnable?: boolean;
  /** Why the criteria were left unopened. */
  unchecked?: { reason: string; sealed: boolean };
}

function lintVerdict(suite: Suite, row: Row, ids: string[], findings: Finding[]): void {
  const file = suite.layout.verdict(row.slug);
  const bytes = readSuiteFile(suite, file);
  const rerun = `Run \`ft rerun ${row.slug}\`.`;
  if (!bytes) {
    findings.push({
      file: suite.layout.state,
      line: row.line,
      message: `${row.slug} is ${row.status} but has no verdict. ${rerun}`,
    });
    return;
  }
  const verdict = attempt(findings, () => parseVerdict(bytes, file));
  if (!verdict) return;
  for (const id of ids.filter((id) => !verdict.assertions.some((assertion) => assertion.id === id))) {
    findings.push({ file, id, message: `the verdict on ${row.slug} does not cover ${id}. ${rerun}` });
  }
  const outcome = otherOutcome(verdict, row.status);
  if (outcome)
    findings.push({ file, message: `${row.slug} is ${row.status}, but its verdict amounts to ${outcome}. ${rerun}` });
}

async function openForLint(suite: Suite, lint: ScenarioLint, handedOver: boolean): Promise<void> {
  const { slug, findings } = lint;
  if (handedOver) {
    lint.unchecked = { reason: "it is handed over", sealed: false };
    return;
  }
  const [clearFile, sealedFile] = [suite.layout.criteria(slug), suite.layout.sealedCriteria(slug)];
  const [clear, sealed] = [readSuiteFile(suite, clearFile), readSuiteFile(suite, sealedFile)];
  if (clear && sealed)
    findings.push({
      file: clearFile,
      message: `${slug} is sealed, yet has criteria in clear. Run \`ft seal ${slug}\`.`,
    });
  if (!clear && !sealed) findings.push({ file: clearFile, message: `${slug} has no criteria. Write them.` });
  const file = sealed ? sealedFile : clearFile;
  try {
    const bytes = sealed ? await decrypt(suite.context, sealed, file) : clear;
    lint.criteriaFile = file;
    lint.criteria = bytes && attempt(findings, () => parseCriteria(bytes, file));
  } catch (error) {
    if (error instanceof FileError) findings.push({ file, message: `${error.problem}. ${error.nextStep}` });
    else if (error instanceof FtError) lint.unchecked = { reason: `${error.message}. ${error.nextStep}`, sealed: true };
    else throw error;
  }
}

function compareIds({ spec, criteria, criteriaFile, findings }: ScenarioLint): void {
  if (spec?.misplaced) findings.push(findingOf(spec.misplaced));
  if (!spec || !criteria) return;
  const ids = idsToJudge(spec, criteria);
  if (!ids.length && spec.steps)
    findings.push({ file: criteria.file, message: "there is no check and no criterion. Add a `yaml checks` fence." });
  for (const [id, problem] of mismatchedIds(ids, criteria)) {
    const declared = spec.assertions.find((assertion) => assertion.id === id);
    const place = declared
      ? { file: spec.file, line: declared.line }
      : { file: criteriaFile as string, line: criteria.byId.get(id)?.line };
    findings.push({ ...place, id, message: `${id} ${problem}. Add it there, or remove it here.` });
  }
}

export async function lintScenario(
  suite: Suite,
  slug: string,
  row: Row | undefined,
  handedOver: boolean,
  config: Config | undefined,
): Promise<ScenarioLint> {
  const { layout } = suite;
  const lint: ScenarioLint = { slug, findings: [] };
  const { findings } = lint;
  const specBytes = readSuiteFile(suite, layout.spec(slug));
  if (!specBytes) findings.push({ file: layout.spec(slug), message: `${slug} has no spec. Write it.` });
  const spec = specBytes && attempt(findings, () => parseSpec(specBytes, layout.spec(slug)));
  lint.spec = spec;
  if (spec?.assertions.length === 0 && !spec.steps) {
    findings.push({
      file: spec.file,
      message: `${slug} declares no ID. Add a json fence: {"assertions": [{"id": "A1", "desc": "…"}]}.`,
    });
  }
  const steps = spec?.steps;
  if (steps) attempt(findings, () => (config ? planSteps(steps, config.servers) : parseSteps(steps)));
  for (const [name, parse] of Object.entries({ "script.yaml": parseScript, [RECORDING_FILE]: parseRecording })) {
    const file = `${layout.scenario(slug)}/${name}`;
    const bytes = readSuiteFile(suite, file);
    if (bytes) attempt(findings, () => parse(bytes, file));
  }
  lint.runnable = !findings.length;

  await openForLint(suite, lint, handedOver);
  findings.push(...(lint.criteria?.lookalikes ?? []).map(findingOf));
  for (const { check } of lint.criteria ? snapshotChecksOf(lint.criteria) : []) {
    const { id, line, stored } = check;
    const message = `${id} has no snapshot yet. Run \`ft accept ${slug}\`.`;
    if (stored === undefined) findings.push({ file: lint.criteriaFile as string, line, id, message });
  }
  compareIds(lint);
  if (row && isFinal(row.status)) lintVerdict(suite, row, spec?.assertions.map(({ id }) => id) ?? [], findings);
  for (const finding of findings) finding.slug = slug;
  return lint;
}

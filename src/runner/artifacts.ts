import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Envelope, EVIDENCE_FORMAT, usedModel } from "../core/formats/evidence.ts";
import type { DeclaredAssertion } from "../core/formats/spec.ts";
import { MAX_FILE_BYTES } from "../core/formats/text.ts";
import { type Redactor, redactFile, redactValue } from "../core/redact/redact.ts";
import { stringifyJson } from "../util/json.ts";
import { VERSION } from "../util/package.ts";
import { createTempFolder } from "../util/temp-folder.ts";
import { asFailure } from "./process/failure.ts";
import type { Artifacts, Job } from "./scenario/job.ts";
import { noObservations, type Observations } from "./scenario/scenario.ts";

/** Indented four spaces, a program's output can open no heading and no fence. */
const asCodeBlock = (text: string) => text.trimEnd().replace(/^/gm, "    ");

function narrative(envelope: Envelope): string[] {
  const { ft, run, steps } = envelope;
  const setting = usedModel(envelope) ? ` on the ${ft.tier} tier${ft.target ? `, target ${ft.target}` : ""}` : "";
  const ran = Object.entries(steps).map(([id, { outcome, exitCode }]) => {
    return `- \`${id}\`: ${outcome}${typeof exitCode === "number" ? `, exit code ${exitCode}` : ""}`;
  });
  const problems = run.problems.map(({ step, message }) => (step ? `${step}: ${message}` : message));
  return [
    `ft ${ft.version} made this run${setting}. Its status is **${run.status}**.`,
    ...(ran.length ? ["## Steps", ran.join("\n")] : []),
    ...(problems.length ? ["## Problems", asCodeBlock(problems.join("\n"))] : []),
  ];
}

/** ft records and does not judge, so every `pass` is null. */
export function renderReport(envelope: Envelope, assertions: DeclaredAssertion[], rawName: string): string {
  const { scenario, commit } = envelope.ft;
  const fence = {
    scenario,
    sha: commit,
    assertions: assertions.map(({ id, desc }) => ({ id, desc, pass: null, actual: null })),
    summary: `${envelope.run.status}; the evidence is in ${rawName}`,
  };
  const json = `\`\`\`json\n${JSON.stringify(fence, null, 2)}\n\`\`\`\n`;
  return [`# Report — ${scenario}`, ...narrative(envelope), "## Assertions", json].join("\n\n");
}

export interface FinishedRun {
  slug: string;
  startedAt: Date;
  observed: Observations;
  assertions: DeclaredAssertion[];
  /** Why no step was run, if the target lacks what the scenario needs. */
  notApplicable?: string;
  /** The plain raw file is then the LLM's to write, and ft's envelope goes beside it. */
  followedByLlm?: boolean;
  /** What the LLM wrote, by name. Its report stands in for ft's. */
  files: Record<string, string>;
}

const LAST_OUTPUT_LINES = 20;

function toEnvelope(job: Job, { slug, startedAt, observed, notApplicable }: FinishedRun, redact: Redactor): Envelope {
  const { tokens, steps, sections, problems, blocked, agentVersion, sandbox } = observed;
  const seen = redactValue(
    { agent: job.agent, agentVersion, sandbox, notApplicable, problems, steps, sections },
    redact,
  );
  const status = blocked ? "blocked" : problems.length ? "failed" : "completed";
  const envelope: Envelope = {
    ft: {
      format: EVIDENCE_FORMAT,
      exactNumbers: true,
      version: VERSION,
      scenario: slug,
      handoff: job.handoff,
      commit: job.commit,
      ...job.settings,
      agent: seen.agent,
      agentVersion: seen.agentVersion,
      sandbox: seen.sandbox,
      startedAt: startedAt.toISOString(),
      durationMs: Date.now() - startedAt.getTime(),
    },
    run: { status, problems: seen.problems, notApplicable: seen.notApplicable },
    tokens,
    steps: seen.steps,
  };
  // The first spread sets the order of the keys; the last keeps a section from replacing one of them.
  return { ...envelope, ...seen.sections, ...envelope };
}

/** A failed set-up is explained by the end of its output, which is quoted only once it is redacted. */
function quoteSetupOutput({ setup, run }: Envelope): void {
  const { stdout = "", stderr = "" } = (setup ?? {}) as { stdout?: string; stderr?: string };
  const tail = `${stdout}\n${stderr}`.trim().split("\n").slice(-LAST_OUTPUT_LINES).join("\n").slice(-4000);
  if (tail && run.problems[0]) run.problems[0].message += `\n${tail}`;
}

const isTooLarge = (text: string) => Buffer.byteLength(text) > MAX_FILE_BYTES;

/** Indented for people, unless the indentation of deep values is what would take it over the limit. */
function formatRaw(envelope: Envelope): string {
  try {
    const indented = `${stringifyJson(envelope, 2)}\n`;
    if (!isTooLarge(indented)) return indented;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return `${stringifyJson(envelope)}\n`;
}

/** A file that `ft verdict` would refuse is never pushed. The run's files stay on this machine instead. */
function refuseOversize({ context }: Job, { files }: Artifacts, redact: Redactor): void {
  const [name, text] = Object.entries(files).find(([, text]) => isTooLarge(text)) ?? [];
  if (!text) return;
  const folder = createTempFolder(context, "evidence");
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder.path, file), content);
  folder.keep();
  const size = `${Math.ceil(Buffer.byteLength(text) / 2 ** 20)} MiB, over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`;
  const kept = `It is kept on the executor's machine, in ${redact([folder.path])[0]}`;
  throw new Error(`${name} is ${size}. ${kept}. Record less, or split the scenario.`);
}

function render(job: Job, run: FinishedRun, redact: Redactor): Artifacts {
  const { slug } = run;
  const envelope = toEnvelope(job, run, redact);
  quoteSetupOutput(envelope);
  const written = Object.entries(run.files).map(([name, text]) => [name, redactFile(name, text, redact)]);
  const rawName = `${slug}${run.followedByLlm ? ".observed" : ""}.raw.json`;
  const files = {
    [`${slug}.report.md`]: renderReport(envelope, run.assertions, rawName),
    ...Object.fromEntries(written),
    [rawName]: formatRaw(envelope),
  };
  return { slug, outcome: envelope.run, files };
}

/** Evidence that cannot be redacted, or is too large to be judged, is withheld, and the run is blocked. */
export function toArtifacts(job: Job, run: FinishedRun, redact: Redactor): Artifacts {
  try {
    const artifacts = render(job, run, redact);
    refuseOversize(job, artifacts, redact);
    return artifacts;
  } catch (error) {
    const problems = [{ message: `the evidence was withheld: ${asFailure(error).message}` }];
    const withheld = { ...run, files: {}, observed: { ...noObservations(), problems, blocked: true } };
    return render({ ...job, agent: undefined }, withheld, (texts) => texts);
  }
}

import { type Redactor, redactFile, redactValue } from "../redact/redact.ts";
import { type Envelope, EVIDENCE_FORMAT } from "../suite/envelope.ts";
import type { DeclaredAssertion } from "../suite/spec.ts";
import { VERSION } from "../support/package.ts";
import type { Artifacts, Job } from "./job.ts";
import { renderReport } from "./report.ts";
import { asFailure } from "./run-steps.ts";
import { type Findings, noFindings } from "./scenario.ts";

export interface FinishedRun {
  slug: string;
  startedAt: Date;
  findings: Findings;
  assertions: DeclaredAssertion[];
  /** The plain raw file is then the LLM's to write, and ft's envelope goes beside it. */
  followedByLlm?: boolean;
  /** What the LLM wrote, by name. Its report stands in for ft's. */
  files: Record<string, string>;
}

const LAST_OUTPUT_LINES = 20;

function toEnvelope(job: Job, { slug, startedAt, findings }: FinishedRun, redact: Redactor): Envelope {
  const { tokens, steps, sections, problems, blocked } = findings;
  const seen = redactValue({ agent: job.agent, problems, steps, sections }, redact);
  const status = blocked ? "blocked" : problems.length ? "failed" : "completed";
  const envelope: Envelope = {
    ft: {
      format: EVIDENCE_FORMAT,
      version: VERSION,
      scenario: slug,
      handoff: job.handoff,
      commit: job.commit,
      ...job.settings,
      agent: seen.agent,
      startedAt: startedAt.toISOString(),
      durationMs: Date.now() - startedAt.getTime(),
    },
    run: { status, problems: seen.problems },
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

function render(job: Job, run: FinishedRun, redact: Redactor): Artifacts {
  const { slug } = run;
  const envelope = toEnvelope(job, run, redact);
  quoteSetupOutput(envelope);
  const written = Object.entries(run.files).map(([name, text]) => [name, redactFile(name, text, redact)]);
  const rawName = `${slug}${run.followedByLlm ? ".observed" : ""}.raw.json`;
  const files = {
    [`${slug}.report.md`]: renderReport(envelope, run.assertions, rawName),
    ...Object.fromEntries(written),
    [rawName]: `${JSON.stringify(envelope, null, 2)}\n`,
  };
  return { slug, outcome: envelope.run, files };
}

/** Evidence that cannot be redacted is withheld, and the run is blocked. */
export function toArtifacts(job: Job, run: FinishedRun, redact: Redactor): Artifacts {
  try {
    return render(job, run, redact);
  } catch (error) {
    const problems = [{ message: `the evidence was withheld: ${asFailure(error).message}` }];
    const withheld = { ...run, files: {}, findings: { ...noFindings(), problems, blocked: true } };
    return render({ ...job, agent: undefined }, withheld, (texts) => texts);
  }
}

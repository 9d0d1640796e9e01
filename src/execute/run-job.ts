import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { KEY_VARIABLES } from "../model/live/provider.ts";
import { parseSpec, type Spec } from "../suite/spec.ts";
import { invalid } from "../support/errors.ts";
import { readIfPresent } from "../support/files.ts";
import { type FinishedRun, toArtifacts } from "./artifacts.ts";
import { type Environment, hostEnvironment, readDotenv, stepEnvironment } from "./environment.ts";
import { copyFixture } from "./fixtures.ts";
import type { Artifacts, Job, JobListener } from "./job.ts";
import { runSetup } from "./run-setup.ts";
import { asFailure, runSteps } from "./run-steps.ts";
import { noFindings, openScenario, redactorFor } from "./scenario.ts";
import { parseSteps } from "./steps/parse-steps.ts";
import { type Scenario, StepFailure } from "./steps/step-kind.ts";

interface Session {
  job: Job;
  host: Environment;
  listen: JobListener;
  /** Why no scenario can start. */
  blocker: StepFailure | undefined;
}

/** Scenarios spend part of their time waiting on a process, so there is one more of them than there are cores. */
const defaultJobs = () => Math.min(availableParallelism() + 1, 8);

/** How a provider's real key would reach the system under test, if it would. */
function keyExposure({ config, project, checkout }: Job, host: Environment): string | undefined {
  const listed = KEY_VARIABLES.find((name) => config.env.includes(name));
  if (listed) return `ft.yaml's env: would show ${listed} to the system under test. Remove it: ft adds the key itself.`;
  const exported = project === checkout ? {} : readDotenv(project);
  const copied = KEY_VARIABLES.find((name) => host[name] && exported[name] === host[name]);
  return copied && `.env would show ${copied} to the system under test. Keep it out of git: add it to .gitignore.`;
}

function checkVariables(job: Job, host: Environment): StepFailure | undefined {
  const exposure = job.settings.tier === "live" && keyExposure(job, host);
  if (exposure) return new StepFailure("blocked", exposure);
  const missing = job.config.env.filter((name) => !host[name]);
  if (missing.length === 0) return undefined;
  const message = `ft.yaml's env: needs ${missing.join(", ")}. Set each in the environment or in .env.`;
  return new StepFailure("blocked", message);
}

function readSpec(job: Job, slug: string): Spec {
  const file = `${job.suiteName}/scenarios/${slug}/spec.md`;
  const bytes = readIfPresent(join(job.suite, "scenarios", slug, "spec.md"));
  if (!bytes) throw invalid(`${file} is missing`, "Add it, or remove the scenario's row from STATE.md.");
  return parseSpec(bytes, file);
}

async function perform(spec: Spec, scenario: Scenario, run: FinishedRun, listen: JobListener): Promise<void> {
  const fixture = join(scenario.folder, "fixture");
  if (existsSync(fixture)) copyFixture(fixture, scenario.workspace, scenario.lookup);
  if (spec.steps) return runSteps(parseSteps(spec.steps), scenario, run.findings, listen);
  if (scenario.job.with) {
    run.followedByLlm = true;
    run.files = (await (await import("./llm/follow-spec.ts")).followSpec(scenario, spec)).files;
    return;
  }
  throw invalid(
    `${spec.file} has no \`yaml steps\` fence`,
    "Add one, let an LLM follow the spec (--with claude), or follow it yourself and run `ft submit`.",
  );
}

async function runScenario({ job, host, listen, blocker }: Session, slug: string): Promise<Artifacts> {
  listen({ type: "started", slug });
  const findings = noFindings();
  const run: FinishedRun = { slug, startedAt: new Date(), findings, assertions: [], files: {} };
  let opened: ReturnType<typeof openScenario> | undefined;
  try {
    const spec = readSpec(job, slug);
    run.assertions = spec.assertions;
    if (blocker) throw blocker;
    opened = openScenario(job, slug, stepEnvironment(host, job.config.env), findings);
    await perform(spec, opened.scenario, run, listen);
  } catch (error) {
    const { outcome, message, evidence } = asFailure(error);
    if (Object.keys(evidence).length) findings.sections[error === blocker ? "setup" : "executor"] = evidence;
    findings.problems.push({ message });
    findings.blocked ||= outcome === "blocked";
  } finally {
    await opened?.close();
  }
  const artifacts = toArtifacts(job, run, redactorFor(job, opened?.scenario));
  listen({ type: "finished", slug, durationMs: Date.now() - run.startedAt.getTime(), artifacts });
  return artifacts;
}

/** Runs the set-up once, then the scenarios side by side. Every slug gets artifacts, in the order given. */
export async function runJob(job: Job, listen: JobListener): Promise<Artifacts[]> {
  if (job.slugs.length === 0) return [];
  const host = hostEnvironment(job.checkout);
  const leftRunning: (() => void)[] = [];
  try {
    const blocker = checkVariables(job, host) ?? (await runSetup(job, host, listen, (kill) => leftRunning.push(kill)));
    const limit = pLimit(job.jobs ?? defaultJobs());
    return await Promise.all(job.slugs.map((slug) => limit(() => runScenario({ job, host, listen, blocker }, slug))));
  } finally {
    for (const kill of leftRunning.reverse()) kill();
  }
}

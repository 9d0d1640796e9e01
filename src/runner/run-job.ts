import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { NOTHING_OPENED } from "../core/formats/sandbox.ts";
import { parseSpec, type Spec } from "../core/formats/spec.ts";
import { whyNotApplicable } from "../core/rules/needs.ts";
import { keyVariables } from "../model/registry.ts";
import type { Environment } from "../util/context.ts";
import { invalid } from "../util/errors.ts";
import { readIfPresent } from "../util/files.ts";
import { type FinishedRun, toArtifacts } from "./artifacts.ts";
import { hostEnvironment, readDotenv, setupEnvironment, stepEnvironment } from "./process/environment.ts";
import { asFailure, StepFailure, withinDeadline } from "./process/failure.ts";
import { Processes } from "./process/processes.ts";
import { describeEnd, type RunningProcess } from "./process/running-process.ts";
import { ProjectWatch } from "./project-writes.ts";
import { runSteps } from "./run-steps.ts";
import type { Confinement } from "./sandbox/confinement.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import { commandText, toArgv } from "./scenario/command.ts";
import { copyFixture } from "./scenario/fixtures.ts";
import type { Artifacts, Job, JobListener } from "./scenario/job.ts";
import { foldersOf, noObservations, redactorFor, Scenario } from "./scenario/scenario.ts";
import { targetOf } from "./scenario/target.ts";
import { planSteps } from "./steps/parse-steps.ts";

/** Scenarios spend part of their time waiting on a process, so there are two more of them than there are cores. */
const defaultJobs = () => Math.min(availableParallelism() + 2, 8);

interface SetUp {
  /** Why no scenario can start, if none can. */
  blocker?: StepFailure | undefined;
  confinement?: Confinement | undefined;
  /** Ends what the set-up left running, such as a database. */
  close(): void;
}

/** Holds a set-up that is to serve later jobs in the same project folder. Its owner closes it. */
export interface KeptSetUp {
  setUp: SetUp | undefined;
}

const openingsOf = ({ config, sandbox }: Job) => config.sandbox ?? (sandbox ? NOTHING_OPENED : undefined);

const UNCONFINED_LIVE =
  "A real model decides what the system does on the live tier, and this run is not confined. Add --sandbox.";

/** Runs the set-up once, then the scenarios side by side. Every slug gets artifacts, in the order given. */
export async function runJob(job: Job, listen: JobListener, kept?: KeptSetUp): Promise<Artifacts[]> {
  if (job.slugs.length === 0) return [];
  const host = hostEnvironment(job.context, job.checkout, job.suiteName);
  if (job.settings.tier === "live" && !openingsOf(job)) job.context.notice(UNCONFINED_LIVE);
  const lack = await checkVariables(job, host);
  const setUp = kept?.setUp ?? (lack ? { blocker: lack, close() {} } : await setUpJob(job, host, listen));
  if (kept) kept.setUp = setUp;
  const watch = new ProjectWatch(job.project, [join(job.project, job.suiteName, "reports")]);
  try {
    const shared = { host, blocker: lack ?? setUp.blocker, confinement: setUp.confinement, watch };
    const watched = { ...job, launcher: watch.around(job.launcher) };
    const limit = pLimit(job.jobs ?? defaultJobs());
    const runs = job.slugs.map((slug) => limit(() => runScenario(watched, slug, listen, shared)));
    // The `always` steps of an interrupted scenario may still need what the set-up started.
    return await Promise.all(runs).finally(() => job.context.interrupted.aborted && Promise.allSettled(runs));
  } finally {
    watch.close();
    if (!kept) setUp.close();
  }
}

async function setUpJob(job: Job, host: Environment, listen: JobListener): Promise<SetUp> {
  const env = setupEnvironment(host, job.config.env);
  const openings = openingsOf(job);
  let confinement: Confinement | undefined;
  let sandbox: Sandbox | undefined;
  try {
    if (openings) {
      const { confineJob, confineSetup } = await import("./confine-job.ts");
      confinement = await confineJob(job, openings);
      if (job.config.setup.length) sandbox = confineSetup(job, confinement, env);
    }
  } catch (error) {
    return { blocker: new StepFailure("blocked", asFailure(error).message), close() {} };
  }
  const processes = new Processes({ ...job, launcher: sandbox?.launcher ?? job.launcher }, { cwd: job.project, env });
  const close = () => {
    processes.close();
    void sandbox?.close();
  };
  return { blocker: await runSetup(job, processes, listen), confinement, close };
}

async function checkVariables(job: Job, host: Environment): Promise<StepFailure | undefined> {
  const exposure = job.settings.tier === "live" && (await keyExposure(job, host));
  if (exposure) return new StepFailure("blocked", exposure);
  const missing = job.config.env.filter((name) => !host[name]);
  if (missing.length === 0) return undefined;
  const message = `ft.yaml's env: needs ${missing.join(", ")}. Set each in the environment or in .env.`;
  return new StepFailure("blocked", message);
}

/** How a provider's real key would reach the system under test, if it would. */
async function keyExposure(
  { config, project, checkout, suiteName, settings }: Job,
  host: Environment,
): Promise<string | undefined> {
  const keys = await keyVariables(settings.backend);
  const listed = keys.find((name) => config.env.includes(name));
  if (listed) return `ft.yaml's env: would show ${listed} to the system under test. Remove it: ft adds the key itself.`;
  const exported = project === checkout ? {} : readDotenv(project, suiteName);
  const copied = keys.find((name) => host[name] && exported[name] === host[name]);
  return copied && `.env would show ${copied} to the system under test. Keep it out of git: add it to .gitignore.`;
}

/** Runs ft.yaml's set-up commands, and returns the first failure. */
async function runSetup(job: Job, processes: Processes, listen: JobListener): Promise<StepFailure | undefined> {
  for (const entry of job.inPlace ? [] : job.config.setup) {
    const command = commandText(entry);
    listen({ type: "setup", command });
    try {
      const argv = toArgv(entry, (name) => foldersOf(job)[name]);
      const run = async (signal: AbortSignal) => runToEnd(await processes.start({ argv }), signal);
      await withinDeadline(job.config.setupTimeout, run, job.context.interrupted);
    } catch (error) {
      const { message, evidence } = asFailure(error);
      return new StepFailure("blocked", `set-up command "${command}" failed: ${message}`, { command, ...evidence });
    }
  }
  return undefined;
}

/** A set-up command is judged by its exit code alone, since an installer may try programs that are not there. */
async function runToEnd(running: RunningProcess, signal: AbortSignal): Promise<void> {
  const timedOut = await running.finish(signal);
  const ended = running.evidence();
  if (timedOut) throw new StepFailure("timeout", "the command was still running at the deadline", ended);
  if (ended.exitCode !== 0) throw new StepFailure("crash", `it ${describeEnd(ended)}`, ended);
}

interface Shared extends Omit<SetUp, "close"> {
  host: Environment;
  watch: ProjectWatch;
}

async function runScenario(job: Job, slug: string, listen: JobListener, { host, blocker, confinement, watch }: Shared) {
  job.context.interrupted.throwIfAborted();
  listen({ type: "started", slug });
  const observed = noObservations();
  const run: FinishedRun = { slug, startedAt: new Date(), observed, assertions: [], files: {} };
  let scenario: Scenario | undefined;
  let step: string | undefined;
  const takeWrites = watch.during(() => step);
  try {
    const spec = readSpec(job, slug);
    run.assertions = spec.assertions;
    if (blocker) throw blocker;
    scenario = new Scenario(job, slug, stepEnvironment(host, job.config.env), observed, confinement);
    if (confinement) observed.sandbox = { opened: confinement.opened };
    await perform(spec, scenario, run, (event) => {
      if (event.type === "step") step = event.step;
      listen(event);
    });
  } catch (error) {
    const { outcome, message, evidence } = asFailure(error);
    if (Object.keys(evidence).length) observed.sections[error === blocker ? "setup" : "executor"] = evidence;
    observed.problems.push({ message });
    observed.blocked ||= outcome === "blocked";
  } finally {
    await scenario?.close();
    const writes = await takeWrites();
    if (writes.length && !run.followedByLlm) observed.sections.projectWrites = writes;
  }
  // What ft cut short is no evidence about the system.
  job.context.signal.throwIfAborted();
  job.context.interrupted.throwIfAborted();
  const artifacts = toArtifacts(job, run, redactorFor(job, scenario));
  listen({ type: "finished", slug, durationMs: Date.now() - run.startedAt.getTime(), artifacts });
  return artifacts;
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
  if (spec.steps) {
    const steps = planSteps(spec.steps, scenario.job.config.servers, scenario.job.settings.tier);
    run.notApplicable = whyNotApplicable(spec, targetOf(scenario.job), scenario.job.settings);
    if (run.notApplicable) throw new StepFailure("blocked", `not applicable: ${run.notApplicable}`);
    return runSteps(steps, scenario, run.observed, listen);
  }
  if (scenario.job.with) {
    run.followedByLlm = true;
    run.files = await (await import("./llm/follow-spec.ts")).followSpec(scenario, spec);
    return;
  }
  throw invalid(
    `${spec.file} has no \`yaml steps\` fence`,
    "Add one, let an LLM follow the spec (--with claude), or follow it yourself and run `ft submit`.",
  );
}

import { resolve } from "node:path";
import * as z from "zod";
import type { Target } from "../../core/formats/target.ts";
import { textMapSchema } from "../../core/formats/values.ts";
import { mergeEnvironments, programOf, readAgentCommand } from "../drivers/agent-command.ts";
import { planSetup, setupShape } from "../drivers/setup.ts";
import type { Program } from "../process/processes.ts";
import type { Job } from "../scenario/job.ts";
import type { ScenarioModel } from "../scenario/model.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { StepContext } from "../scenario/step-kind.ts";
import { removeWritten, writeStep } from "./workspace.ts";

export const startShape = {
  args: z.array(z.string()).optional().describe("Added to the target's command."),
  env: textMapSchema.optional().describe("Variables added to its environment."),
  cwd: z.string().optional().describe("Where it runs, from the workspace."),
  ...setupShape,
};

const VERSION_MS = 30_000;

/** Asked once for each job, since some agents take seconds to answer. */
const versions = new WeakMap<Job, Promise<string | undefined>>();

async function askVersion({ processes }: Scenario, program: Program, signal: AbortSignal) {
  const running = await processes.start(program);
  await running.finish(AbortSignal.any([signal, AbortSignal.timeout(VERSION_MS)]));
  const { exitCode, stdout, stderr } = running.evidence();
  return exitCode === 0 ? /\d+\.\d+[\w.+-]{0,40}/.exec(`${stdout}\n${stderr}`)?.[0] : undefined;
}

const createWritten = () => ({ paths: [] as string[] });

/** Writes the agent's files, and gives the program to start. `expanded` is the target with its variables filled in. */
export async function prepareAgent(
  context: StepContext,
  target: Target,
  options: z.infer<z.ZodObject<typeof startShape>>,
  model: ScenarioModel,
) {
  const { scenario, signal } = context;
  const { job, processes, lookup } = scenario;
  // The command is expanded apart, since a shell string needs its values quoted.
  const expanded = scenario.expand({ ...target, command: [] });
  const { args, envs, files } = await planSetup(expanded, job.settings.driver ?? "line", options);
  // A rule from an earlier start must not outlive it.
  const written = scenario.shared(createWritten);
  removeWritten(written.paths, scenario);
  await writeStep.run(files, context);
  written.paths = Object.keys(files);

  const command = job.agent
    ? readAgentCommand(job.agent, [job.context.cwd, job.checkout], lookup, job.context.env)
    : programOf(target.command, lookup);
  const env = mergeEnvironments(processes.env, ...envs, command.env, options.env, model.env(job.settings.backend));
  scenario.agentPlace = { cwd: resolve(scenario.workspace, options.cwd ?? "."), mode: options.mode };
  if (target.version?.args) {
    const program = { argv: [...command.argv, ...target.version.args], env };
    // A program that cannot start is reported by the driver, with its screen.
    if (!versions.has(job))
      versions.set(
        job,
        askVersion(scenario, program, signal).catch(() => undefined),
      );
    scenario.recordAgentVersion(await versions.get(job));
  }
  return { expanded, program: { argv: [...command.argv, ...args, ...(options.args ?? [])], cwd: options.cwd, env } };
}

import { resolve } from "node:path";
import type { Target } from "../../core/formats/config.ts";
import { type StepEvidence, StepFailure } from "../process/failure.ts";
import type { Job } from "../scenario/job.ts";
import { modelForStep } from "../scenario/model.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { StepContext } from "../scenario/step-kind.ts";
import { mergeEnvironments, programOf, readAgentCommand } from "./agent-command.ts";
import { Session } from "./session.ts";
import type { Waiting } from "./waiting.ts";

export interface StartOptions extends Waiting {
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
}

/** The scenario's one running agent. */
function createAgentSlot(scenario: Scenario) {
  const slot: { session?: Session } = {};
  scenario.defer(() => slot.session?.terminal.close());
  return slot;
}

function targetOf({ job: { config, settings } }: Scenario): Target {
  const target = config.targets[settings.target ?? ""];
  if (!target) throw new StepFailure("blocked", "an agent step needs a target; define one under `targets:` in ft.yaml");
  return target;
}

/** Whether the agent has come up in each job: `false` once it has failed to, until it does. */
const hasStarted = new WeakMap<Job, boolean>();

/** An agent that has only ever hung gets a fifth of the time, so that a whole suite does not wait on it in turn. */
async function awaitStart(session: Session, { startTimeout }: Target, { scenario: { job }, signal }: StepContext) {
  try {
    await session.awaitStart(hasStarted.get(job) === false ? startTimeout / 5 : startTimeout, signal);
    hasStarted.set(job, true);
  } catch (error) {
    if (!hasStarted.has(job) && !signal.aborted) hasStarted.set(job, false);
    throw error;
  }
}

/** Starts the agent, after ending the one before it. */
export async function startAgent(options: StartOptions, context: StepContext): Promise<StepEvidence> {
  const { scenario, signal } = context;
  const { agent, checkout, settings } = scenario.job;
  const target = targetOf(scenario);
  const model = await modelForStep(context, target.kinds);
  const slot = scenario.shared(createAgentSlot);
  await slot.session?.terminal.close();
  const program = agent
    ? readAgentCommand(agent, [scenario.job.context.cwd, checkout], scenario.lookup, scenario.job.context.env)
    : programOf(target.command, scenario.lookup);
  const layers = [scenario.expand(target.env), program.env, options.env ?? {}, model.env(settings.backend)];
  const launch = {
    context: scenario.job.context,
    argv: [...program.argv, ...(options.args ?? [])],
    cwd: resolve(scenario.workspace, options.cwd ?? "."),
    env: mergeEnvironments(scenario.env, ...layers),
  };
  slot.session = new Session(launch, target, model);
  await awaitStart(slot.session, target, context);
  return slot.session.settle(options, signal);
}

/** Does one thing to the running agent, then waits. */
export async function driveAgent(act: (session: Session) => void, waiting: Waiting, context: StepContext) {
  const { scenario, signal } = context;
  await modelForStep(context, targetOf(scenario).kinds);
  const { session } = scenario.shared(createAgentSlot);
  if (!session) throw new StepFailure("blocked", "no agent is running; put an `agent` step before this one");
  act(session);
  return session.settle(waiting, signal);
}

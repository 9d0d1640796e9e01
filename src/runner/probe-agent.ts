import { modeOf } from "../core/formats/target.ts";
import { offersTools } from "../model/traffic/exchange.ts";
import { hostEnvironment, stepEnvironment } from "./process/environment.ts";
import { asFailure, withinDeadline } from "./process/failure.ts";
import type { Job } from "./scenario/job.ts";
import { modelForStep } from "./scenario/model.ts";
import { findMisfits } from "./scenario/neutral-tools.ts";
import { noObservations, redactorFor, Scenario } from "./scenario/scenario.ts";
import type { StepContext } from "./scenario/step-kind.ts";
import { requireTarget } from "./scenario/target.ts";
import { agentSteps } from "./steps/agent.ts";
import { prepareAgent } from "./steps/prepare-agent.ts";

export interface Probe {
  version: string | undefined;
  /** What is wrong with each entry of the target's `tools`. Absent if it has none, or the agent's were not seen. */
  misfits?: string[];
  /** Why the agent's tools were not seen. */
  failure?: string;
}

/** Gives the agent one message, and stops at the first main request that offers tools. */
async function compareTools(context: StepContext): Promise<string[] | undefined> {
  const { scenario } = context;
  const target = requireTarget(scenario.job);
  const model = await modelForStep(context, target.kinds);
  if (!Object.keys(target.tools ?? {}).length) return void (await prepareAgent(context, target, {}, model));

  const mainRequests = () => model.server.exchanges.flatMap(({ request }) => (request.kind === "main" ? request : []));
  const offered = () => mainRequests().find(offersTools)?.tools;
  const over = new AbortController();
  void model.timeline.until(() => offered() !== undefined, over.signal).then(() => over.abort());
  const step = { ...context, signal: AbortSignal.any([context.signal, over.signal]) };
  // With nobody to ask, an agent may hold back the tools that need approval. The stub tier calls none.
  const mode = modeOf(target, scenario.job.settings.driver ?? "line", "unrestricted") && "unrestricted";
  try {
    await agentSteps.agent.run({ mode }, step);
    await agentSteps.type.run({ text: "Say hello." }, step);
  } catch (error) {
    if (!offered()) throw error;
  } finally {
    over.abort();
  }
  if (!mainRequests().length) throw new Error("the agent ended its turn with no main request");
  const expanded = { ...target, tools: scenario.expand(target.tools) };
  return findMisfits(expanded, offered() ?? [], { cwd: scenario.workspace, mode });
}

/** Starts a job's agent as a scenario would, to learn its version and whether the target's `tools` fit it. */
export async function probeAgent(job: Job): Promise<Probe> {
  const { context, config } = job;
  const observed = noObservations();
  const host = hostEnvironment(context, job.checkout, job.suiteName);
  // No folder can have this slug, so no script.yaml is read.
  const scenario = new Scenario(job, ".probe", stepEnvironment(host, config.env), observed);
  const compare = (signal: AbortSignal) => compareTools({ id: "probe", scenario, signal });
  const found = await withinDeadline(config.timeout, compare, context.interrupted).then(
    (misfits) => ({ misfits }),
    (error) => ({ failure: redactorFor(job, scenario)([asFailure(error).message])[0] }),
  );
  await scenario.close();
  context.signal.throwIfAborted();
  context.interrupted.throwIfAborted();
  return { version: observed.agentVersion, ...found };
}

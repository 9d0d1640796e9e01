import { messageOf } from "../util/errors.ts";
import { asFailure, CLEAN_UP_MS, StepFailure, withinDeadline } from "./process/failure.ts";
import type { JobListener } from "./scenario/job.ts";
import { runWithModel } from "./scenario/model.ts";
import type { Observations, Scenario } from "./scenario/scenario.ts";
import type { Step } from "./scenario/step-kind.ts";

/** `expired` is true when `ms` ran out, and false when the step timed out on a shorter limit of its own. */
async function attempt({ id, kind, options, always, outcome: allowed }: Step, scenario: Scenario, ms: number) {
  let deadline: AbortSignal | undefined;
  const start = (signal: AbortSignal) => {
    deadline = signal;
    const context = { id, scenario, signal, allowed };
    const run = (given: unknown) => kind.run(kind.expandsItself ? given : scenario.expand(given), context);
    return runWithModel(options, context, run);
  };
  const result = await withinDeadline(ms, start, always ? undefined : scenario.job.context.interrupted).catch(
    (error) =>
      deadline?.aborted && !(error instanceof StepFailure)
        ? new StepFailure("timeout", messageOf(error))
        : asFailure(error),
  );
  return { result, expired: deadline?.aborted ?? false };
}

/** Runs the steps in order. After a failure or an interruption only the `always` steps run. */
export async function runSteps(steps: Step[], scenario: Scenario, observed: Observations, listen: JobListener) {
  const { context } = scenario.job;
  const running = runInOrder(steps, scenario, observed, listen);
  if (!steps.some(({ always }) => always)) return running;
  const announce = () => listen({ type: "interrupted", slug: scenario.slug });
  context.interrupted.addEventListener("abort", announce);
  context.finishFirst(running);
  await running.finally(() => context.interrupted.removeEventListener("abort", announce));
}

async function runInOrder(steps: Step[], scenario: Scenario, observed: Observations, listen: JobListener) {
  const { config, context } = scenario.job;
  const deadline = performance.now() + config.timeout;
  let stopped = false;
  for (const step of steps) {
    if ((stopped || context.interrupted.aborted) && !step.always) {
      observed.problems.push({ step: step.id, message: "not reached" });
      continue;
    }
    listen({ type: "step", slug: scenario.slug, step: step.id });
    const left = Math.max(deadline - performance.now(), step.always ? CLEAN_UP_MS : 0);
    const own = step.timeout ?? step.kind.timeout ?? Infinity;
    const { result, expired } = await attempt(step, scenario, Math.min(own, left));
    if (!(result instanceof StepFailure)) {
      // The same object is kept, since a deferred task may still add to it.
      observed.steps[step.id] = Object.assign(result, { outcome: "completed" });
      continue;
    }
    const { outcome, evidence } = result;
    const outOfTime = expired && left < own;
    const limit = outOfTime ? `the scenario's ${config.timeout / 1000}s` : `${own / 1000}s`;
    const message = expired ? `timed out after ${limit}: ${result.message}` : result.message;
    observed.steps[step.id] = Object.assign(evidence, { outcome, problem: message });
    if (outcome === step.outcome && !outOfTime) continue;
    observed.problems.push({ step: step.id, message });
    // Once the system has failed, a clean-up step that cannot start must not turn the FAIL into "no verdict".
    observed.blocked ||= outcome === "blocked" && !stopped;
    stopped = true;
  }
}

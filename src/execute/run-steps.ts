import { FtError, messageOf } from "../support/errors.ts";
import { CLEAN_UP_MS, withinDeadline } from "./deadlines.ts";
import type { JobListener } from "./job.ts";
import type { Findings } from "./scenario.ts";
import type { Step } from "./steps/parse-steps.ts";
import { type Scenario, type StepEvidence, StepFailure } from "./steps/step-kind.ts";

/** An error that no step foresaw is the harness's own, so it blocks the run and fails nothing. */
export function asFailure(error: unknown): StepFailure {
  if (error instanceof StepFailure) return error;
  return new StepFailure(
    "blocked",
    error instanceof FtError ? `${error.message}. ${error.nextStep}` : messageOf(error),
  );
}

function attempt(step: Step, scenario: Scenario, ms: number): Promise<StepEvidence | StepFailure> {
  const { id, kind } = step;
  return withinDeadline(ms, async (signal) => {
    const options = kind.expandsItself ? step.options : scenario.expand(step.options);
    return kind.run(options, { id, scenario, signal }).catch((error) => {
      throw signal.aborted && !(error instanceof StepFailure) ? new StepFailure("timeout", messageOf(error)) : error;
    });
  }).catch(asFailure);
}

/** Runs the steps of this tier in order. After a failure only the `always` steps run. */
export async function runSteps(steps: Step[], scenario: Scenario, findings: Findings, listen: JobListener) {
  const { settings, config } = scenario.job;
  const deadline = performance.now() + config.timeout;
  let stopped = false;
  for (const step of steps.filter(({ tiers }) => tiers?.includes(settings.tier) ?? true)) {
    if (stopped && !step.always) {
      findings.problems.push({ step: step.id, message: "not reached" });
      continue;
    }
    listen({ type: "step", slug: scenario.slug, step: step.id });
    const left = Math.max(deadline - performance.now(), step.always ? CLEAN_UP_MS : 0);
    const own = step.timeout ?? step.kind.timeout ?? Infinity;
    const result = await attempt(step, scenario, Math.min(own, left));
    if (!(result instanceof StepFailure)) {
      // The same object is kept, since a deferred task may still add to it.
      findings.steps[step.id] = Object.assign(result, { outcome: "completed" });
      continue;
    }
    const { outcome, evidence } = result;
    const outOfTime = outcome === "timeout" && left < own;
    const limit = outOfTime ? `the scenario's ${config.timeout / 1000}s` : `${own / 1000}s`;
    const message = outcome === "timeout" ? `timed out after ${limit}: ${result.message}` : result.message;
    findings.steps[step.id] = Object.assign(evidence, { outcome, problem: message });
    if (outcome === step.outcome && !outOfTime) continue;
    findings.problems.push({ step: step.id, message });
    // Once the system has failed, a clean-up step that cannot start must not turn the FAIL into "no verdict".
    findings.blocked ||= outcome === "blocked" && !stopped;
    stopped = true;
  }
}

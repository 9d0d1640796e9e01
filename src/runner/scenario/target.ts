import type { Target } from "../../core/formats/target.ts";
import { findTarget } from "../../suite/targets.ts";
import { StepFailure } from "../process/failure.ts";
import type { Job } from "./job.ts";

export const targetOf = ({ config, settings }: Job) => findTarget(config, settings.target);

export function requireTarget(job: Job): Target {
  const target = targetOf(job);
  if (target) return target;
  const mend = "name a built-in one with --target, or define one under `targets:` in ft.yaml";
  throw new StepFailure("blocked", `this step needs a target; ${mend}`);
}

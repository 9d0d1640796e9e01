import * as z from "zod";
import { suggestion } from "../../core/formats/validate.ts";
import { listOf } from "../../core/formats/values.ts";
import { CAPABILITIES, findUnknownNeed } from "../../core/rules/needs.ts";
import { StepFailure } from "../process/failure.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { requireTarget } from "../scenario/target.ts";

/** A scenario whose needs are not met is set aside before any step runs, so this only refuses a need that is unknown. */
export const needsStep = defineStep({
  schema: listOf(z.string().regex(/^[a-z][a-z0-9-]*$/, "write a capability's name, such as edit or read-only")),
  evidence: z.object({}),
  describe: (needs) => needs.join(", "),
  async run(needs, { scenario }) {
    const unknown = findUnknownNeed(needs, requireTarget(scenario.job), scenario.job.settings.driver);
    if (!unknown) return {};
    const mend = "To have one of your own, declare it under the target's `capabilities`.";
    throw new StepFailure("blocked", `"${unknown}" is no capability. ${suggestion(unknown, CAPABILITIES)}${mend}`);
  },
});

import type { Responder } from "../../model/exchange.ts";
import { createScriptedResponder } from "../../model/scripted.ts";
import { createStubResponder } from "../../model/stub.ts";
import type { Timeline } from "../../model/timeline.ts";
import type { Script } from "../../suite/script.ts";
import { type Scenario, StepFailure } from "../steps/step-kind.ts";

export async function responderForTier(scenario: Scenario, script: Script, timeline: Timeline): Promise<Responder> {
  const { tier } = scenario.job.settings;
  if (tier === "stub") return createStubResponder(script.stub);
  if (tier !== "scripted") throw new StepFailure("blocked", `the ${tier} tier has no model to answer with`);
  return createScriptedResponder(script, {
    timeline,
    expand: (text) => scenario.expand(text),
    report: (problem) => scenario.report(problem),
  });
}

import type { Responder } from "../../model/exchange.ts";
import { createScriptedResponder } from "../../model/scripted.ts";
import { createStubResponder } from "../../model/stub.ts";
import type { Timeline } from "../../model/timeline.ts";
import type { Script } from "../../suite/script.ts";
import type { Scenario } from "../steps/step-kind.ts";

export async function responderForTier(scenario: Scenario, script: Script, timeline: Timeline): Promise<Responder> {
  switch (scenario.job.settings.tier) {
    case "stub":
      return createStubResponder(script.stub);
    case "scripted":
      return createScriptedResponder(script, { timeline, expand: scenario.expand, report: scenario.report });
    case "replay":
      return (await import("../live-tiers.ts")).replayResponder(scenario);
    case "live":
      return (await import("../live-tiers.ts")).liveResponder(scenario, timeline);
  }
}

import { join } from "node:path";
import { Journal } from "../../model/journal.ts";
import { type ModelServer, startModelServer } from "../../model/server.ts";
import { Timeline } from "../../model/timeline.ts";
import { parseScript } from "../../suite/script.ts";
import type { Backend } from "../../suite/settings.ts";
import type { Kinds } from "../../suite/target.ts";
import { readIfPresent } from "../../support/files.ts";
import type { Scenario, StepContext } from "../steps/step-kind.ts";
import { responderForTier } from "./responder-for-tier.ts";

export interface ScenarioModel {
  server: ModelServer;
  /** `journal.take()` gives a step's request evidence. */
  journal: Journal;
  timeline: Timeline;
  /** Points a client of that backend at the server. */
  env(backend: Backend): Record<string, string>;
}

const DUMMY_KEY = "ft-dummy-key";

const createTimeline = () => new Timeline();

export const timelineOf = (scenario: Scenario): Timeline => scenario.shared(createTimeline);

async function start(scenario: Scenario) {
  const { job, slug, folder } = scenario;
  const file = `${job.suiteName}/scenarios/${slug}/script.yaml`;
  const script = parseScript(readIfPresent(join(folder, "script.yaml")), file);
  const timeline = timelineOf(scenario);
  const responder = await responderForTier(scenario, script, timeline);
  const own = scenario.expand(script.kinds);
  let kinds = own;
  const server = await startModelServer({
    responder,
    timeline,
    kinds: () => kinds,
    report: (problem) => scenario.report(problem),
  });
  const scripted = job.settings.tier === "scripted" || job.settings.tier === "stub";
  const journal = new Journal(server.exchanges, scripted ? "scripted" : "replies");
  scenario.defer(async () => {
    await server.close();
    await responder.finish?.();
    const late = journal.pending.length ? { late: journal.take() } : {};
    scenario.record("model", { tools: journal.tools, ...late });
  });
  const model: ScenarioModel = {
    server,
    journal,
    timeline,
    env: (backend): Record<string, string> =>
      backend === "openai"
        ? { OPENAI_API_KEY: DUMMY_KEY, OPENAI_BASE_URL: `${server.url}/v1` }
        : { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: server.url },
  };
  const recognise = (given: Kinds) => {
    // Spread twice: the script's kinds come first in order, and also win on a shared name.
    kinds = { ...own, ...given, ...own };
  };
  return { model, recognise };
}

/** The scenario's model server, started on first use. From here on, requests belong to this step and have these kinds. */
export async function modelForStep({ id, scenario }: StepContext, kinds: Kinds): Promise<ScenarioModel> {
  const { model, recognise } = await scenario.shared(start);
  recognise(kinds);
  model.timeline.begin(id);
  return model;
}

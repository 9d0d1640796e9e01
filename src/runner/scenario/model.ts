import { join } from "node:path";
import type { Kinds } from "../../core/formats/config.ts";
import { parseScript, type Script } from "../../core/formats/script.ts";
import type { Backend } from "../../core/formats/settings.ts";
import { loadProtocols } from "../../model/registry.ts";
import { createScriptedResponder, createStubResponder } from "../../model/responders/scripted.ts";
import { type ModelServer, startModelServer } from "../../model/server.ts";
import type { Responder } from "../../model/traffic/exchange.ts";
import { Journal } from "../../model/traffic/journal.ts";
import { Timeline } from "../../model/traffic/timeline.ts";
import { readIfPresent } from "../../util/files.ts";
import type { Scenario } from "./scenario.ts";
import type { StepContext } from "./step-kind.ts";

async function responderForTier(scenario: Scenario, script: Script, timeline: Timeline): Promise<Responder> {
  switch (scenario.job.settings.tier) {
    case "stub":
      return createStubResponder(script.stub);
    case "scripted":
      return createScriptedResponder(script, { timeline, expand: scenario.expand, report: scenario.report });
    case "replay":
      return (await import("./live-tiers.ts")).replayResponder(scenario);
    case "live":
      return (await import("./live-tiers.ts")).liveResponder(scenario, timeline);
  }
}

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
  const server = await startModelServer({ responder, timeline, kinds: () => kinds, report: scenario.report });
  const scripted = job.settings.tier === "scripted" || job.settings.tier === "stub";
  const journal = new Journal(server.exchanges, scripted ? "scripted" : "replies");
  scenario.defer(async () => {
    await server.close();
    await responder.finish?.();
    const late = journal.pending.length ? { late: journal.take() } : {};
    scenario.record("model", { tools: journal.tools, ...late });
  });
  const protocols = await loadProtocols();
  const model: ScenarioModel = {
    server,
    journal,
    timeline,
    env(backend) {
      const { keyVariable, urlVariable, basePath } = protocols[backend].client;
      return { [keyVariable]: DUMMY_KEY, [urlVariable]: server.url + basePath };
    },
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

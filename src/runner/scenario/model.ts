import { join } from "node:path";
import { parseScript, type Script } from "../../core/formats/script.ts";
import type { Backend } from "../../core/formats/settings.ts";
import type { Kinds } from "../../core/formats/traffic.ts";
import { loadProtocols } from "../../model/registry.ts";
import { createScriptedResponder, createStubResponder, type Translate } from "../../model/responders/scripted.ts";
import { type ModelServer, startModelServer } from "../../model/server.ts";
import type { Responder } from "../../model/traffic/exchange.ts";
import { GivenWords } from "../../model/traffic/given-words.ts";
import { Journal } from "../../model/traffic/journal.ts";
import { Timeline } from "../../model/traffic/timeline.ts";
import { readIfPresent } from "../../util/files.ts";
import { isRecord } from "../../util/json.ts";
import { type StepEvidence, StepFailure } from "../process/failure.ts";
import type { Scenario } from "./scenario.ts";
import type { StepContext } from "./step-kind.ts";
import { targetOf } from "./target.ts";
import { variablesIn } from "./variables.ts";

async function responderForTier(scenario: Scenario, script: Script, timeline: Timeline): Promise<Responder> {
  const { expand, report } = scenario;
  switch (scenario.job.settings.tier) {
    case "stub":
      return createStubResponder(script.stub);
    case "scripted": {
      const { replies: standing = {}, finish } = targetOf(scenario.job) ?? {};
      const translate: Translate = async (call, request) => {
        const { exchanges } = (await scenario.shared(start)).model.server;
        const earlier = exchanges.map((exchange) => exchange.request);
        return (await import("./neutral-tools.ts")).translate(scenario, call, request, earlier);
      };
      const conclude = finish && (await import("./neutral-tools.ts")).concluderOf(finish);
      const whyUnused = () =>
        scenario
          .shared(createAgentUse)
          .dialogs.map((step) => `; step ${step} left a dialog unanswered`)
          .join("");
      return createScriptedResponder(script, { timeline, expand, report, standing, translate, conclude, whyUnused });
    }
    case "replay":
      return (await import("./live-tiers.ts")).replayResponder(scenario);
    case "live":
      return (await import("./live-tiers.ts")).liveResponder(scenario);
  }
}

export interface ScenarioModel {
  server: ModelServer;
  /** `journal.take()` gives a step's request evidence. */
  journal: Journal;
  timeline: Timeline;
  givenWords: GivenWords;
  /** Points a client of that backend at the server. */
  env(backend: Backend): Record<string, string>;
}

const DUMMY_KEY = "ft-dummy-key";

const createTimeline = () => new Timeline();

export const timelineOf = (scenario: Scenario): Timeline => scenario.shared(createTimeline);

/** A system that was handed a proxy must still reach loopback directly. */
function proxyExemption(env: Record<string, string | undefined>): Record<string, string> {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return {};
  const given = env.no_proxy || env.NO_PROXY;
  const hosts = given === "*" ? given : [given || [], "127.0.0.1"].flat().join(",");
  return { NO_PROXY: hosts, no_proxy: hosts };
}

const createAgentUse = () => ({ lastAgentStep: undefined as string | undefined, dialogs: [] as string[] });

/** An agent that is ended at a dialog has not asked for the rest of the script. */
export const noteOpenDialog = (scenario: Scenario, step: string) =>
  void scenario.shared(createAgentUse).dialogs.push(step);

async function start(scenario: Scenario) {
  const { job, slug, folder, report, block } = scenario;
  const { tier, backend } = job.settings;
  const file = `${job.suiteName}/scenarios/${slug}/script.yaml`;
  const script = parseScript(readIfPresent(join(folder, "script.yaml")), file);
  const timeline = timelineOf(scenario);
  const responder = await responderForTier(scenario, script, timeline);
  const own = scenario.expand(script.kinds);
  let kinds = own;
  const harmless = [...script.harmless, ...(targetOf(scenario.job)?.harmless ?? [])];
  const server = await startModelServer({
    responder,
    timeline,
    kinds: () => kinds,
    backend,
    harmless,
    report,
    block,
    network: scenario.network,
  });
  const journal = new Journal(server.exchanges, tier === "scripted" || tier === "stub" ? "scripted" : "replies");
  scenario.defer(async () => {
    await server.close();
    // Once a step has failed, it goes without saying that the rest of a script was not used.
    if (tier !== "scripted" || !scenario.problems.some(({ step }) => step)) await responder.finish?.();
    const late = journal.pending.length ? { late: journal.take() } : {};
    const backends = [...new Set(server.exchanges.map(({ request }) => request.backend))];
    scenario.record("model", { tools: journal.tools, backends, unanswered: server.unanswered.list, ...late });
  });
  scenario.model = { url: server.url, key: DUMMY_KEY };
  const protocols = await loadProtocols();
  const model: ScenarioModel = {
    server,
    journal,
    timeline,
    givenWords: new GivenWords(server.exchanges),
    env(spoken) {
      const { keyVariable, urlVariable, basePath } = protocols[spoken].client;
      const exemption = proxyExemption({ ...scenario.processes.env, ...targetOf(scenario.job)?.env });
      return { [keyVariable]: DUMMY_KEY, [urlVariable]: server.url + basePath, ...exemption };
    },
  };
  /** From here on, requests belong to this step and have these kinds. */
  const begin = (step: string, given: Kinds) => {
    // Spread twice: the script's kinds come first in order, and also win on a shared name.
    kinds = { ...own, ...given, ...own };
    if (timeline.step !== step) timeline.begin(step);
  };
  return { model, begin };
}

/** The scenario's model server, started on first use, for a step that drives an agent and takes its own evidence. */
export async function modelForStep({ id, scenario }: StepContext, kinds: Kinds): Promise<ScenarioModel> {
  const { model, begin } = await scenario.shared(start);
  scenario.shared(createAgentUse).lastAgentStep = id;
  begin(id, kinds);
  return model;
}

/**
 * Lets any other step use the model, through `model: true` or a `${model.…}` variable. An application that an earlier
 * step started may ask the model during this one, so each step then gets the requests that came during it. Once an
 * agent has run, requests wait for the next agent step instead, unless this step says `model: true`.
 */
export async function runWithModel(
  options: unknown,
  { id, scenario }: StepContext,
  run: (options: unknown) => Promise<StepEvidence>,
): Promise<StepEvidence> {
  const use = scenario.shared(createAgentUse);
  const launch = isRecord(options) && options.model === true && "command" in options ? options : undefined;
  const asks = Boolean(launch) || variablesIn(options).some((name) => name.startsWith("model."));
  if (!asks && !scenario.model) return run(options);
  const { model, begin } = await scenario.shared(start);
  if (!launch && use.lastAgentStep) return run(options);
  begin(id, targetOf(scenario.job)?.kinds ?? {});
  if (launch && !use.lastAgentStep) model.journal.forgetHistory();
  const addTraffic = (evidence: StepEvidence) => {
    const owns = use.lastAgentStep !== id && (launch || model.journal.pending.length > 0);
    return Object.assign(evidence, owns && model.journal.take());
  };
  const env = launch && { ...model.env(scenario.job.settings.backend), ...(launch.env as object) };
  try {
    return addTraffic(await run(launch ? { ...launch, env } : options));
  } catch (error) {
    if (error instanceof StepFailure) addTraffic(error.evidence);
    throw error;
  }
}

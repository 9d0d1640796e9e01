import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { parseScript } from "../../src/core/formats/script.ts";
import { createScriptedResponder } from "../../src/model/responders/scripted.ts";
import { startModelServer } from "../../src/model/server.ts";
import { Journal } from "../../src/model/traffic/journal.ts";
import { Timeline } from "../../src/model/traffic/timeline.ts";

/** A model server that follows the text of a script.yaml until the test ends. */
export async function serveScript(yaml, kinds = {}) {
  const script = parseScript(Buffer.from(yaml), "script.yaml");
  const problems = [];
  const report = (problem) => problems.push(problem);
  const timeline = new Timeline();
  const responder = createScriptedResponder(script, { timeline, report, expand: (text) => text });
  const server = await startModelServer({ responder, timeline, report, kinds: () => ({ ...script.kinds, ...kinds }) });
  onTestFinished(() => server.close());
  return {
    ...server,
    problems,
    timeline,
    journal: new Journal(server.exchanges, "scripted"),
    finish: () => responder.finish(),
    anthropic: new Anthropic({ baseURL: server.url, apiKey: "none", maxRetries: 0 }),
    openai: new OpenAI({ baseURL: `${server.url}/v1`, apiKey: "none", maxRetries: 0 }),
  };
}

import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { parseScript } from "../../src/core/formats/script.ts";
import { createScriptedResponder } from "../../src/model/responders/scripted.ts";
import { startModelServer } from "../../src/model/server.ts";
import { Journal } from "../../src/model/traffic/journal.ts";
import { Timeline } from "../../src/model/traffic/timeline.ts";

/** A model server that lasts until the test ends. `create` makes its responder, given where to send blame. */
export async function serve(create, options) {
  const [problems, blocks] = [[], []];
  const blame = { report: (problem) => problems.push(problem), block: (problem) => blocks.push(problem) };
  const timeline = new Timeline();
  const responder = create({ ...blame, timeline });
  const server = await startModelServer({
    responder,
    timeline,
    kinds: () => ({}),
    keepBodies: true,
    ...blame,
    ...options,
  });
  onTestFinished(() => server.close());
  return {
    ...server,
    problems,
    blocks,
    timeline,
    journal: new Journal(server.exchanges, "scripted"),
    finish: () => responder.finish(),
    anthropic: new Anthropic({ baseURL: server.url, apiKey: "none", maxRetries: 0 }),
    openai: new OpenAI({ baseURL: `${server.url}/v1`, apiKey: "none", maxRetries: 0 }),
  };
}

/** One that follows the text of a script.yaml. */
export function serveScript(yaml, kinds = {}) {
  const script = parseScript(Buffer.from(yaml), "script.yaml");
  return serve((given) => createScriptedResponder(script, { ...given, expand: (text) => text }), {
    kinds: () => ({ ...script.kinds, ...kinds }),
    harmless: script.harmless,
  });
}

/** One whose main requests get these replies. */
export const serveReplies = (...main) => serveScript(JSON.stringify({ replies: { main } }));

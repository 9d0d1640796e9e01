import { onTestFinished } from "vitest";
import { configSchema } from "../../src/core/formats/config.ts";
import { createRedactor } from "../../src/core/redact/redact.ts";
import { createForwardingResponder } from "../../src/model/responders/forward.ts";
import { Generaliser } from "../../src/model/responders/generalise.ts";
import { withRecording } from "../../src/model/responders/recorder.ts";
import { parseRecording, renderRecording, shorten } from "../../src/model/responders/recording.ts";
import { createReplayResponder } from "../../src/model/responders/replay.ts";
import { listenOnLoopback } from "../../src/util/loopback.ts";
import { serve } from "./model-server.js";

export const KEY = "the-real-key-0123456789";

const generaliser = () =>
  new Generaliser({ redact: createRedactor(configSchema.parse({}), []), tokens: {}, lookup() {}, vary: [] });

/** The live tier in front of a provider on loopback. `stop` ends the run, and gives its recording. */
export async function serveLive({ url }, { variables, model } = {}) {
  const keys = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY, GEMINI_API_KEY: KEY };
  const urls = { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, GOOGLE_GEMINI_BASE_URL: url };
  const options = { live: { maxRequests: 1000, model }, variables: { ...keys, ...urls, ...variables } };
  let recorded;
  const server = await serve((blame) =>
    withRecording(createForwardingResponder({ ...options, ...blame }), generaliser(), (given) => {
      recorded = given;
    }),
  );
  async function stop() {
    await server.close();
    await server.finish();
    const text = renderRecording([{ backend: "anthropic", exchanges: shorten(recorded.exchanges) }]);
    return { text, unfaithful: recorded.unfaithful };
  }
  return { ...server, stop };
}

/** The replay tier on the text of a replay.yaml. */
export const serveReplay = (text) =>
  serve(({ report }) =>
    createReplayResponder(parseRecording(Buffer.from(text), "replay.yaml")[0], generaliser(), report),
  );

/** A plain HTTP server that hands each request to the next of `handlers`, and keeps them in `seen`. */
export async function serveHttp(...handlers) {
  const seen = [];
  const server = await listenOnLoopback(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    seen.push({ url: request.url, headers: request.headers, body: Buffer.concat(chunks).toString() });
    (handlers.length > 1 ? handlers.shift() : handlers[0])(response);
  });
  onTestFinished(server.close);
  return { ...server, seen };
}

export const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

export const eventText = (events) =>
  events.map((event) => `event: ${event.type ?? "message"}\ndata: ${JSON.stringify(event)}\n\n`).join("");

export const events = (list) => (response) =>
  response.writeHead(200, { "content-type": "text/event-stream" }).end(eventText(list));

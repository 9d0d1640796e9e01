import type { IncomingMessage, ServerResponse } from "node:http";
import { text as readBody } from "node:stream/consumers";
import * as z from "zod";
import type { Kinds } from "../core/formats/config.ts";
import { BACKENDS, DEFAULT_BACKEND } from "../core/formats/settings.ts";
import { compilePattern } from "../core/formats/values.ts";
import { messageOf } from "../util/errors.ts";
import { type Loopback, listenOnLoopback } from "../util/loopback.ts";
import { loadProtocols } from "./registry.ts";
import { type Exchange, type ModelRequest, NO_USAGE, type Reply, type Responder } from "./traffic/exchange.ts";
import type { Timeline } from "./traffic/timeline.ts";

export interface ServerOptions {
  responder: Responder;
  timeline: Timeline;
  /** Read at each request, since it may differ from step to step. */
  kinds(): Kinds;
  /** Hears of each request that could not be answered. */
  report(problem: string): void;
}

export interface ModelServer extends Loopback {
  /** In order of arrival. */
  exchanges: Exchange[];
}

/** A client that loops without end is stopped before it fills the memory. */
const MAX_REQUESTS = 2000;

/** With no marker found, a request is `main`, unless `main` has markers of its own. */
function kindOf(system: string, kinds: Kinds): string {
  const found = Object.entries(kinds).find(([, markers]) => markers.some((one) => compilePattern(one).test(system)));
  return found?.[0] ?? ("main" in kinds ? "unknown" : "main");
}

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** Serves every protocol on one port. A request's path says which one it speaks. */
export async function startModelServer({ responder, timeline, kinds, report }: ServerOptions): Promise<ModelServer> {
  const protocols = await loadProtocols();
  const exchanges: Exchange[] = [];
  const started = performance.now();

  async function sendReply(response: ServerResponse, request: ModelRequest, reply: Reply, serial: number) {
    const protocol = protocols[request.backend];
    const { verbatim, error } = reply;
    if (verbatim)
      return void response.writeHead(verbatim.status, { "content-type": verbatim.contentType }).end(verbatim.body);
    if (error) return sendJson(response, error.status, protocol.writeError(error.status, error.message));
    const { content, ending } = request.stream
      ? protocol.writeStream(reply, request, serial)
      : { content: [], ending: [JSON.stringify(protocol.writeReply(reply, request, serial))] };
    response.writeHead(200, { "content-type": request.stream ? "text/event-stream" : "application/json" });
    response.write(content.join(""));
    await reply.ending;
    if (reply.cut) response.socket?.end();
    else response.end(ending.join(""));
  }

  async function answer(request: ModelRequest, response: ServerResponse): Promise<void> {
    const exchange: Exchange = { request, atMs: Math.round(performance.now() - started), open: true };
    const serial = exchanges.push(exchange);
    const hungUp = new AbortController();
    response.on("close", () => hungUp.abort());
    timeline.add(`asked ${request.kind}`);
    try {
      exchange.reply = await responder.respond(exchange, hungUp.signal);
    } catch (error) {
      if (!hungUp.signal.aborted) report(messageOf(error));
      exchange.reply = { calls: [], usage: NO_USAGE, error: { status: 400, message: `ft: ${messageOf(error)}` } };
    }
    await sendReply(response, request, exchange.reply, serial);
    exchange.open = false;
    timeline.add(`answered ${request.kind}`);
  }

  async function route(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url ?? "";
    const endpoint = incoming.method === "POST" ? (path.split("?")[0] as string) : "";
    const backend = BACKENDS.find((name) => protocols[name].matches(endpoint));
    const protocol = protocols[backend ?? DEFAULT_BACKEND];
    const refuse = (status: number, why: string) => sendJson(response, status, protocol.writeError(status, why));
    const body = await readBody(incoming);
    if (!backend) {
      const [ready] = BACKENDS.flatMap((name) => protocols[name].answerWithoutModel(endpoint, body) ?? []);
      return ready ? sendJson(response, 200, ready) : refuse(404, `ft serves no ${path}`);
    }
    if (exchanges.length >= MAX_REQUESTS) return refuse(400, `ft answers at most ${MAX_REQUESTS} requests`);
    let request: ModelRequest;
    try {
      const read = protocol.readRequest(JSON.parse(body), endpoint);
      const raw = { path, headers: incoming.headers, body };
      request = { ...read, backend, kind: kindOf(read.system, kinds()), raw };
    } catch (error) {
      const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      report(`a model request was malformed: ${why}`);
      return refuse(400, why);
    }
    await answer(request, response);
  }

  const loopback = await listenOnLoopback((incoming, response) => {
    // Only a client that hung up in mid-request gets here.
    route(incoming, response).catch(() => response.destroy());
  });
  return { ...loopback, exchanges };
}

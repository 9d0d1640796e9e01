import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { BACKENDS, type Backend, DEFAULT_BACKEND } from "../core/formats/settings.ts";
import type { Kinds } from "../core/formats/traffic.ts";
import { codeOf, messageOf } from "../util/errors.ts";
import { type Loopback, listenOnLoopback, type Network } from "../util/loopback.ts";
import { asUnreadable, decodeBody, receiveBytes } from "./receive.ts";
import { loadProtocols } from "./registry.ts";
import { sendError, sendJson, sendPart, sendReply } from "./send.ts";
import { type Exchange, errorReply, type ModelRequest, type Reply, type Responder } from "./traffic/exchange.ts";
import { History } from "./traffic/history.ts";
import { kindOf } from "./traffic/kinds.ts";
import type { Timeline } from "./traffic/timeline.ts";
import { type Blame, Unanswered } from "./traffic/unanswered.ts";

export interface ServerOptions extends Blame {
  responder: Responder;
  timeline: Timeline;
  /** Read at each request, since it may differ from step to step. */
  kinds(): Kinds;
  /** Gives the shape of an error when nothing in the request says which API it is meant for. */
  backend?: Backend;
  /** Paths that ft does not serve, and that the system does without. */
  harmless?: string[];
  /** Keeps each request's `raw.body` once it is answered. */
  keepBodies?: boolean;
  network?: Network;
}

export interface ModelServer extends Loopback {
  /** In order of arrival. */
  exchanges: Exchange[];
  unanswered: Unanswered;
}

const CHARACTERS_PER_TOKEN = 4;
const LONGEST_PATH = 500;

const pathIn = (url: string) => url.split("?")[0] as string;

/** Serves every protocol on one port. A request's path says which one it speaks. */
export async function startModelServer(options: ServerOptions): Promise<ModelServer> {
  const { responder, timeline, kinds, report, backend: expected = DEFAULT_BACKEND } = options;
  const protocols = await loadProtocols();
  const history = new History();
  const harmless = [options, ...Object.values(protocols)].flatMap((one) => one.harmless ?? []);
  const unanswered = new Unanswered(options, harmless);
  const started = performance.now();

  async function decide(exchange: Exchange, serial: number, response: ServerResponse, hungUp: AbortSignal) {
    const { request } = exchange;
    const protocol = protocols[request.backend];
    if (request.fault && responder.strict) {
      const message = `a provider would refuse this ${request.kind} request: ${request.fault.message}`;
      report(message);
      return errorReply({ ...request.fault, message: `ft: ${message}` });
    }
    const reply: Reply = await responder.respond(exchange, hungUp, (head, text) => sendPart(response, head, text));
    if (reply.verbatim && !reply.body) return reply;
    const body = reply.body ?? protocol.writeReply(reply, request, serial);
    const names = [...reply.calls.map(({ id }) => id), ...(protocol.namesOf?.(body, request) ?? [])];
    if (!reply.error) history.remember(exchange, names);
    return { ...reply, body };
  }

  async function answer(request: ModelRequest, response: ServerResponse): Promise<void> {
    const atMs = Math.round(performance.now() - started);
    const exchange: Exchange = { request, step: timeline.step, atMs, open: true };
    const serial = history.add(exchange);
    const hungUp = new AbortController();
    response.on("close", () => {
      exchange.hungUp = exchange.open;
      hungUp.abort();
    });
    timeline.add(`asked ${request.kind}`);
    try {
      const reply = await decide(exchange, serial, response, hungUp.signal).catch((error) => {
        if (!hungUp.signal.aborted) report(messageOf(error));
        return errorReply({ status: 400, message: `ft: ${messageOf(error)}` });
      });
      exchange.reply = reply;
      await sendReply(response, protocols[request.backend], { request, reply }, hungUp.signal);
    } finally {
      if (!options.keepBodies) request.raw.body = "";
      exchange.open = false;
      timeline.add(`answered ${request.kind}`);
    }
  }

  /** For a path that ft does not serve, the header that carries the key tells the API. */
  function guessBackend({ headers }: IncomingMessage): Backend {
    const uses = (name: Backend) => (protocols[name].upstream.keys[0]?.header ?? "") in headers;
    return [expected, ...BACKENDS].find(uses) ?? expected;
  }

  async function route(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "", url = "", headers } = incoming;
    const path = pathIn(url);
    const serving = (has: (name: Backend) => unknown) => (method === "POST" ? BACKENDS.find(has) : undefined);
    const served = serving((name) => protocols[name].matches(path) || protocols[name].answerWithoutModel(path, 0));
    const backend = served ?? guessBackend(incoming);
    const protocol = protocols[backend];
    const turnAway = (how: "unserved" | "refused", status: number, why: string) => {
      unanswered[how]({ step: timeline.step, method, path: path.slice(0, LONGEST_PATH), status, why });
      sendError(response, protocol, { status, message: `ft: ${method} ${path}: ${why}` });
    };
    const bytes = await receiveBytes(incoming, served ? protocol.maxBytes : 0);
    if (!served) return turnAway("unserved", 404, "it serves no such path");
    if (!headers.host && incoming.httpVersion === "1.1") return turnAway("refused", 400, "it has no Host header");
    if (history.full) return turnAway("refused", 400, history.full);
    let request: ModelRequest;
    try {
      const { text, json } = decodeBody(bytes, incoming, protocol.maxBytes);
      const ready = protocol.answerWithoutModel(path, Math.ceil(text.length / CHARACTERS_PER_TOKEN));
      if (ready) return sendJson(response, 200, ready);
      const read = protocol.readRequest(json, path, history.recall);
      request = { ...read, backend, kind: kindOf(read, kinds()), raw: { path: url, headers, body: text } };
    } catch (error) {
      const { status, message, byFtsLimit } = asUnreadable(error, protocol.maxBytes);
      return turnAway(byFtsLimit ? "unserved" : "refused", status, message);
    }
    await answer(request, response);
  }

  /** Node's parser met bytes that are not HTTP/1, or the connection broke. */
  function refuseBytes(error: Error, socket: Duplex): void {
    const code = codeOf(error) ?? "";
    if (!code.startsWith("HPE_") || code === "HPE_INVALID_EOF_STATE" || !socket.writable) return void socket.destroy();
    const status = code === "HPE_HEADER_OVERFLOW" ? 431 : 400;
    const why = `the request is malformed as HTTP/1: ${error.message}`;
    unanswered.refused({ step: timeline.step, method: "?", path: "?", status, why });
    endWithError(socket, status, why);
  }

  function refuseTunnel({ url = "" }: IncomingMessage, socket: Duplex): void {
    const why = "it is not a proxy";
    unanswered.unserved({
      step: timeline.step,
      method: "CONNECT",
      path: pathIn(url).slice(0, LONGEST_PATH),
      status: 404,
      why,
    });
    // Node has let go of this socket, so nothing else would catch its errors or close it.
    socket.on("error", () => {}).on("finish", () => socket.destroy());
    endWithError(socket, 404, why);
  }

  function endWithError(socket: Duplex, status: number, why: string): void {
    const body = JSON.stringify(protocols[expected].writeError({ status, message: `ft: ${why}` }));
    const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\ncontent-type: application/json\r\nconnection: close`;
    socket.end(`${head}\r\n\r\n${body}`);
  }

  function listener(incoming: IncomingMessage, response: ServerResponse): void {
    route(incoming, response).catch((error) => {
      // A client that hung up in mid-request has asked for nothing.
      if (incoming.complete) options.block(`ft's model server failed on a request: ${messageOf(error)}`);
      response.destroy();
    });
  }

  // Left to itself, Node would answer some requests, and they would be in no evidence.
  const server = createServer({ requireHostHeader: false }, listener)
    .on("checkExpectation", listener)
    .on("connect", refuseTunnel)
    .on("clientError", refuseBytes);
  const loopback = await listenOnLoopback(server, options.network);
  return { ...loopback, exchanges: history.exchanges, unanswered };
}

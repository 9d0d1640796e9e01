import { type Rule, STATELESS_REVISION } from "../../core/formats/mcp-server.ts";
import { messageOf } from "../../util/errors.ts";
import { isRecord, parseExactJson, stringifyJson, tryParseJson } from "../../util/json.ts";
import { shorten } from "../../util/text.ts";
import { StepFailure } from "../process/failure.ts";
import { whyMessageMisfits, whyNotJsonRpc, whyResultMisfits } from "./message-rules.ts";
import type { Answer, Use } from "./use.ts";
import type { Fields, Outgoing, Receiver, Transport, WireLog } from "./wire.ts";

/** What a server may send between two answers before ft calls it a flood. */
const FLOOD = { messages: 100_000, bytes: 64 * 1024 * 1024 };

/** JSON-RPC allows an error with no id only for a message that could not be read. */
const UNREADABLE = [-32700, -32600];

export interface Reply {
  answer: Answer;
  /** The result as JSON.parse reads it, for validators that know neither a bigint nor ft's markers. */
  plain?: unknown;
  /** The JSON-RPC error inside an HTTP refusal. */
  errorInBody?: Fields | undefined;
  /** The HTTP response's status and headers. */
  http?: Fields | undefined;
}

/** A request or a notification of ft's. */
export interface Call extends Outgoing {
  id: number | undefined;
  method: string;
  params: Fields | undefined;
  use: Use;
  state: "open" | "answered" | "cancelled" | "abandoned";
  http?: Fields;
  progress?: number;
  stream?: AbortController;
  reply: Promise<Reply>;
  settle(reply: Reply): void;
  fail(error: unknown): void;
}

export interface Peer {
  /** A notification, a request, or a reply to no open request. */
  onUnasked(message: Fields): void;
  /** The answer to one of the server's requests. */
  answer(request: Fields, use: Use | undefined): Answer;
}

const isMessage = (value: unknown): value is Fields => isRecord(value) && value.jsonrpc === "2.0";

const answerIn = (message: Fields): Answer => ({
  ...("result" in message && { result: message.result }),
  ...("error" in message && { error: message.error }),
});

/** JSON-RPC over a transport. It matches each reply to its own request, and holds every message to the rules. */
export class Connection implements Receiver {
  revision: string | undefined;
  /** False until the server has accepted the handshake. */
  isOpen = false;
  /** Why no more answers can come. */
  endedBecause: string | undefined;
  /** ft stopped reading, at one of its limits. */
  wasCutOff = false;
  /** Rejects when no more answers can come. */
  readonly ended: Promise<never>;
  transport!: Transport;
  /** Settles once the server has had every answer to its own requests so far. */
  answersDelivered = Promise.resolve();
  private onEnd: (error: unknown) => void = () => {};
  private readonly calls = new Map<unknown, Call>();
  /** The calls that asked for progress, by their tokens. */
  private readonly tokens = new Map<unknown, Call>();
  private lastId = 0;
  private sinceAnswer = { messages: 0, bytes: 0 };
  /** The latest reply that answered nothing, which may explain a request that times out. */
  lastStray: string | undefined;

  /** `current` is the step to which anything belongs that has no request of its own. */
  constructor(
    readonly wire: WireLog,
    public current: Use,
    private readonly peer: Peer,
  ) {
    this.ended = new Promise((_, reject) => {
      this.onEnd = reject;
    });
    this.ended.catch(() => {});
  }

  breach(rule: Rule, problem: string, origin?: Outgoing): void {
    ((origin as Call | undefined)?.use ?? this.current).breach(rule, problem);
  }

  end(reason: string, isLimit = false): void {
    if (isLimit && !this.wasCutOff) {
      this.wasCutOff = true;
      this.transport.abort();
    }
    if (this.endedBecause) return;
    this.endedBecause = reason;
    const failure = new StepFailure("crash", reason);
    this.onEnd(failure);
    for (const call of this.calls.values()) if (call.isOpen()) call.fail(failure);
  }

  /** Sends a request, or with `isRequest: false` a notification. */
  send(
    use: Use,
    method: string,
    params: Fields | undefined,
    { isRequest = true, headers }: Partial<Outgoing> = {},
  ): Call {
    const id = isRequest ? ++this.lastId : undefined;
    const text = stringifyJson({ jsonrpc: "2.0", id, method, params });
    const stream = this.revision === STATELESS_REVISION && !this.transport.server ? new AbortController() : undefined;
    const call = {
      id,
      method,
      params,
      use,
      text,
      isRequest,
      headers,
      stream,
      signal: stream?.signal,
      state: "open",
    } as Call;
    call.reply = new Promise<Reply>((resolve, reject) => {
      call.settle = (reply) => {
        if (call.isOpen()) call.state = "answered";
        resolve({ ...reply, http: call.http });
      };
      call.fail = (error) => {
        if (call.isOpen()) call.state = "abandoned";
        reject(error);
      };
    });
    call.reply.catch(() => {});
    call.isOpen = () => call.state === "open";
    call.onResponse = (http) => {
      call.http = http;
    };
    call.refuse = (status, body) => call.settle(this.refusal(status, body));
    if (isRequest) this.calls.set(id, call);
    if (this.endedBecause) call.fail(new StepFailure("crash", this.endedBecause));
    else
      this.transport.send(call).then(
        () => isRequest || call.settle({ answer: {} }),
        (error) => call.fail(asCrash(error)),
      );
    return call;
  }

  /** Before the handshake is over, the error in the body would pass for the refusal of a request that was never sent. */
  private refusal(httpStatus: number, body: string): Reply {
    const sent = tryParseJson(body);
    const errorInBody = isMessage(sent) && isRecord(sent.error) ? sent.error : undefined;
    const message = `Error POSTing to endpoint: ${shorten(body, 10_000)}`;
    return { answer: { error: { message, ...(this.isOpen && errorInBody), httpStatus } }, errorInBody };
  }

  openCalls = () => [...this.calls.values()].filter((call) => call.isOpen());

  receive(text: string, origin?: Outgoing): boolean {
    if (this.wasCutOff) return true;
    this.wire.received(text);
    const since = this.sinceAnswer;
    since.bytes += text.length;
    if (++since.messages > FLOOD.messages || since.bytes > FLOOD.bytes) {
      const amount = since.bytes > FLOOD.bytes ? "64 MiB" : "100,000 messages";
      this.end(`the server flooded the connection with over ${amount}`, true);
      return true;
    }
    if (!/^\s*[[{]/.test(text) || !text.includes("jsonrpc")) return false;
    let [plain, exact]: unknown[] = [];
    try {
      plain = JSON.parse(text);
    } catch {
      return false;
    }
    const messages = [plain].flat();
    if (!messages.length || !messages.every(isMessage)) return false;
    try {
      exact = parseExactJson(text);
      const breach = (problem: string) => this.breach("json-rpc", problem, origin);
      if (Array.isArray(plain) && this.revision !== "2025-03-26") breach("only revision 2025-03-26 allows a batch");
      if (text.includes("[ft:cut at invalid UTF-8")) breach("a message is not valid UTF-8");
      for (const [at, message] of ([exact].flat() as Fields[]).entries())
        this.take(message, messages[at] as Fields, origin as Call | undefined);
    } catch (error) {
      this.end(`the server sent a message that cannot be read (${messageOf(error)})`, true);
    }
    return true;
  }

  private take(message: Fields, plain: Fields, origin: Call | undefined): void {
    const call = "method" in message ? undefined : this.callAnsweredBy(message, origin);
    const malformed = whyNotJsonRpc(plain);
    if (malformed) this.breach("json-rpc", `${malformed}: ${shorten(stringifyJson(message), 200)}`, call ?? origin);
    if ("method" in message) this.takeUnasked(message, plain, origin);
    else if (call) this.takeAnswer(call, message, plain);
    else {
      const { jsonrpc: _, ...stray } = message;
      this.lastStray = shorten(stringifyJson(message), 200);
      const what = origin && !origin.isRequest ? `the notification ${origin.method}` : "no open request";
      this.breach("stray-reply", `the server sent an answer to ${what}: ${this.lastStray}`, origin);
      this.peer.onUnasked(stray);
    }
  }

  private callAnsweredBy({ id, error }: Fields, origin: Call | undefined): Call | undefined {
    if (id !== undefined && id !== null) return this.calls.get(id);
    // With no id, the cause is known only for an HTTP response, and for the very first message.
    const cause = origin ?? (this.isOpen || this.lastId > 1 ? undefined : this.calls.get(1));
    if (!isRecord(error) || !cause?.isRequest || !cause.isOpen()) return undefined;
    if (!UNREADABLE.includes(error.code as number))
      this.breach("json-rpc", `the error for ${cause.method} lacks the request's id`, cause);
    return cause;
  }

  private takeAnswer(call: Call, message: Fields, plain: Fields): void {
    const { method, params, use, state } = call;
    this.calls.delete(call.id);
    this.sinceAnswer = { messages: 0, bytes: 0 };
    const offered = isRecord(plain.result) ? plain.result.protocolVersion : undefined;
    const revision = this.revision ?? String(offered);
    const misfit = "result" in plain && whyResultMisfits(method, params, plain.result, revision);
    if (misfit) use.breach("message-schema", `the result of ${method} does not fit the schema: ${misfit}`);
    if (state === "cancelled") use.evidence.afterCancel = answerIn(message);
    else if (state === "abandoned") this.peer.onUnasked({ id: message.id, ...answerIn(message) });
    else call.settle({ answer: answerIn(message), plain: plain.result });
  }

  private takeUnasked(message: Fields, plain: Fields, origin: Call | undefined): void {
    const { jsonrpc: _, id, ...body } = message;
    const misfit = whyMessageMisfits(plain);
    if (misfit) this.breach("message-schema", `${plain.method} does not fit the schema: ${misfit}`, origin);
    if (body.method === "notifications/progress" && !misfit) this.takeProgress(body.params as Fields);
    if ("id" in message && !String(body.method).startsWith("notifications/")) {
      if (this.revision === STATELESS_REVISION)
        this.breach(
          "capability",
          `the server sent the request ${body.method}, and in this revision it may send none`,
          origin,
        );
      const text = stringifyJson({ jsonrpc: "2.0", id, ...this.peer.answer(plain, origin?.use) });
      const refuse = (status: number) =>
        this.breach(
          "http-transport",
          `the server refused the answer to its own ${body.method} with HTTP ${status}`,
          origin,
        );
      // If it cannot be delivered, the call that waits on it says so.
      const sending = this.transport.send({ text, isRequest: false, isOpen: () => false, refuse });
      this.answersDelivered = Promise.allSettled([this.answersDelivered, sending]).then(() => {});
    }
    this.peer.onUnasked(body);
  }

  /** Makes the call the owner of its progress token. */
  expectProgress(call: Call): void {
    const meta = call.params?._meta;
    if (!isRecord(meta) || meta.progressToken === undefined) return;
    this.tokens.set(meta.progressToken, call);
    call.use.list("progress");
  }

  private takeProgress(params: Fields): void {
    const { progressToken, ...report } = params;
    const call = this.tokens.get(progressToken);
    if (!call) {
      this.breach("progress", `no request has the progress token ${shorten(stringifyJson(progressToken), 80)}`);
      return;
    }
    call.use.list("progress").add(report);
    const progress = Number(report.progress);
    if (call.progress !== undefined && progress <= call.progress)
      this.breach("progress", `progress must increase, but went from ${call.progress} to ${progress}`, call);
    call.progress = progress;
    // Over HTTP it may have been sent in time, on another stream. A task goes on after its first answer.
    if (call.state === "answered" && this.transport.server && !call.params?.task)
      this.breach("progress", `progress came after the answer to ${call.method}`, call);
  }
}

function asCrash(error: unknown): StepFailure {
  if (error instanceof StepFailure) return error;
  const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : "";
  return new StepFailure("crash", `the connection failed (${messageOf(error).replace(/\s*\n\s*/g, " ")}${cause})`);
}

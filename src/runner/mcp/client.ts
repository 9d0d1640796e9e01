import { REVISIONS, STATELESS_REVISION } from "../../core/formats/mcp-server.ts";
import { isRecord, stringifyJson, valueAt } from "../../util/json.ts";
import { VERSION } from "../../util/package.ts";
import { shorten } from "../../util/text.ts";
import { endsWithin, StepFailure } from "../process/failure.ts";
import { type Call, Connection, type Peer, type Reply } from "./connection.ts";
import { lackedCapability, whyMessageMisfits, whyResultMisfits } from "./message-rules.ts";
import { headerValue, whyFormMisfits } from "./tool-rules.ts";
import { type Answer, BoundedList, type Use } from "./use.ts";
import type { Fields, WireLog } from "./wire.ts";

const CLIENT_INFO = { name: "ft", version: VERSION };
const META = "io.modelcontextprotocol/";

/** What ft asks for unless a step names a revision: the last one that has `initialize`. */
const DEFAULT_REVISION = "2025-11-25";

/** A draft that the SDKs still accept. */
const BEFORE_THE_FIRST = "2024-10-07";

const ROOTS_MS = 1000;

/** How often one call may come back for more input. */
const MOST_ROUNDS = 20;

const NAMED_BY: Record<string, string> = { "tools/call": "name", "prompts/get": "name", "resources/read": "uri" };

/** A refusal of the revision lists those that the server has, and a client should try again with one of them. */
const invitesRetry = ({ answer, errorInBody }: Reply) =>
  [valueAt(errorInBody ?? answer.error, ["data", "supported"])].flat().includes(STATELESS_REVISION);

export interface ClientSetting {
  protocol: string | undefined;
  capabilities: Fields;
  /** Fails the run without stopping it. */
  report(problem: string): void;
}

/** MCP's client side on one connection: the handshake, the revisions' differences, and the server's own requests. */
export class Client implements Peer {
  readonly connection: Connection;
  readonly firstMethod: string;
  /** The result of `firstMethod`. */
  greeting: Fields | undefined;
  roots: Fields[] = [];
  /** How often the server has asked for them. */
  rootsFetched = 0;
  /** The steps whose calls go on in the background. They get a copy of all that the server sends meanwhile. */
  readonly inBackground = new Set<Use>();
  /** The steps whose scripted answers may be given, oldest first. */
  readonly answering = new Set<Use>();
  /** How often the server has said that its tools changed. */
  toolChanges = 0;
  private unasked = new BoundedList();
  /** What the server has sent since ft's last message, by method, that no step has waited for. */
  private readonly unclaimed = new Map<unknown, Fields[]>();
  private wake: (() => void) | undefined;

  constructor(
    wire: WireLog,
    opener: Use,
    private readonly setting: ClientSetting,
  ) {
    this.connection = new Connection(wire, opener, this);
    this.firstMethod = this.isStateless ? "server/discover" : "initialize";
  }

  get isStateless(): boolean {
    return this.setting.protocol === STATELESS_REVISION;
  }

  /** Shakes hands. The reply has an error if the server refused. */
  async open(use: Use): Promise<Reply> {
    const { connection, setting } = this;
    const { protocol, capabilities } = setting;
    if (this.isStateless) connection.revision = protocol;
    const hello = { protocolVersion: protocol ?? DEFAULT_REVISION, capabilities, clientInfo: CLIENT_INFO };
    const greet = () => this.send(use, this.firstMethod, this.isStateless ? undefined : hello).reply;
    const first = await greet();
    const reply = this.isStateless && invitesRetry(first) ? await greet() : first;
    const { result, error } = reply.answer;
    if (error && !result) return reply;
    this.greeting = isRecord(result) ? result : {};
    use.evidence.server = result;
    if (!this.isStateless) {
      connection.revision = this.agreedRevision(use, reply.plain);
      const taken = await this.notify(use, "notifications/initialized", undefined);
      if (taken.answer.error) return taken;
      await connection.transport.listen?.();
    }
    connection.isOpen = true;
    return { ...reply, answer: {} };
  }

  private agreedRevision(use: Use, result: unknown): string {
    const { protocol } = this.setting;
    const offered = String(this.greeting?.protocolVersion);
    // No real client would go on.
    const misfit = !use.waives("message-schema") && whyResultMisfits("initialize", undefined, result, offered);
    if (misfit) throw new Unanswerable(`the result of initialize is invalid: ${misfit}`);
    if (protocol && offered !== protocol)
      throw new Unanswerable(`the server speaks revision ${shorten(offered, 40)}, and the step asked for ${protocol}`);
    if (![BEFORE_THE_FIRST, ...REVISIONS].includes(offered) || offered === STATELESS_REVISION)
      throw new Unanswerable(
        `the server answered initialize with the revision ${shorten(offered, 40)}, which ft cannot speak there`,
      );
    return offered;
  }

  /** Sends one request. With no handshake, each says who sends it, and repeats its name in headers. */
  send(use: Use, method: string, given: Fields | undefined, headers?: Record<string, string>): Call {
    const sender = this.isStateless && {
      [`${META}protocolVersion`]: STATELESS_REVISION,
      [`${META}clientInfo`]: CLIENT_INFO,
      [`${META}clientCapabilities`]: this.setting.capabilities,
    };
    const params = sender ? { ...given, _meta: { ...sender, ...(given?._meta as object | undefined) } } : given;
    const call = this.connection.send(use, method, params, { headers: this.headersFor(method, params, headers) });
    this.connection.expectProgress(call);
    return call;
  }

  private headersFor(method: string, params: Fields | undefined, more?: Record<string, string>) {
    if (!this.isStateless) return undefined;
    const name = Object.hasOwn(NAMED_BY, method) ? params?.[NAMED_BY[method] as string] : undefined;
    return { "mcp-method": headerValue(method), ...(name !== undefined && { "mcp-name": headerValue(name) }), ...more };
  }

  notify(use: Use, method: string, params: Fields | undefined): Promise<Reply> {
    return this.connection.send(use, method, params, { isRequest: false, headers: this.headersFor(method, params) })
      .reply;
  }

  /** Sends a request, and again with the answers for as long as the server comes back for input. */
  async request(
    use: Use,
    method: string,
    params: Fields | undefined,
    headers?: Record<string, string>,
  ): Promise<Reply> {
    let input: Fields = {};
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const reply = await this.send(use, method, round ? { ...params, ...input } : params, headers).reply;
      const { plain } = reply;
      if (!this.isStateless || !isRecord(plain) || plain.resultType !== "input_required") return reply;
      const requests = Object.entries(isRecord(plain.inputRequests) ? plain.inputRequests : {});
      const answers = requests.map(([key, request]) => [key, this.answerInResult(request, use)]);
      input = {
        ...(answers.length > 0 && { inputResponses: Object.fromEntries(answers) }),
        requestState: plain.requestState,
      };
    }
    throw new Unanswerable(`${method} still wanted input after ${MOST_ROUNDS} rounds`);
  }

  private answerInResult(given: unknown, use: Use): unknown {
    const request = isRecord(given) ? given : {};
    const misfit = whyMessageMisfits(request);
    if (misfit) use.breach("message-schema", `${request.method} does not fit the schema: ${misfit}`);
    const { result, error } = this.answer(request, use);
    if (!error) return result;
    throw new Unanswerable(`the server asked for ${request.method}, and the step gave no result for it to go on with`);
  }

  answer(request: Fields, origin: Use | undefined): Answer {
    const method = String(request.method);
    const params = isRecord(request.params) ? request.params : {};
    const waiting = [...(origin ? [origin] : []), ...this.answering];
    const use =
      waiting.find((one) => this.answering.has(one) && one.hasAnswer(method)) ?? origin ?? this.connection.current;
    const lacked = lackedCapability(request, this.setting.capabilities);
    let answer: Answer | undefined;
    if (lacked) use.breach("capability", `the server sent ${method}, though the client did not declare ${lacked}`);
    else if (method === "ping") return { result: {} };
    else if (method === "roots/list") {
      this.rootsFetched++;
      answer = { result: { roots: this.roots } };
    } else if (/^(elicitation\/create|sampling\/createMessage)$/.test(method)) {
      answer = this.answering.has(use) ? use.takeAnswer(method, params) : undefined;
      const misfit = whyFormMisfits(params.requestedSchema, valueAt(answer, ["result", "content"]));
      if (misfit) use.breach("input-schema", misfit);
      const key = method.split("/")[0];
      if (!answer)
        this.setting.report(
          `the server sent ${method} during step ${use.id}, which has no answer left under \`${key}\``,
        );
    }
    answer ??= { error: { code: -32601, message: "Method not found" } };
    use.list("asked").add({ method, params: request.params, ...answer });
    return answer;
  }

  onUnasked(message: Fields): void {
    this.unasked.add(message);
    for (const use of this.inBackground) use.list("notifications").add(message);
    if (message.method === "notifications/tools/list_changed") this.toolChanges++;
    const alike = this.unclaimed.get(message.method) ?? [];
    if (alike.length < 1000 && this.unclaimed.size < 1000) this.unclaimed.set(message.method, [...alike, message]);
    this.wake?.();
  }

  /** Only what comes from here on can end a wait. Otherwise one sent at start-up would pass for the effect of a call. */
  forgetUnclaimed(): void {
    this.unclaimed.clear();
  }

  private async until<T>(find: () => T, signal: AbortSignal): Promise<T | undefined> {
    const wake = () => this.wake?.();
    signal.addEventListener("abort", wake, { once: true });
    while (!signal.aborted) {
      const found = find();
      if (found) return found;
      const next = new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      await Promise.race([next, this.connection.ended]);
    }
    return undefined;
  }

  /** With a `progressToken`, only that call's progress counts. */
  waitFor(method: string, progressToken: unknown, signal: AbortSignal): Promise<Fields | undefined> {
    const isWanted = ({ params }: Fields) =>
      progressToken === undefined || valueAt(params, ["progressToken"]) === progressToken;
    return this.until(() => {
      const alike = this.unclaimed.get(method) ?? [];
      const at = alike.findIndex(isWanted);
      return at < 0 ? undefined : alike.splice(at, 1)[0];
    }, signal);
  }

  /**
   * A server that keeps the roots fetches them when it hears of a change, and a call sent at once would meet the old
   * ones. One that asks only when it needs them sends nothing, so the wait has an end. The ping follows ft's answer.
   */
  async letRootsArrive(use: Use, fetchedBefore: number): Promise<void> {
    if (this.isStateless || !(await this.until(() => this.rootsFetched > fetchedBefore, AbortSignal.timeout(ROOTS_MS))))
      return;
    await this.connection.answersDelivered;
    await endsWithin(this.send(use, "ping", undefined).reply, ROOTS_MS);
  }

  /** Gives a step what the server has sent unasked since the last call of this. */
  handUnaskedTo(use: Use): void {
    const list = use.list("notifications");
    for (const message of this.unasked.items) list.add(message);
    this.unasked = new BoundedList();
  }

  /** Cancels a step's open request. Undefined if it has none. */
  async cancel(owner: Use, by: Use): Promise<Reply | undefined> {
    const call = this.connection.openCalls().find(({ use }) => use === owner);
    if (!call) return undefined;
    call.state = "cancelled";
    call.fail(new Cancelled());
    if (!call.stream)
      return this.notify(by, "notifications/cancelled", { requestId: call.id, reason: "cancelled by the test" });
    this.connection.wire.add({ closed: stringifyJson(call.id) });
    call.stream.abort();
    return { answer: {} };
  }
}

/** A crash whose message is whole, where others go on with "before it answered…". */
export class Unanswerable extends StepFailure {
  constructor(message: string) {
    super("crash", message);
  }
}

export class Cancelled extends Error {}

import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  Client,
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/client";
import { cutMarker } from "../../core/formats/markers.ts";
import { stringifyJson } from "../../util/json.ts";
import { VERSION } from "../../util/package.ts";
import { MAX_OUTPUT_BYTES } from "../process/bounded-output.ts";
import type { Link } from "./transports.ts";

/** A response as the server sent it, without `jsonrpc` and `id`. */
export type Answer = { result?: Record<string, unknown>; error?: unknown };

const CLIENT_INFO = { name: "ft", version: VERSION };

/** The step's deadline is the only one. */
const NO_TIMEOUT = 2 ** 31 - 1;

/**
 * The official client shakes hands and answers the server's own requests. A step's requests bypass it, since it
 * would validate, cache and reshape the answers that are the evidence.
 */
export class Connection {
  /** The answer to `firstMethod`. */
  firstAnswer: Answer | undefined;
  /** False until the server has accepted `firstMethod`. */
  isOpen = false;
  readonly firstMethod: string;
  private readonly client = new Client(CLIENT_INFO);
  private readonly waiting = new Map<unknown, (answer: Answer) => void>();
  private readonly notifications: unknown[] = [];
  private notificationBytes = 0;
  private lastId = 0;

  /** Under a `protocol`, there is no handshake: each request says who sends it. */
  constructor(
    readonly link: Link,
    private readonly protocol?: string,
  ) {
    this.firstMethod = protocol ? "server/discover" : "initialize";
    link.transport.onmessage = (message) => this.receive(message);
  }

  private receive(message: JSONRPCMessage): void {
    const { jsonrpc: _, id, ...body } = message as JSONRPCMessage & { id?: unknown };
    // The official client reads the same object next, and throws on a bigint. `body` keeps the exact values.
    Object.assign(message, JSON.parse(stringifyJson(message)));
    if ("method" in body) this.keepUnasked(body);
    else this.takeAnswer(id, body);
  }

  private takeAnswer(id: unknown, body: Answer): void {
    // Only the first message can be known as the cause of a reply with no id. Any later one may answer a notification.
    const asked = id ?? (this.firstAnswer ? undefined : this.lastId);
    const resolve = this.waiting.get(asked);
    this.waiting.delete(asked);
    if (resolve) resolve(body);
    else if (this.firstAnswer) this.keepUnasked({ id, ...body });
    this.firstAnswer ??= body;
  }

  private keepUnasked(message: object): void {
    if (this.notificationBytes > MAX_OUTPUT_BYTES) return;
    this.notificationBytes += stringifyJson(message).length;
    this.notifications.push(this.notificationBytes > MAX_OUTPUT_BYTES ? cutMarker("1 MiB") : message);
  }

  async open(): Promise<void> {
    if (this.protocol) {
      await this.link.transport.start();
      if ((await this.request(this.firstMethod, undefined)).error) throw new Error(`${this.firstMethod} was refused`);
    } else await this.client.connect(this.link.transport, { timeout: NO_TIMEOUT });
    this.isOpen = true;
  }

  private withSender(params: Answer["result"]): Answer["result"] {
    if (!this.protocol) return params;
    const sender = {
      [PROTOCOL_VERSION_META_KEY]: this.protocol,
      [CLIENT_INFO_META_KEY]: CLIENT_INFO,
      [CLIENT_CAPABILITIES_META_KEY]: {},
    };
    return { ...params, _meta: { ...sender, ...(params?._meta as object | undefined) } };
  }

  request(method: string, given: Answer["result"]): Promise<Answer> {
    const params = this.withSender(given);
    const id = ++this.lastId;
    return new Promise<Answer>((resolve, reject) => {
      this.waiting.set(id, resolve);
      this.link.transport.send({ jsonrpc: "2.0", id, method, ...(params && { params }) }).catch(reject);
    }).finally(() => this.waiting.delete(id));
  }

  /** What the server has sent unasked since the last call of this, answers to no open request included. */
  takeNotifications(): unknown[] {
    this.notificationBytes = 0;
    return this.notifications.splice(0);
  }

  close(): Promise<void> {
    return this.protocol ? this.link.transport.close() : this.client.close();
  }
}

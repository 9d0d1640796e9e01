import { isDeepStrictEqual } from "node:util";
import { stringifyJson } from "../../util/json.ts";
import type { Exchange, ModelRequest } from "./exchange.ts";

/** A client that loops without end is stopped before it fills the memory. */
const MAX_REQUESTS = 2000;
const MAX_CHARACTERS = 256_000_000;

/** The exchanges of one server. Each request repeats the conversation so far, of which one copy is kept. */
export class History {
  /** In order of arrival. */
  readonly exchanges: Exchange[] = [];
  private readonly latest = new Map<string, ModelRequest>();
  private readonly named = new Map<string, Exchange>();
  private characters = 0;

  /** Why no further request can be taken, if that is so. */
  get full(): string | undefined {
    if (this.exchanges.length >= MAX_REQUESTS) return `ft answers at most ${MAX_REQUESTS} requests in a scenario`;
    return this.characters > MAX_CHARACTERS ? "the scenario's requests hold more text than ft can keep" : undefined;
  }

  /** Returns the exchange's number, counting from 1. */
  add(exchange: Exchange): number {
    const { request } = exchange;
    const before = this.latest.get(request.kind);
    this.latest.set(request.kind, request);
    const shared = <T>(value: T, earlier: T | undefined): T => {
      if (isDeepStrictEqual(value, earlier)) return earlier as T;
      this.characters += stringifyJson(value).length;
      return value;
    };
    request.system = shared(request.system, before?.system);
    request.tools = shared(request.tools, before?.tools);
    request.messages = request.messages.map((message, at) => shared(message, before?.messages[at]));
    return this.exchanges.push(exchange);
  }

  remember(exchange: Exchange, names: string[]): void {
    for (const name of names) if (name) this.named.set(name, exchange);
  }

  recall = (name: string): Exchange | undefined => this.named.get(name);
}

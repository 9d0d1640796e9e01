import { setTimeout as sleep } from "node:timers/promises";
import { AgentError, messageOf, rootCause } from "../support/errors.ts";
import { clip } from "../support/text.ts";
import { alternating, textOf } from "./messages.ts";
import {
  type Backend,
  type Provider,
  type Reply,
  type Request,
  SHORTFALLS,
  type StreamListener,
  type ToolSpec,
  type Usage,
} from "./provider.ts";

const CACHE_READ_RATE = 0.1;
const CACHE_WRITE_RATE = 1.25;

/** Dollars per million tokens. */
export interface Prices {
  input: number;
  output: number;
}

export interface Limits {
  maxTurns?: number;
  maxCost?: number;
}

export interface Overrun {
  limit: "turns" | "cost";
  message: string;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

const sum = (a: Usage, b: Usage): Usage => ({
  input: a.input + b.input,
  output: a.output + b.output,
  cacheRead: a.cacheRead + b.cacheRead,
  cacheWrite: a.cacheWrite + b.cacheWrite,
});

export const tokensIn = (usage: Usage): number => usage.input + usage.cacheRead + usage.cacheWrite;

export const describeTokens = (usage: Usage): string => `${tokensIn(usage)} in / ${usage.output} out`;

export const dollars = (amount: number): string => `$${amount.toFixed(4)}`;

/** Counts tokens and holds the budget, for the main agent and its sub-agents together. */
export class Meter {
  conversation = NO_USAGE;
  sideQueries = NO_USAGE;
  /** Everything since the process started: clearing a conversation gives no money back. */
  total = NO_USAGE;
  #toolTurns = 0;

  constructor(
    private readonly prices: Prices,
    readonly limits: Limits,
  ) {}

  record(account: "conversation" | "sideQueries", usage: Usage): void {
    this[account] = sum(this[account], usage);
    this.total = sum(this.total, usage);
  }

  startConversation(): void {
    this.conversation = NO_USAGE;
    this.sideQueries = NO_USAGE;
  }

  costOf({ input, output, cacheRead, cacheWrite }: Usage): number {
    const billedInput = input + cacheRead * CACHE_READ_RATE + cacheWrite * CACHE_WRITE_RATE;
    return (billedInput * this.prices.input + output * this.prices.output) / 1e6;
  }

  costOverrun(): Overrun | undefined {
    const { maxCost = Number.POSITIVE_INFINITY } = this.limits;
    const spent = this.costOf(this.total);
    if (spent < maxCost) return undefined;
    return { limit: "cost", message: `Budget exceeded: Cost limit reached (${dollars(spent)} >= $${maxCost})` };
  }

  /** Counts a reply that calls tools. The calls of the reply that reaches the limit are not run. */
  countToolTurn(): Overrun | undefined {
    const { maxTurns = Number.POSITIVE_INFINITY } = this.limits;
    if (++this.#toolTurns < maxTurns) return undefined;
    return { limit: "turns", message: `Budget exceeded: Turn limit reached (${this.#toolTurns} >= ${maxTurns})` };
  }
}

const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 60_000;

/** What the errors of both SDKs have in common. Both fields are absent when no answer came. */
type HttpFailure = { status?: number; headers?: Headers };

function isTransient({ status, headers }: HttpFailure): boolean {
  const advice = headers?.get("x-should-retry");
  if (status === undefined) return true;
  return advice ? advice === "true" : [408, 409, 429].includes(status) || status >= 500;
}

function retryDelayMs({ headers }: HttpFailure, attempt: number): number {
  const after = headers?.get("retry-after") ?? "";
  const asked = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
  return Math.min(asked ?? FIRST_DELAY_MS * 2 ** (attempt - 1), MAX_DELAY_MS);
}

function explainFailure(error: HttpFailure, { kind, baseUrl, model }: Backend): AgentError {
  const { status } = error;
  const prefix = kind.toUpperCase();
  if (!status) {
    const nextStep = `Check that it is running and that ${prefix}_BASE_URL or --api-base is right.`;
    return new AgentError(`No reply from the model server at ${baseUrl}: ${rootCause(error)}.\n${nextStep}`);
  }
  const nextSteps: Record<number, string> = {
    400: "If the conversation has grown too long, run /compact or /clear.",
    401: `Check ${prefix}_API_KEY.`,
    403: `Check that ${prefix}_API_KEY may use ${model}.`,
    404: `Check the base URL, and that the server has the model ${model} (--model names another).`,
  };
  const nextStep = nextSteps[status] ?? "Try again in a while.";
  return new AgentError(`The model server at ${baseUrl} answered ${clip(messageOf(error), 600)}\n${nextStep}`);
}

interface ModelParts {
  backend: Backend;
  loadProvider(backend: Backend): Promise<Provider>;
  meter: Meter;
  maxRetries: number;
  notify(text: string): void;
}

/** What every request needs, whichever the backend: retries, metering and errors that a person can act on. */
export class Model {
  #provider?: Promise<Provider>;

  constructor(private readonly parts: ModelParts) {}

  async converse(request: Request & { tools: ToolSpec[] }, listener: StreamListener): Promise<Reply> {
    // Once part of a reply was shown or acted on, asking again would repeat it.
    let untouched = true;
    const watcher: StreamListener = {
      onText(text) {
        untouched = false;
        listener.onText(text);
      },
      onCall(call) {
        untouched = false;
        listener.onCall(call);
      },
    };
    const send = (provider: Provider) =>
      provider.stream({ ...request, messages: alternating(request.messages) }, watcher);
    const reply = await this.#withRetries(send, request.signal, () => untouched);
    this.parts.meter.record("conversation", reply.usage);
    const shortfall = reply.shortfall && SHORTFALLS[reply.shortfall];
    if (shortfall && !shortfall.usable) throw new AgentError(shortfall.text);
    return reply;
  }

  async sideQuery(request: Request & { maxTokens: number }): Promise<string> {
    const send = (provider: Provider) => provider.complete({ ...request, messages: alternating(request.messages) });
    const reply = await this.#withRetries(send, request.signal, () => true);
    this.parts.meter.record("sideQueries", reply.usage);
    // Half a summary or half a ruling must not pass for the whole.
    if (reply.shortfall) throw new AgentError(SHORTFALLS[reply.shortfall].text);
    return textOf(reply.content);
  }

  async #withRetries(send: (provider: Provider) => Promise<Reply>, signal: AbortSignal, mayRepeat: () => boolean) {
    const { backend, loadProvider, maxRetries, notify } = this.parts;
    this.#provider ??= loadProvider(backend);
    const provider = await this.#provider;
    for (let attempt = 1; ; attempt++) {
      try {
        return await send(provider);
      } catch (thrown) {
        signal.throwIfAborted();
        const error = thrown as HttpFailure;
        if (attempt > maxRetries || !isTransient(error) || !mayRepeat()) throw explainFailure(error, backend);
        notify(`Retry ${attempt}/${maxRetries}: ${error.status ? `HTTP ${error.status}` : rootCause(error)}`);
        await sleep(retryDelayMs(error, attempt), undefined, { signal });
      }
    }
  }
}

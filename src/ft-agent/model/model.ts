import { setTimeout as sleep } from "node:timers/promises";
import { explainFailure, failureLabel, isTransient, retryDelayMs } from "./failures.ts";
import { alternating, textOf } from "./messages.ts";
import type { Meter } from "./meter.ts";
import type { Backend, Provider, Reply, Request, StreamListener, ToolSpec } from "./types.ts";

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

  get name(): string {
    return this.parts.backend.model;
  }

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
    return reply;
  }

  async sideQuery(request: Request & { maxTokens: number }): Promise<string> {
    const send = (provider: Provider) => provider.complete({ ...request, messages: alternating(request.messages) });
    const reply = await this.#withRetries(send, request.signal, () => true);
    this.parts.meter.record("sideQueries", reply.usage);
    return textOf(reply.content);
  }

  async #withRetries(send: (provider: Provider) => Promise<Reply>, signal: AbortSignal, mayRepeat: () => boolean) {
    const { backend, loadProvider, maxRetries, notify } = this.parts;
    this.#provider ??= loadProvider(backend);
    const provider = await this.#provider;
    for (let attempt = 1; ; attempt++) {
      try {
        return await send(provider);
      } catch (error) {
        signal.throwIfAborted();
        if (attempt > maxRetries || !isTransient(error) || !mayRepeat()) throw explainFailure(error, backend);
        notify(`Retry ${attempt}/${maxRetries}: ${failureLabel(error)}`);
        await sleep(retryDelayMs(error, attempt), undefined, { signal });
      }
    }
  }
}

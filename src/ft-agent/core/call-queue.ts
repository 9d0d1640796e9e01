import type { ToolCall } from "../model/types.ts";
import { onlyLooks } from "../permissions/action.ts";
import type { Agent } from "./agent.ts";
import { failure, type Outcome, runCall } from "./call.ts";

/**
 * Runs the calls of one reply. Calls that only read start at once, side by side, while the reply still streams. Any
 * other call waits for the whole reply and for the calls before it, and the calls after it wait for it.
 */
export class CallQueue {
  /** In call order. */
  readonly outcomes: Promise<Outcome>[] = [];
  #lastChange: Promise<unknown> = Promise.resolve();
  #refusal: string | undefined;
  #release = () => {};
  readonly #released = new Promise<void>((resolve) => {
    this.#release = resolve;
  });

  constructor(
    private readonly agent: Agent,
    private readonly signal: AbortSignal,
  ) {}

  add(call: ToolCall): void {
    const run = () => (this.#refusal ? failure(call, this.#refusal) : runCall(this.agent, call, this.signal));
    if (onlyLooks(this.agent.tools.get(call.name)?.effect)) {
      this.outcomes.push(this.#lastChange.then(run));
      return;
    }
    const outcome = Promise.all([this.#released, ...this.outcomes]).then(run);
    this.#lastChange = outcome;
    this.outcomes.push(outcome);
  }

  /** The reply is complete: the waiting calls may run. */
  release(): void {
    this.#release();
  }

  /** Answers every call that has not started with `why`, instead of running it. */
  refuse(why: string): void {
    this.#refusal = why;
  }
}

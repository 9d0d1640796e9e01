import type { Usage } from "./types.ts";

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

  /** Counts a reply that calls tools. The one that reaches the limit is refused: no request could use its results. */
  countToolTurn(): Overrun | undefined {
    const { maxTurns = Number.POSITIVE_INFINITY } = this.limits;
    if (++this.#toolTurns < maxTurns) return undefined;
    return { limit: "turns", message: `Budget exceeded: Turn limit reached (${this.#toolTurns} >= ${maxTurns})` };
  }
}

import type { Target } from "../../core/formats/target.ts";
import { type Exchange, stopOf } from "../../model/traffic/exchange.ts";

/** The model's side of the agent's work: what the requests show, whatever the screen does. */
export class Turn {
  /** How many exchanges there were at the last input. */
  private from: number;
  /** Calls in earlier exchanges need no result. */
  private excused: number;

  constructor(
    private readonly exchanges: Exchange[],
    private readonly target: Target,
  ) {
    this.from = this.excused = exchanges.length;
  }

  /** An agent that is denied or interrupted may stop without telling the model. */
  begin({ excuses }: { excuses: boolean }): void {
    this.from = this.exchanges.length;
    if (excuses) this.excused = this.from;
  }

  /** The exchanges since the last input, without side requests such as a title's. */
  get asked(): Exchange[] {
    return this.since(this.from);
  }

  get isOpen(): boolean {
    return this.since(0).some(({ open }) => open);
  }

  get owesResult(): boolean {
    const exchanges = this.since(this.excused);
    // A sub-agent's last reply may be whole while the call that started it is still open.
    const latest = [exchanges.at(-1), exchanges.findLast(({ request }) => request.kind === "main")];
    return latest.some((exchange) => {
      const { reply, hungUp } = exchange ?? {};
      const owed = reply?.calls.some(({ tool }) => tool !== this.target.finish?.tool);
      return reply && owed && !hungUp && !reply.error && !reply.cut && stopOf(reply) === "tool_use";
    });
  }

  /** The text of the last reply, if that one ended the turn in the ordinary way. */
  get lastWords(): string | undefined {
    const { reply, request } = this.asked.at(-1) ?? {};
    const ended = request?.kind === "main" && reply && !reply.error && !reply.cut && stopOf(reply) === "end_turn";
    return ended ? reply.text : undefined;
  }

  private since = (from: number) =>
    this.exchanges.slice(from).filter(({ request }) => this.target.replies?.[request.kind] === undefined);
}

import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { Session } from "../core/session.ts";
import { clip } from "../support/text.ts";
import type { Action, Mode } from "./action.ts";
import { classify, type TranscriptLine, transcriptLine } from "./gatekeeper.ts";
import { decide } from "./policy.ts";
import type { Rules } from "./rules.ts";

const MAX_BLOCKS_IN_A_ROW = 3;
const MAX_BLOCKS = 20;

/** The tool result for a call that may not run. */
export type Refusal = string;

/** The one gate of a process. Sub-agents pass through it too, so none can have more permission than its parent. */
export class Permissions {
  /** What the person typed and what ran, without the model's prose, which could talk the classifier round. */
  transcript: TranscriptLine[] = [];
  /** Set in plan mode, which suspends `baseMode`. */
  plan: { file: string; requestedBy: "user" | "model" } | undefined;
  #blocks = { inARow: 0, total: 0 };
  #oneAtATime = pLimit(1);

  constructor(
    private readonly session: Session,
    readonly rules: Rules,
    public baseMode: Exclude<Mode, "plan">,
  ) {}

  get mode(): Mode {
    return this.plan ? "plan" : this.baseMode;
  }

  /** Returns the plan file. */
  startPlanning(requestedBy: "user" | "model"): string {
    this.plan ??= { file: this.session.paths.data("plans", `plan-${randomUUID()}.md`), requestedBy };
    return this.plan.file;
  }

  async check(action: Action, signal: AbortSignal): Promise<Refusal | undefined> {
    const { baseMode: mode, rules, plan, session } = this;
    const decision = decide(action, { mode, rules, planFile: plan?.file, paths: session.paths });
    if (decision.kind === "deny") return this.#deny(decision.why);
    if (decision.kind !== "allow") {
      const consult = () => (decision.kind === "ask" ? this.#ask(action, signal) : this.#classify(action, signal));
      const refusal = await this.#oneAtATime(consult);
      if (refusal) return refusal;
    }
    const brief = Object.entries(transcriptLine(action)).map(([tool, text]) => [tool, clip(text, 2000)]);
    if (action.effect !== "internal") this.transcript.push(Object.fromEntries(brief));
    return undefined;
  }

  #deny(why: string): Refusal {
    this.session.notify(`Denied: ${why}`);
    return `Action denied: ${why}`;
  }

  async #ask(action: Action, signal: AbortSignal): Promise<Refusal | undefined> {
    const { ask, emit } = this.session;
    if (!ask) {
      return this.#deny(`${action.tool} needs approval and nobody is there to give it (see --allowed-tools)`);
    }
    signal.throwIfAborted();
    emit({ type: "approval", action });
    const answer = await ask("Allow? (y/n): ", signal);
    return /^y(es)?$/i.test(answer?.trim() ?? "") ? undefined : "User denied this action.";
  }

  async #classify(action: Action, signal: AbortSignal): Promise<Refusal | undefined> {
    const { instructions } = await this.session.knowledge();
    const objection = await classify(this.session.model, { action, transcript: this.transcript, instructions, signal });
    const blocks = this.#blocks;
    blocks.inARow = objection ? blocks.inARow + 1 : 0;
    if (!objection) return undefined;
    const overLimit = ++blocks.total >= MAX_BLOCKS || blocks.inARow >= MAX_BLOCKS_IN_A_ROW;
    if (!overLimit || !this.session.ask) return this.#deny(`[Auto Mode] ${objection}`);
    this.session.notify(`Auto Mode: denial limit reached, so this one is yours to decide. ${objection}`);
    return this.#ask(action, signal);
  }
}

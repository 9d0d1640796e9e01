import { randomUUID } from "node:crypto";
import { relative } from "node:path";
import pLimit from "p-limit";
import type { Model } from "../model/model.ts";
import { isInside, type Paths, realPath } from "../support/files.ts";
import { clip, paragraphs } from "../support/text.ts";
import { classify, renderTranscript, type TranscriptLine, transcriptLine } from "./classifier.ts";
import { type Action, type Mode, onlyLooks, type Rules } from "./rules.ts";

type Decision = { kind: "allow" | "ask" | "classify" } | { kind: "deny"; why: string };

interface Situation {
  mode: Exclude<Mode, "plan">;
  /** Set in plan mode. */
  planFile: string | undefined;
  rules: Rules;
  paths: Paths;
}

/** Whoever writes these can grant permissions or have a program run. */
const CONTROL_FILE = /(?:^|[\\/])(?:\.git|\.claude|\.mcp\.json)(?:[\\/]|$)/i;

const ALLOW: Decision = { kind: "allow" };
const deny = (why: string): Decision => ({ kind: "deny", why });

const targetOf = (action: Action, paths: Paths): string => realPath(paths.resolve(action.subject));

function decideChangeWhilePlanning(action: Action, planFile: string, paths: Paths): Decision {
  if (action.effect === "shell") return deny("Shell commands blocked in plan mode");
  if (action.effect === "write" && targetOf(action, paths) === realPath(planFile)) return ALLOW;
  return deny(`Blocked in plan mode: ${action.tool}`);
}

function isOrdinaryRead(action: Action, paths: Paths): boolean {
  const folders = [paths.cwd, paths.memory, paths.data("plans"), paths.data("tool-results"), paths.userSkills];
  return action.effect === "read" && folders.some((folder) => isInside(realPath(folder), targetOf(action, paths)));
}

function needsNoApproval(action: Action, { mode, rules, paths }: Situation): boolean {
  if (action.effect === "shell") return rules.isHarmless(action.subject);
  if (action.effect !== "write") return action.effect === "fetch";
  const target = targetOf(action, paths);
  if (isInside(realPath(paths.memory), target)) return true;
  const project = realPath(paths.cwd);
  return mode === "acceptEdits" && isInside(project, target) && !CONTROL_FILE.test(relative(project, target));
}

export function decide(action: Action, situation: Situation): Decision {
  const { mode, planFile, rules, paths } = situation;
  if (rules.denies(action)) return deny(`Denied by permission rule for ${action.tool}`);
  if (action.effect === "internal") return ALLOW;
  if (planFile && !onlyLooks(action.effect)) return decideChangeWhilePlanning(action, planFile, paths);
  if (mode === "bypassPermissions") return ALLOW;
  if (!rules.asks(action)) {
    if (isOrdinaryRead(action, paths) || rules.allows(action)) return ALLOW;
    if (mode === "auto") return { kind: "classify" };
    if (needsNoApproval(action, situation)) return ALLOW;
  }
  return mode === "dontAsk" ? deny(`Auto-denied (dontAsk mode): ${action.tool} ${action.subject}`) : { kind: "ask" };
}

const MAX_BLOCKS_IN_A_ROW = 3;
const MAX_BLOCKS = 20;

/** The tool result for a call that may not run. */
type Refusal = string;

/** What permission checks need from the session. */
interface Host {
  paths: Paths;
  model: Model;
  notify(text: string): void;
  emit(event: { type: "approval"; action: Action }): void;
  ask?(question: string, signal: AbortSignal): Promise<string | undefined>;
  knowledge(): Promise<{ instructions: string }>;
}

/** Checks every call. Sub-agents share it, so none can have more permission than its parent. */
export class Permissions {
  /** What the person typed and what ran, for the classifier. The model's prose is left out, as it could mislead. */
  transcript: TranscriptLine[] = [];
  /** Set in plan mode, which suspends `baseMode`. */
  plan: { file: string; requestedBy: "user" | "model" } | undefined;
  #blocks = { inARow: 0, total: 0 };
  #oneAtATime = pLimit(1);

  constructor(
    private readonly host: Host,
    readonly rules: Rules,
    public baseMode: Exclude<Mode, "plan">,
  ) {}

  get mode(): Mode {
    return this.plan ? "plan" : this.baseMode;
  }

  /** Returns the plan file. */
  startPlanning(requestedBy: "user" | "model"): string {
    this.plan ??= { file: this.host.paths.data("plans", `plan-${randomUUID()}.md`), requestedBy };
    return this.plan.file;
  }

  async check(action: Action, signal: AbortSignal): Promise<Refusal | undefined> {
    const { baseMode: mode, rules, plan, host } = this;
    const decision = decide(action, { mode, rules, planFile: plan?.file, paths: host.paths });
    if (decision.kind === "deny") return this.#deny(decision.why);
    if (decision.kind !== "allow") {
      const review = () => (decision.kind === "ask" ? this.#ask(action, signal) : this.#classify(action, signal));
      const refusal = await this.#oneAtATime(review);
      if (refusal) return refusal;
    }
    const brief = Object.entries(transcriptLine(action)).map(([tool, text]) => [tool, clip(text, 2000)]);
    if (action.effect !== "internal") this.transcript.push(Object.fromEntries(brief));
    return undefined;
  }

  #deny(why: string): Refusal {
    this.host.notify(`Denied: ${why}`);
    return `Action denied: ${why}`;
  }

  async #ask(action: Action, signal: AbortSignal): Promise<Refusal | undefined> {
    if (!this.host.ask) {
      return this.#deny(`${action.tool} needs approval and nobody is there to give it (see --allowed-tools)`);
    }
    signal.throwIfAborted();
    this.host.emit({ type: "approval", action });
    const answer = await this.host.ask("Allow? (y/n): ", signal);
    return /^y(es)?$/i.test(answer?.trim() ?? "") ? undefined : "User denied this action.";
  }

  async #classify(action: Action, signal: AbortSignal): Promise<Refusal | undefined> {
    const { instructions } = await this.host.knowledge();
    const background = paragraphs(instructions, renderTranscript(this.transcript, action));
    const blockReason = await classify(this.host.model, background, signal);
    const blocks = this.#blocks;
    blocks.inARow = blockReason ? blocks.inARow + 1 : 0;
    if (!blockReason) return undefined;
    const overLimit = ++blocks.total >= MAX_BLOCKS || blocks.inARow >= MAX_BLOCKS_IN_A_ROW;
    if (!overLimit || !this.host.ask) return this.#deny(`[Auto Mode] ${blockReason}`);
    this.host.notify(`Auto Mode: denial limit reached, so this one is yours to decide. ${blockReason}`);
    return this.#ask(action, signal);
  }
}

import type { Target } from "../../core/formats/config.ts";
import { compilePattern } from "../../core/formats/values.ts";
import { type StepEvidence, StepFailure } from "../process/failure.ts";
import type { ScenarioModel } from "../scenario/model.ts";
import { endsInModelText, maskModelText } from "./model-text.ts";
import type { Mark } from "./screen.ts";
import { type Launch, Terminal } from "./terminal.ts";
import { type Condition, conditionsOf, describeConditions, type Waiting } from "./waiting.ts";

/**
 * Notices an agent that goes `patienceMs` with no model traffic. Output is no sign of progress, since a spinner turns
 * for ever, and the time that a model takes to answer is not the agent's.
 */
export function watchForStall({ server, timeline }: ScenarioModel, patienceMs: number) {
  let seen = timeline.events.length;
  let stalled = false;
  const timer = setTimeout(() => {
    stalled = !server.exchanges.some(({ open }) => open);
    timeline.changed();
  }, patienceMs);
  return {
    /** Ask at every change of the timeline. */
    hasStalled(): boolean {
      if (timeline.events.length > seen) timer.refresh();
      seen = timeline.events.length;
      return stalled;
    },
    stop: () => clearTimeout(timer),
  };
}

type State = "prompt" | "question" | "busy" | "exited";

/** A shell's statuses for a program that it could not find or could not run. */
const NOT_STARTED = [126, 127];
const LAST_SCREEN_LINES = 15;

/** One run of the agent, from its start to its exit. */
export class Session {
  readonly terminal: Terminal;
  private readonly prompt: RegExp;
  private readonly questionPatterns: RegExp[];
  /** A prompt counts only below the last input. */
  private inputAt: Mark = { line: -1 };
  private outputFrom: Mark;
  private echoed = false;
  private questions: { text: string; answer?: string }[] = [];

  constructor(
    launch: Launch,
    private readonly target: Target,
    private readonly model: ScenarioModel,
  ) {
    this.prompt = compilePattern(target.prompt);
    this.questionPatterns = target.questions.map((pattern) => compilePattern(pattern));
    model.journal.forgetHistory();
    this.terminal = new Terminal(launch, () => model.timeline.changed());
    this.outputFrom = this.terminal.screen.mark();
  }

  /** Sends a key or a signal. */
  send(act: (terminal: Terminal) => void): void {
    if (this.state === "exited") throw this.failure("crash", `the agent had already exited with ${this.exitCode}`);
    this.inputAt = this.terminal.screen.mark();
    act(this.terminal);
  }

  type(text: string): void {
    // A line typed while the agent is busy has no prompt line of its own to leave out.
    this.echoed = this.state !== "busy" && this.outputFrom.line === this.terminal.screen.row;
    this.send((terminal) => terminal.typeLine(text));
  }

  /** Waits as the step asks, answering questions on the way, and returns all that happened since the last step. */
  async settle(waiting: Waiting, signal: AbortSignal): Promise<StepEvidence> {
    const conditions = conditionsOf(waiting);
    const answers = [...(waiting.answers ?? [])];
    const patience = waiting.patience ?? this.target.patience;
    const stall = watchForStall(this.model, patience);
    let reached = false;
    // Kept from the moment when the wait ends, since a spinner may draw over the prompt right after it.
    let state = this.state;
    const over = () => {
      if (answers.length && this.state === "question") this.answer(answers.shift() as string);
      state = this.state;
      reached = conditions.some((condition) => this.holds(condition, state));
      return reached || state === "exited" || stall.hasStalled();
    };
    await this.model.timeline.until(over, signal, waiting.within);
    const stalled = stall.hasStalled();
    stall.stop();
    if (!reached) {
      const awaited = `ft was waiting for ${describeConditions(conditions)}`;
      if (state === "exited") throw this.failure("crash", `the agent exited with ${this.exitCode}; ${awaited}`);
      if (signal.aborted) throw this.failure("timeout", awaited);
      if (stalled) throw this.failure("timeout", `no model request for ${patience / 1000}s; ${awaited}`);
    }
    return { ...(waiting.within !== undefined && { reached }), ...this.takeEvidence(state) };
  }

  /** Waits for a first sign of life: a prompt, a model request or an exit. */
  async awaitStart(ms: number, signal: AbortSignal): Promise<void> {
    const { journal, timeline } = this.model;
    if (!(await timeline.until(() => this.state !== "busy" || journal.pending.length > 0, signal, ms))) {
      throw this.failure("timeout", `the agent showed no prompt and sent no model request in its first ${ms / 1000}s`);
    }
    if (NOT_STARTED.includes(this.exitCode ?? 0) && !journal.pending.length) {
      throw this.failure("blocked", "the agent's command could not be run; check the target in ft.yaml, or --agent");
    }
  }

  private get exitCode(): number | undefined {
    return this.terminal.exitCode;
  }

  private get state(): State {
    const { screen } = this.terminal;
    if (this.exitCode !== undefined) return "exited";
    if (screen.row <= this.inputAt.line) return "busy";
    const asks = (line: string) => this.questionPatterns.some((pattern) => pattern.test(line));
    const looksIdle = (line: string) => this.prompt.test(line) || asks(line);
    const line = screen.cursorLine;
    const said = this.model.journal.pending.findLast(({ request }) => request.kind === "main")?.reply?.text ?? "";
    if (!looksIdle(line) || endsInModelText(() => this.lines().join("\n"), said, looksIdle)) return "busy";
    return asks(line) ? "question" : "prompt";
  }

  private lines(): string[] {
    return this.terminal.screen.linesFrom(this.outputFrom).slice(this.echoed ? 1 : 0);
  }

  private answer(text: string): void {
    this.questions.push({ text: this.terminal.screen.cursorLine.trim(), answer: text });
    this.send((terminal) => terminal.typeLine(text));
  }

  private holds({ idle, exit, output, requests, visited }: Condition, state: State): boolean {
    const { server, journal, timeline } = this.model;
    return (
      (!idle || ((state === "prompt" || state === "question") && !server.exchanges.some(({ open }) => open))) &&
      (!exit || state === "exited") &&
      (!requests || journal.pending.length >= requests) &&
      (!visited || timeline.events.includes(`visited ${visited}`, timeline.stepStart)) &&
      (!output || compilePattern(output).test(this.lines().join("\n")))
    );
  }

  private takeEvidence(state = this.state): StepEvidence {
    const { exitCode, questions } = this;
    const { screen } = this.terminal;
    if (state === "question") questions.push({ text: screen.cursorLine.trim() });
    const lines = this.lines().slice(0, state === "prompt" ? -1 : undefined);
    const replies = this.model.journal.pending.flatMap(({ reply }) => reply?.text ?? []);
    const output = maskModelText(lines.join("\n").replace(/^\n+|\s+$/g, ""), replies);
    this.outputFrom = screen.mark();
    this.echoed = false;
    this.questions = [];
    return { state, ...(exitCode !== undefined && { exitCode }), output, questions, ...this.model.journal.take() };
  }

  private failure(outcome: StepFailure["outcome"], what: string): StepFailure {
    const screen = this.terminal.screen.tail(LAST_SCREEN_LINES);
    const shown = screen ? `The last screen:\n${screen}` : "The screen was empty.";
    return new StepFailure(outcome, `${what}. ${shown}`, this.takeEvidence());
  }
}

import type { Target } from "../../suite/target.ts";
import { compilePattern } from "../../suite/values.ts";
import { type StepEvidence, StepFailure } from "../steps/step-kind.ts";
import { endsInModelText, maskModelText } from "./model-text.ts";
import type { ScenarioModel } from "./scenario-model.ts";
import type { Mark } from "./screen.ts";
import { type Launch, Terminal } from "./terminal.ts";
import { type Condition, conditionsOf, describeConditions, type Waiting } from "./waiting.ts";

type State = "prompt" | "question" | "busy" | "exited";

/** A shell's statuses for a program that it could not find or could not run. */
const NOT_STARTED = [126, 127];
const LAST_SCREEN_LINES = 15;

/** One run of the agent, from its start to its exit. */
export class Session {
  readonly terminal: Terminal;
  private readonly prompt: RegExp;
  private readonly questionPatterns: RegExp[];
  private started = false;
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
    await this.awaitStart(signal);
    const conditions = conditionsOf(waiting);
    const answers = [...(waiting.answers ?? [])];
    let reached = false;
    const over = () => {
      if (answers.length && this.state === "question") this.answer(answers.shift() as string);
      reached = conditions.some((condition) => this.holds(condition));
      return reached || this.state === "exited";
    };
    const { server, timeline } = this.model;
    const patience = waiting.patience ?? this.target.patience;
    const end = performance.now() + (waiting.within ?? Infinity);
    const left = () => (signal.aborted ? 0 : end - performance.now());
    let stalled = false;
    while (!over() && left() > 0 && !stalled) {
      const seen = timeline.events.length;
      const since = performance.now();
      const moved = await timeline.until(
        () => over() || timeline.events.length > seen,
        signal,
        Math.min(patience, left()),
      );
      if (reached) break;
      stalled = !moved && patience <= end - since && !signal.aborted && !server.exchanges.some(({ open }) => open);
    }
    const awaited = `ft was waiting for ${describeConditions(conditions)}`;
    if (!reached && this.state === "exited")
      throw this.failure("crash", `the agent exited with ${this.exitCode}; ${awaited}`);
    if (!reached && signal.aborted) throw this.failure("timeout", awaited);
    if (stalled) throw this.failure("timeout", `the agent asked the model nothing for ${patience / 1000}s; ${awaited}`);
    return { ...(waiting.within !== undefined && { reached }), ...this.takeEvidence() };
  }

  private async awaitStart(signal: AbortSignal): Promise<void> {
    if (this.started) return;
    const { journal, timeline } = this.model;
    const alive = () => this.state !== "busy" || journal.pending.length > 0;
    this.started = await timeline.until(alive, signal, this.target.startTimeout);
    if (!this.started)
      throw this.failure(
        "timeout",
        `the agent showed no prompt and asked the model nothing in its first ${this.target.startTimeout / 1000}s`,
      );
    if (NOT_STARTED.includes(this.exitCode ?? 0) && !journal.pending.length) {
      throw this.failure("blocked", "the agent's command could not be run; check the target in ft.yaml, or --agent");
    }
  }

  private get exitCode(): number | undefined {
    return this.terminal.exitCode;
  }

  private get replies(): string[] {
    return this.model.journal.pending.flatMap(({ reply }) => reply?.text ?? []);
  }

  private get state(): State {
    const { screen } = this.terminal;
    if (this.exitCode !== undefined) return "exited";
    if (screen.row <= this.inputAt.line) return "busy";
    const asks = (line: string) => this.questionPatterns.some((pattern) => pattern.test(line));
    const looksIdle = (line: string) => this.prompt.test(line) || asks(line);
    const line = screen.cursorLine;
    if (!looksIdle(line) || endsInModelText(() => this.lines().join("\n"), this.replies, looksIdle)) return "busy";
    return asks(line) ? "question" : "prompt";
  }

  private lines(): string[] {
    return this.terminal.screen.linesFrom(this.outputFrom).slice(this.echoed ? 1 : 0);
  }

  private answer(text: string): void {
    this.questions.push({ text: this.terminal.screen.cursorLine.trim(), answer: text });
    this.send((terminal) => terminal.typeLine(text));
  }

  private holds({ idle, exit, output, requests, visited }: Condition): boolean {
    const { server, journal, timeline } = this.model;
    const { state } = this;
    return (
      (!idle || ((state === "prompt" || state === "question") && !server.exchanges.some(({ open }) => open))) &&
      (!exit || state === "exited") &&
      (!requests || journal.pending.length >= requests) &&
      (!visited || timeline.events.includes(`visited ${visited}`, timeline.stepStart)) &&
      (!output || compilePattern(output).test(this.lines().join("\n")))
    );
  }

  private takeEvidence(): StepEvidence {
    const { state, exitCode, questions } = this;
    const { screen } = this.terminal;
    if (state === "question") questions.push({ text: screen.cursorLine.trim() });
    const lines = this.lines().slice(0, state === "prompt" ? -1 : undefined);
    const output = maskModelText(lines.join("\n").replace(/^\n+|\s+$/g, ""), this.replies);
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

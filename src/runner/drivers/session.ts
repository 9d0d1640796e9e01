import { cutMarker } from "../../core/formats/markers.ts";
import { compilePattern } from "../../core/formats/values.ts";
import { escapePattern, shorten } from "../../util/text.ts";
import { isFault, signalOfStatus } from "../process/ending.ts";
import { type StepEvidence, StepFailure } from "../process/failure.ts";
import type { ScenarioModel } from "../scenario/model.ts";
import type { AgentState, Driver, Input } from "./driver.ts";
import { type Condition, conditionsOf, describeConditions, type Waiting } from "./waiting.ts";

/** A shell's statuses for a program that it could not find or could not run. */
const NOT_STARTED = [126, 127];

/** The line that tells why a program would not start, best first. */
const COMPLAINTS = [
  /\b(unknown|unrecogni[sz]ed|unexpected|invalid|illegal|bad option|no such|not found|not defined|denied)\b/i,
  /^(?=.*\S\s+\S).*(error|cannot|failed|required)/i,
  /\S\s+\S/,
];

/** One run of the agent, from its start to its exit, through any driver. */
export class Session {
  private readonly questions: { text: string; unmasked?: string; answer?: string }[] = [];
  private readonly exchangesAtStart: number;
  /** The last step's evidence, its output as shown, the model's replies, and the start of the next output that it has seen. */
  private last:
    | { evidence: StepEvidence & { state: AgentState; output: string }; text: string; replies: string[]; seen: string }
    | undefined;

  constructor(
    readonly driver: Driver,
    private readonly model: ScenarioModel,
    private readonly patience: number,
  ) {
    this.exchangesAtStart = model.server.exchanges.length;
  }

  send(input: Input): void {
    const { driver } = this;
    try {
      driver.send(input);
    } catch (error) {
      throw error instanceof StepFailure ? this.failure(error.outcome, error.message) : error;
    }
    if (driver.state === "exited") throw this.failure("crash", `the agent had already exited with ${driver.exitCode}`);
  }

  /** Waits as the step asks, answering questions on the way, and returns all that happened since the last step. */
  async settle(waiting: Waiting, signal: AbortSignal) {
    const { driver } = this;
    const conditions = conditionsOf(waiting);
    const answers = [...(waiting.answers ?? [])];
    const patience = waiting.patience ?? this.patience;
    const stall = watchForStall(this.model, patience);
    let reached = false;
    let refusal: unknown;
    // Kept from the moment when the wait ends, since a spinner may draw over the prompt right after it.
    let state = driver.state;
    const over = () => {
      try {
        if (answers.length && driver.state === "question" && !driver.obstacle) this.answer(answers.shift() as string);
      } catch (error) {
        // This runs inside whoever changed the timeline, where nothing would catch it.
        refusal = error;
        return true;
      }
      state = driver.state;
      reached = conditions.some((condition) => this.holds(condition, state));
      return reached || state === "exited" || stall.hasStalled() || driver.obstacle !== undefined;
    };
    await this.model.timeline.until(over, signal, waiting.within);
    const stalled = stall.hasStalled();
    stall.stop();
    if (refusal) throw refusal;
    if (driver.obstacle) throw this.failure("blocked", driver.obstacle);
    if (!reached) {
      const awaited = `ft was waiting for ${describeConditions(conditions)}${this.whyBusy()}`;
      if (state === "exited") throw this.exited(awaited);
      if (signal.aborted) throw this.failure("timeout", awaited);
      if (stalled) throw this.failure("timeout", `no model request for ${patience / 1000}s; ${awaited}`);
    }
    return Object.assign(this.takeEvidence(state), waiting.within !== undefined && { reached });
  }

  /** Waits for a first sign of life: a prompt, a model request or an exit. */
  async awaitStart(ms: number, signal: AbortSignal): Promise<void> {
    const { driver } = this;
    const { journal, timeline } = this.model;
    const lives = () => driver.state !== "busy" || journal.pending.length > 0 || driver.obstacle !== undefined;
    if (!(await timeline.until(lives, signal, ms))) {
      const missed = `the agent showed no prompt and sent no model request in its first ${ms / 1000}s`;
      throw this.failure("timeout", missed + this.whyBusy());
    }
    if (NOT_STARTED.includes(driver.exitCode ?? 0) && !journal.pending.length) throw this.exited("");
  }

  private whyBusy = () =>
    this.driver.state === "busy" && this.driver.waitingFor ? `, but ${this.driver.waitingFor}` : "";

  /** An agent that ends before its first request has most often said why: a flag that it rejects, say. */
  private exited(awaited: string): StepFailure {
    const { exitCode = 0 } = this.driver;
    const early = this.model.server.exchanges.length === this.exchangesAtStart;
    const lines = early ? this.driver.lastScreen().split("\n") : [];
    const cause = COMPLAINTS.map((pattern) => lines.find((line) => pattern.test(line))).find(Boolean);
    const said = cause ? ` and said "${shorten(cause.trim(), 200)}"` : "";
    if (early && NOT_STARTED.includes(exitCode)) {
      const mend = "install it, or check the target in ft.yaml, or --agent";
      return this.failure(
        "blocked",
        `the agent's command could not be run${said.replace(" and", ": the shell")}; ${mend}`,
      );
    }
    return this.failure("crash", `the agent exited with ${exitCode}${said}; ${awaited}`);
  }

  /**
   * Ends the agent, and adds what it showed after its last step to that step. Says so if it had died meanwhile. With
   * `letSave` it may first save its conversation, until that signal aborts.
   */
  async close(letSave?: AbortSignal): Promise<{ evidence: StepEvidence; exitCode: number } | undefined> {
    const { driver, last } = this;
    const [state, exitCode, shown] = [driver.state, driver.exitCode, driver.peekOutput()];
    if (letSave) await driver.letSave?.(letSave).catch(() => {});
    await driver.close();
    this.last = undefined;
    if (!last) return undefined;
    const { evidence, text, replies, seen } = last;
    if (driver.peekOutput() !== seen) {
      const rest = driver.takeOutput(driver.peekOutput() === shown ? state : "busy");
      const late = rest.startsWith(seen) ? rest.slice(seen.length) : `\n${rest}`;
      // The prompt was left out of the output, so what follows it starts a line.
      const joined = text + (evidence.state === "prompt" ? `\n${late.trimStart()}` : late);
      Object.assign(evidence, this.outputOf(joined, [...replies, ...this.pendingReplies()]));
    }
    // A step that left the agent busy may well have told it to exit.
    const died = evidence.state === "busy" ? isFault(signalOfStatus(exitCode ?? 0)) : !("exitCode" in evidence);
    return exitCode && died ? { evidence: Object.assign(evidence, { exitCode }), exitCode } : undefined;
  }

  private pendingReplies = () => this.model.journal.pending.flatMap(({ reply }) => reply?.text ?? []);

  private mask = (shown: string) => (this.driver.showsGivenWords ? this.model.givenWords.mask(shown) : shown);

  /** What was masked is kept beside it, so that no check passes for its absence. */
  private outputOf(shown: string, replies: string[]) {
    const [output, unmasked] = [readable(this.mask(shown), replies), readable(shown, [])];
    return { output, ...(this.driver.showsGivenWords && unmasked !== output && { unmasked }) };
  }

  /** The call that a dialog asks about is the model's too, but showing it is the dialog's job. */
  private question() {
    const unmasked = this.driver.question;
    const text = this.driver.showsGivenWords ? this.model.givenWords.mask(unmasked, { keepCalls: true }) : unmasked;
    return { text, ...(text !== unmasked && { unmasked }) };
  }

  private answer(answer: string): void {
    this.questions.push({ ...this.question(), answer });
    this.send({ answer });
  }

  private holds({ idle, exit, output, requests, request, visited }: Condition, state: AgentState): boolean {
    const { server, journal, timeline } = this.model;
    return (
      (!idle || ((state === "prompt" || state === "question") && !server.exchanges.some(({ open }) => open))) &&
      (!exit || this.driver.exitCode !== undefined) &&
      (!requests || journal.pending.length >= requests) &&
      (!request || journal.pending.some((exchange) => exchange.request.kind === request)) &&
      (!visited || timeline.events.includes(`visited ${visited}`, timeline.stepStart)) &&
      (!output || compilePattern(output).test(this.mask(this.driver.peekOutput())))
    );
  }

  private takeEvidence(state = this.driver.state) {
    const { exitCode } = this.driver;
    const questions = [...this.questions.splice(0), ...(state === "question" ? [this.question()] : [])];
    const replies = this.pendingReplies();
    const text = this.driver.takeOutput(state).trimEnd();
    const evidence = {
      state,
      ...(exitCode !== undefined && { exitCode }),
      ...this.outputOf(text, replies),
      ...this.driver.picture?.(),
      questions,
      ...this.model.journal.take(),
    };
    this.last = { evidence, text, replies, seen: this.driver.peekOutput() };
    return evidence;
  }

  private failure(outcome: StepFailure["outcome"], what: string): StepFailure {
    const screen = this.driver.lastScreen();
    const shown = screen ? `The last screen:\n${screen}` : "The screen was empty.";
    return new StepFailure(outcome, `${what}. ${shown}`, this.takeEvidence());
  }
}

/**
 * Notices an agent that goes `patienceMs` with no model traffic. Output is no sign of progress, since a spinner turns
 * for ever, and the time that a model takes to answer is not the agent's.
 */
function watchForStall({ server, timeline }: ScenarioModel, patienceMs: number) {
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

/** A terminal shows every invalid byte as U+FFFD, so different bytes would compare equal. */
const readable = (shown: string, replies: string[]) =>
  maskModelText(shown.replace(/^\n+|\s+$/g, ""), replies).replace(/\uFFFD+/g, cutMarker("invalid UTF-8"));

/** Replaces each reply that stands whole on lines of its own, so that no check takes it for the agent's words. */
function maskModelText(output: string, replies: string[]): string {
  return replies.reduce((text, reply) => {
    const words = reply.split(/\s+/).filter(Boolean).map(escapePattern);
    return words.length ? text.replace(new RegExp(`^[ \\t]*${words.join("\\s+")}$`, "m"), "[model text]") : text;
  }, output);
}

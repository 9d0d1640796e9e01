import { codeOfKey } from "../../core/formats/keys.ts";
import type { Target } from "../../core/formats/target.ts";
import { compilePattern } from "../../core/formats/values.ts";
import type { ScenarioModel } from "../scenario/model.ts";
import type { AgentState, Driver, Input, StartDriver } from "./driver.ts";
import type { Mark } from "./screen.ts";
import { keysFor, Terminal } from "./terminal.ts";
import { Turn } from "./turn.ts";

const LAST_SCREEN_LINES = 15;
const LONGEST_PROMPT = 80;
/** How long Enter waits for a text that is not echoed, such as a password. */
const ECHO_MS = 500;
/** How long a prompt that may be a standing input box must stay, with no model request, before it counts. */
const BOX_MS = 1000;

const USE_SCREEN =
  "so the line driver cannot tell when it has finished. Describe its screen under `screen:` in the target";

export const startLineDriver: StartDriver = async ({ processes, program, target, model }) => {
  let driver: LineDriver | undefined;
  const terminal = await Terminal.start(processes, program, () => driver?.onOutput());
  driver = new LineDriver(terminal, target, model);
  return driver;
};

/** Drives an agent that prints line after line. Its state is read from the line that the cursor is on. */
class LineDriver implements Driver {
  obstacle: string | undefined;
  private readonly prompt: RegExp;
  private readonly questions: RegExp[];
  private readonly turn: Turn;
  private readonly closing = new AbortController();
  /** A prompt counts only below the last input. */
  private inputAt: Mark = { line: -1 };
  private outputFrom: Mark;
  /** The step's lines that a clear has erased. */
  private erased: string[] = [];
  /** On the alternate screen, the rows above the last input. Output that only appends leaves them as they are. */
  private above: string | undefined;
  /** Whether the output starts with the prompt and the text typed at it, a line that is left out. */
  private echoed = false;
  private typing = false;
  private outputs = 0;
  private clearsSinceInput = 0;
  /** Runs from a message until the screen has been still for a while. */
  private unsettled: NodeJS.Timeout | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly target: Target,
    private readonly model: ScenarioModel,
  ) {
    this.prompt = compilePattern(target.prompt);
    this.questions = target.questions.map((pattern) => compilePattern(pattern));
    this.turn = new Turn(model.server.exchanges, target);
    this.outputFrom = terminal.screen.mark();
    terminal.screen.beforeClear(() => this.keepErased());
  }

  get state(): AgentState {
    const { screen } = this.terminal;
    if (this.exitCode !== undefined) return "exited";
    if (this.typing || this.obstacle || screen.row <= this.inputAt.line) return "busy";
    const asks = (line: string) => this.questions.some((pattern) => pattern.test(line));
    const looksIdle = (line: string) => this.prompt.test(line) || asks(line);
    const line = screen.cursorLine;
    const said = this.model.journal.pending.findLast(({ request }) => request.kind === "main")?.reply?.text ?? "";
    if (!looksIdle(line) || endsInModelText(this.peekOutput, said, looksIdle)) return "busy";
    if (asks(line)) return "question";
    return this.mayBeBox() && !this.isTrueBoxPrompt() ? "busy" : "prompt";
  }

  get exitCode(): number | undefined {
    return this.terminal.exitCode;
  }

  get question(): string {
    return this.terminal.screen.cursorLine.trim();
  }

  onOutput(): void {
    this.outputs++;
    this.unsettled?.refresh();
    if (this.above !== undefined && this.terminal.screen.isAlternate && !this.rowsAbove().startsWith(this.above))
      this.obstacle = `the agent redraws a full screen, ${USE_SCREEN}`;
    this.model.timeline.changed();
  }

  send(input: Input): void {
    const { terminal } = this;
    if ("text" in input) this.echoed = this.state !== "busy" && this.outputFrom.line === terminal.screen.row;
    if (this.exitCode !== undefined) return;
    this.inputAt = terminal.screen.mark();
    this.above = terminal.screen.isAlternate ? this.rowsAbove() : undefined;
    this.clearsSinceInput = 0;
    this.turn.begin({ excuses: true });
    if ("signal" in input) return void terminal.signal(input.signal);
    const said = "text" in input ? input.text : "key" in input ? input.key : input.answer;
    const keys = "text" in input ? undefined : keysFor(this.target, said, "key" in input);
    if (keys) terminal.write(keys.map(codeOfKey).join(""));
    else void this.typeLine(said);
  }

  takeOutput(state: AgentState): string {
    const lines = this.lines().slice(0, state === "prompt" ? -1 : undefined);
    this.outputFrom = this.terminal.screen.mark();
    this.erased = [];
    this.echoed = false;
    return lines.join("\n");
  }

  peekOutput = () => this.lines().join("\n");
  lastScreen = () => this.terminal.screen.tail(LAST_SCREEN_LINES);

  close(): Promise<void> {
    this.closing.abort();
    clearTimeout(this.unsettled);
    return this.terminal.close();
  }

  /** Enter follows the echo, since a text box takes the two together for a paste. */
  private async typeLine(text: string): Promise<void> {
    const { outputs } = this;
    this.typing = true;
    this.terminal.typeText(text);
    if (text) await this.model.timeline.until(() => this.outputs > outputs, this.closing.signal, ECHO_MS);
    this.typing = false;
    if (this.closing.signal.aborted) return;
    this.terminal.write("\r");
    clearTimeout(this.unsettled);
    this.unsettled = setTimeout(() => {
      this.unsettled = undefined;
      this.model.timeline.changed();
    }, BOX_MS);
  }

  private keepErased(): void {
    this.erased.push(...this.terminal.screen.linesFrom(this.outputFrom));
    while (this.erased.at(-1) === "") this.erased.pop();
    this.outputFrom = { line: this.terminal.screen.top };
    this.inputAt = { line: -1 };
    this.above = undefined;
    this.clearsSinceInput++;
  }

  /** An agent that draws below its prompt, or draws its screen anew, may show the prompt while it works. */
  private mayBeBox(): boolean {
    const { screen } = this.terminal;
    return this.clearsSinceInput > 0 || screen.isAlternate || screen.linesFrom({ line: screen.row }).length > 1;
  }

  private isTrueBoxPrompt(): boolean {
    const { asked } = this.turn;
    if (!asked.some(({ open, request }) => open && request.kind === "main")) return asked.length > 0 || !this.unsettled;
    this.obstacle = `the agent shows its prompt while it works, ${USE_SCREEN}`;
    return false;
  }

  private rowsAbove = () => this.terminal.screen.visible().slice(0, this.inputAt.line).join("\n");
  private lines = () => [...this.erased, ...this.terminal.screen.linesFrom(this.outputFrom)].slice(this.echoed ? 1 : 0);
}

const squeeze = (text: string) => text.replace(/\s+/g, "");

/** Whether what looks like a prompt is only the model's reply, as far as the agent has printed it. */
function endsInModelText(output: () => string, reply: string, looksIdle: (line: string) => boolean): boolean {
  let before = "";
  for (const line of reply.split("\n")) {
    // Streamed text may stop anywhere in a line: "> quoted" passes through "> ".
    for (let length = 1; length <= Math.min(line.length, LONGEST_PROMPT); length++) {
      if (!looksIdle(line.slice(0, length))) continue;
      const [shown, start] = [squeeze(output()), before + squeeze(line.slice(0, length))];
      // If the same text also stands earlier, that one was the reply and this one is the prompt.
      if (shown.endsWith(start) && shown.indexOf(start) === shown.length - start.length) return true;
    }
    before += squeeze(line);
  }
  return false;
}

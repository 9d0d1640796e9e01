import type { Target } from "../../core/formats/target.ts";
import { compilePattern } from "../../core/formats/values.ts";
import type { Journal } from "../../model/traffic/journal.ts";
import { type AgentState, type Driver, type Input, NAMED_KEYS, type StartDriver } from "./driver.ts";
import type { Mark } from "./screen.ts";
import { Terminal } from "./terminal.ts";

const LAST_SCREEN_LINES = 15;
const LONGEST_PROMPT = 80;

export const startLineDriver: StartDriver = async ({ processes, program, target, model }) =>
  new LineDriver(await Terminal.start(processes, program, () => model.timeline.changed()), target, model.journal);

/** Drives an agent that prints line after line. Its state is read from the line that the cursor is on. */
class LineDriver implements Driver {
  private readonly prompt: RegExp;
  private readonly questions: RegExp[];
  /** A prompt counts only below the last input. */
  private inputAt: Mark = { line: -1 };
  private outputFrom: Mark;
  /** Whether the output starts with the prompt and the text typed at it, a line that is left out. */
  private echoed = false;

  constructor(
    private readonly terminal: Terminal,
    target: Target,
    private readonly journal: Journal,
  ) {
    this.prompt = compilePattern(target.prompt);
    this.questions = target.questions.map((pattern) => compilePattern(pattern));
    this.outputFrom = terminal.screen.mark();
  }

  get state(): AgentState {
    const { screen } = this.terminal;
    if (this.exitCode !== undefined) return "exited";
    if (screen.row <= this.inputAt.line) return "busy";
    const asks = (line: string) => this.questions.some((pattern) => pattern.test(line));
    const looksIdle = (line: string) => this.prompt.test(line) || asks(line);
    const line = screen.cursorLine;
    const said = this.journal.pending.findLast(({ request }) => request.kind === "main")?.reply?.text ?? "";
    if (!looksIdle(line) || endsInModelText(this.peekOutput, said, looksIdle)) return "busy";
    return asks(line) ? "question" : "prompt";
  }

  get exitCode(): number | undefined {
    return this.terminal.exitCode;
  }

  get question(): string {
    return this.terminal.screen.cursorLine.trim();
  }

  send(input: Input): void {
    const { terminal } = this;
    if ("text" in input) this.echoed = this.state !== "busy" && this.outputFrom.line === terminal.screen.row;
    if (this.exitCode !== undefined) return;
    this.inputAt = terminal.screen.mark();
    if ("signal" in input) terminal.signal(input.signal);
    else if ("key" in input) terminal.write(codeOfKey(input.key));
    else terminal.typeLine("text" in input ? input.text : input.answer);
  }

  takeOutput(state: AgentState): string {
    const lines = this.lines().slice(0, state === "prompt" ? -1 : undefined);
    this.outputFrom = this.terminal.screen.mark();
    this.echoed = false;
    return lines.join("\n");
  }

  peekOutput = () => this.lines().join("\n");
  lastScreen = () => this.terminal.screen.tail(LAST_SCREEN_LINES);
  close = () => this.terminal.close();
  private lines = () => this.terminal.screen.linesFrom(this.outputFrom).slice(this.echoed ? 1 : 0);
}

const codeOfKey = (key: string) =>
  key.startsWith("ctrl+") ? String.fromCharCode(key.charCodeAt(5) & 0x1f) : (NAMED_KEYS[key] ?? key);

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

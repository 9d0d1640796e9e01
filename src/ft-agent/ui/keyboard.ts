import { createInterface, type Interface } from "node:readline";
import { PassThrough } from "node:stream";
import { type Input, untilAborted } from "./input.ts";
import { CTRL_C, PasteFolder } from "./paste.ts";
import { canRedraw } from "./screen.ts";

const MARK_PASTES = { on: "\x1b[?2004h", off: "\x1b[?2004l" };

/**
 * Input from a terminal. Keys reach the line editor only while a line is being read. The rest wait for the next
 * message, so that typing ahead neither garbles the output nor answers a question that the person has not seen.
 */
export class Keyboard implements Input {
  readonly #pastes = new PasteFolder();
  readonly #history: string[] = [];
  #typedAhead = "";
  #ended = false;
  #editor: { lines: Interface; keys: PassThrough } | undefined;

  constructor(private readonly onInterrupt: () => void) {
    this.#takeTerminal(true);
    process.stdin.setEncoding("utf8");
    process.stdin.on("data", (chunk: string) => this.#receive(this.#pastes.keysOf(chunk)));
    for (const event of ["end", "error"]) {
      process.stdin.on(event, () => {
        this.#ended = true;
        this.#editor?.lines.close();
      });
    }
  }

  readonly read = (prompt: string, signal: AbortSignal) => this.#edit(prompt, signal, true);
  readonly ask = (prompt: string, signal: AbortSignal) => this.#edit(prompt, signal, false);

  close(): void {
    if (!this.#ended) this.#takeTerminal(false);
    this.#ended = true;
    process.stdin.pause();
  }

  #takeTerminal(taken: boolean): void {
    process.stdin.setRawMode(taken);
    if (canRedraw(process.stdout)) process.stdout.write(taken ? MARK_PASTES.on : MARK_PASTES.off);
  }

  #receive(keys: string): void {
    if (keys.includes(CTRL_C)) {
      this.#typedAhead = "";
      this.onInterrupt();
      return;
    }
    const lineEnd = keys.indexOf("\r") + 1 || keys.length;
    const editor = this.#editor;
    this.#typedAhead += editor ? keys.slice(lineEnd) : keys;
    editor?.keys.write(keys.slice(0, lineEnd));
  }

  async #edit(prompt: string, signal: AbortSignal, isMessage: boolean): Promise<string | undefined> {
    if (this.#ended) return undefined;
    const keys = new PassThrough();
    const history = isMessage ? this.#history : [];
    const lines = createInterface({ input: keys, output: process.stdout, terminal: true, prompt, history });
    lines.on("SIGTSTP", () => this.#suspend(lines));
    const entered = new Promise<string | undefined>((resolve) => {
      lines.once("close", () => resolve(undefined));
      lines.once("line", (line) => {
        this.#editor = undefined;
        resolve(this.#pastes.unfold(line));
      });
    });
    this.#editor = { lines, keys };
    lines.prompt();
    if (isMessage) {
      const waiting = this.#typedAhead;
      this.#typedAhead = "";
      this.#receive(waiting);
    }
    try {
      return await untilAborted(entered, signal);
    } finally {
      if (this.#editor) process.stdout.write("\n");
      this.#editor = undefined;
      lines.close();
    }
  }

  #suspend(lines: Interface): void {
    this.#takeTerminal(false);
    process.kill(process.pid, "SIGTSTP");
    this.#takeTerminal(true);
    lines.prompt(true);
  }
}

import { createInterface, type Interface } from "node:readline";
import { PassThrough } from "node:stream";
import type { Ask } from "../core/session.ts";
import { canRedraw } from "./screen.ts";

/** Where the person's words come from. Both ways of reading give nothing at the end of input. */
export interface Input {
  /** Reads the next message, which may have been typed ahead. */
  read: Ask;
  /** Reads the answer to a question. */
  ask: Ask;
  close(): void;
}

/** Settles as `promise` does, or rejects as soon as the signal is aborted. */
function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Input from a pipe or a file. Each line is a message or an answer, and none is lost while the agent is busy. */
export function openPipedInput(): Input {
  const reader = createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY });
  const lines = reader[Symbol.asyncIterator]();
  let pending: Promise<IteratorResult<string>> | undefined;
  const read: Ask = async (prompt, signal) => {
    process.stdout.write(prompt);
    pending ??= lines.next();
    const { value } = await untilAborted(pending, signal).finally(() => process.stdout.write("\n"));
    pending = undefined;
    return value;
  };
  return { read, ask: read, close: () => reader.close() };
}

const CTRL_C = "\x03";

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
/** Stands for a line break while the text is in the one-line editor. */
const BREAK = "␤";
/** A longer paste is shown as a label. */
const MAX_SHOWN = 1000;

const fold = (text: string): string => text.replace(/\r\n?|\n/g, BREAK);

/** Where the terminal marks no pastes, several lines in one read are a paste: nobody types that fast. */
function foldUnmarked(text: string): string {
  const body = text.replace(/(?:\r\n?|\n)$/, "");
  return fold(body) + (body === text ? "" : "\r");
}

/** The start of a paste marker at the end of a chunk. A lone ESC is taken as the Escape key. */
function partialMarker(text: string): string {
  const at = text.lastIndexOf("\x1b[");
  return at !== -1 && PASTE_START.startsWith(text.slice(at)) ? text.slice(at) : "";
}

/** Turns terminal input into keys in which only a pressed Enter, not a pasted line break, is `\r`. */
export class PasteFolder {
  readonly #longPastes = new Map<string, string>();
  /** A paste that has not ended, or what may be the start of one. */
  #unfinished = "";

  keysOf(chunk: string): string {
    // Ctrl+C by itself drops an unfinished paste, in case its end marker was lost.
    let rest = chunk === CTRL_C ? chunk : this.#unfinished + chunk;
    let keys = "";
    for (;;) {
      const start = rest.indexOf(PASTE_START);
      const end = start === -1 ? -1 : rest.indexOf(PASTE_END, start);
      if (end === -1) {
        this.#unfinished = start === -1 ? partialMarker(rest) : rest.slice(start);
        return keys + foldUnmarked(rest.slice(0, rest.length - this.#unfinished.length));
      }
      keys += foldUnmarked(rest.slice(0, start)) + this.#shown(rest.slice(start + PASTE_START.length, end));
      rest = rest.slice(end + PASTE_END.length);
    }
  }

  /** The text that an entered line stands for. */
  unfold(line: string): string {
    const whole = line.replace(/\[Paste \d+: \d+ characters\]/g, (label) => this.#longPastes.get(label) ?? label);
    return whole.replaceAll(BREAK, "\n");
  }

  #shown(paste: string): string {
    const text = fold(paste).replace(/[^\P{Cc}\t]/gu, "");
    if (text.length <= MAX_SHOWN) return text;
    const label = `[Paste ${this.#longPastes.size + 1}: ${text.length} characters]`;
    this.#longPastes.set(label, text);
    return label;
  }
}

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

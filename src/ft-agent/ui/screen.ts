import { stripVTControlCharacters } from "node:util";
import type { AgentEvent } from "../core/events.ts";
import { type Line, lineFor, UNPRINTABLE } from "./lines.ts";

const ERASE_LINE = "\r\x1b[K";
const STYLE_CODES = { dim: 2, red: 31, yellow: 33, magenta: 35, cyan: 36 };

export const canRedraw = (stream: NodeJS.WriteStream): boolean => stream.isTTY && process.env.TERM !== "dumb";

const printable = (text: string): string => stripVTControlCharacters(text).replace(UNPRINTABLE, "");

function paint({ text, style }: Line, stream: NodeJS.WriteStream): string {
  const plain = printable(text);
  return style && canRedraw(stream) && !process.env.NO_COLOR ? `\x1b[${STYLE_CODES[style]}m${plain}\x1b[0m` : plain;
}

/** Shows events to a person. */
export class Screen {
  #midLine = false;
  #waiting = false;
  /** The labels of the calls that await their results, by id. */
  readonly #openCalls = new Map<string, string>();
  #lastCall: string | undefined;

  constructor(private readonly out: NodeJS.WriteStream = process.stdout) {}

  readonly show = (event: AgentEvent): void => {
    const line = lineFor(event, this.#trackCalls(event));
    if (line) this.#showLine(line);
    else if (event.type === "request") this.#showWaiting();
    else if (event.type === "reply") this.endLine();
    else if (event.type === "text" && !event.parent) this.#stream(printable(event.text));
  };

  /** Leaves the cursor at the start of an empty line. */
  endLine(): void {
    this.#stream(this.#midLine ? "\n" : "");
  }

  /** For a result that does not come straight after its call, gives that call's label. */
  #trackCalls(event: AgentEvent): string | undefined {
    if (event.type === "call") {
      this.#openCalls.set(event.id, event.label);
      this.#lastCall = event.id;
    }
    if (event.type !== "result") return undefined;
    const label = this.#lastCall === event.call.id ? undefined : this.#openCalls.get(event.call.id);
    this.#openCalls.delete(event.call.id);
    this.#lastCall = undefined;
    return label;
  }

  #stream(text: string): void {
    const output = (this.#waiting ? ERASE_LINE : "") + text;
    if (output) this.out.write(output);
    this.#waiting = false;
    if (text) this.#midLine = !text.endsWith("\n");
  }

  #showLine(line: Line): void {
    const stream = line.toStderr ? process.stderr : this.out;
    this.endLine();
    stream.write(`${paint(line, stream)}\n`);
  }

  #showWaiting(): void {
    if (!canRedraw(this.out)) return;
    this.endLine();
    this.out.write(paint({ text: "Thinking...", style: "dim" }, this.out));
    this.#waiting = true;
  }
}

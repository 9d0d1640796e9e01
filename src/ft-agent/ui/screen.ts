import { stripVTControlCharacters } from "node:util";
import type { AgentEvent } from "../core/session.ts";
import { describeTokens, dollars } from "../model/model.ts";
import type { Action } from "../permissions/rules.ts";
import { clip, firstLines } from "../support/text.ts";

interface Line {
  text: string;
  style?: "dim" | "cyan" | "yellow" | "red" | "magenta";
  toStderr?: boolean;
}

/** Control and direction-changing characters, with which a file or a model could redraw the screen. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

const CHANGE_TOOLS = new Set(["write_file", "edit_file"]);
const DIVIDER = "─".repeat(50);

const indent = (text: string, margin: string): string => text.trimEnd().replace(/^/gm, margin);

const signed = (sign: string, text: string | undefined): string[] =>
  text?.split("\n").map((line) => `  ${sign} ${line}`) ?? [];

/** What the person is asked to agree to. Hidden characters are spelled out instead of dropped. */
function describeAction({ tool, effect, subject, input }: Action): string {
  const { content, old_string, new_string } = (effect === "write" ? input : {}) as Record<string, string | undefined>;
  const change =
    tool === "write_file" ? signed("+", content) : [...signed("-", old_string), ...signed("+", new_string)];
  const text = `⚠ Needs your approval: ${tool} ${subject}\n${firstLines(change, 60)}`.trimEnd();
  return text.replace(UNPRINTABLE, (hidden) => `\\u{${hidden.charCodeAt(0).toString(16)}}`);
}

/** How an event reads on the screen; nothing for those that have no line of their own. */
function lineFor(event: AgentEvent, heading?: string): Line | undefined {
  const margin = event.parent ? "│ " : "";
  switch (event.type) {
    case "call":
      return { text: indent(`● ${event.name} ${clip(event.label, 300)}`, margin), style: "cyan" };
    case "result": {
      // A refusal has been on the screen already, as a notice or as the person's own answer.
      if (event.refused) return undefined;
      const { content, is_error } = event.result;
      const shown = CHANGE_TOOLS.has(event.call.name) ? firstLines(content.split("\n"), 40) : clip(content, 500);
      return {
        text: indent(heading ? `↳ ${heading}\n${shown}` : shown, `${margin}  `),
        style: is_error ? "red" : "dim",
      };
    }
    case "approval":
      return { text: describeAction(event.action), style: "yellow" };
    case "sub-agent-start":
      return { text: `┌─ Sub-agent [${event.name}]: ${event.description}`, style: "magenta" };
    case "sub-agent-end":
      return { text: `└─ Sub-agent [${event.name}] ${event.outcome}`, style: "magenta" };
    case "mcp":
      return { text: `[mcp] ${event.detail}`, style: event.status === "failed" ? "yellow" : "dim", toStderr: true };
    case "print":
      return { text: event.text };
    case "notice":
      return { text: `ℹ ${event.text}`, style: "cyan" };
    case "warning":
      return { text: `Warning: ${event.text}`, style: "yellow", toStderr: true };
    case "error":
      return { text: `Error: ${event.text}`, style: "red", toStderr: true };
    case "turn-end":
      return { text: `\nTokens: ${describeTokens(event.usage)} (~${dollars(event.cost)})\n${DIVIDER}`, style: "dim" };
    default:
      return undefined;
  }
}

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

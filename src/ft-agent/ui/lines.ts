import type { AgentEvent } from "../core/events.ts";
import { describeTokens, dollars } from "../model/meter.ts";
import type { Action } from "../permissions/action.ts";
import { clip, firstLines } from "../support/text.ts";

export interface Line {
  text: string;
  style?: "dim" | "cyan" | "yellow" | "red" | "magenta";
  toStderr?: boolean;
}

/** Control and direction-changing characters, with which a file or a model could redraw the screen. */
export const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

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
export function lineFor(event: AgentEvent, heading?: string): Line | undefined {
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

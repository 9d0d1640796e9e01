import { printable } from "../support/words.ts";
import { countMarks, type Mark } from "./mark.ts";

const STYLES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
} as const;

type Style = keyof typeof STYLES;

const STATUS_STYLES: Record<string, Style> = {
  OK: "green",
  FAIL: "red",
  done: "cyan",
  pending: "dim",
  SKIPPED: "dim",
};

export const isTerminal = (stream: NodeJS.WriteStream) => Boolean(stream.isTTY) && process.env.TERM !== "dumb";

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const [on, off] = STYLES[style];
  return text && isTerminal(stream) && !process.env.NO_COLOR ? `\x1b[${on}m${text}\x1b[${off}m` : text;
}

/** A status word, padded to `width`. Whatever is not a plain result is a warning. */
export const paintStatus = (status: string, width = 0) =>
  paint(STATUS_STYLES[status] ?? "yellow", status) + " ".repeat(Math.max(0, width - status.length));

export const widest = (texts: readonly string[]) => texts.reduce((most, text) => Math.max(most, text.length), 0);

export const indented = (text: string, spaces: number) => printable(text).replace(/^(?=.)/gm, " ".repeat(spaces));

/** `1 FAIL, 3 OK` */
export const tally = (marks: readonly Mark[], show: (mark: Mark) => string = paintStatus) =>
  countMarks(marks)
    .map(([mark, count]) => `${count} ${show(mark)}`)
    .join(", ");

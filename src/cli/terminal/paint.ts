import { type Mark, tally } from "../../core/rules/mark.ts";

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
  "N/A": "dim",
};

export const isTerminal = (stream: NodeJS.WriteStream) => Boolean(stream.isTTY) && process.env.TERM !== "dumb";

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const [on, off] = STYLES[style];
  return text && isTerminal(stream) && !process.env.NO_COLOR ? `\x1b[${on}m${text}\x1b[${off}m` : text;
}

/** A status word, or what is `shown` for it, padded to `width`. Whatever is not a plain result is a warning. */
export const paintStatus = (status: string, width = 0, shown = status) =>
  paint(STATUS_STYLES[status] ?? "yellow", shown) + " ".repeat(Math.max(0, width - shown.length));

// The variables by which Ink itself decides not to redraw.
const inCi = () =>
  ["CI", "CONTINUOUS_INTEGRATION"].some((name) => !["0", "false", undefined].includes(process.env[name]));

/** Whether a live view can be shown. Asked before Ink is loaded. */
export const canDraw = (stream: NodeJS.WriteStream) =>
  isTerminal(stream) && !inCi() && stream.rows >= 8 && stream.columns >= 30;

/** Under DEV=true, which is usually meant for the project, Ink would look for React's developer tools and fail. */
export async function importView<View>(load: () => Promise<View>): Promise<View> {
  if (process.env.DEV !== "true") return load();
  delete process.env.DEV;
  return load().finally(() => Object.assign(process.env, { DEV: "true" }));
}

export const paintTally = (marks: readonly Mark[]) => tally(marks, paintStatus);

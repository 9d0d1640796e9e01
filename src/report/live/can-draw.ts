import { isTerminal } from "../paint.ts";

// The variables by which Ink itself decides not to redraw.
const inCi = () =>
  ["CI", "CONTINUOUS_INTEGRATION"].some((name) => !["0", "false", undefined].includes(process.env[name]));

/** Whether a live view can be shown. Asked before Ink is loaded. */
export const canDraw = (stream: NodeJS.WriteStream) =>
  isTerminal(stream) && !inCi() && stream.rows >= 8 && stream.columns >= 30;

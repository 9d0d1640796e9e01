import { isTerminal } from "../paint.ts";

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

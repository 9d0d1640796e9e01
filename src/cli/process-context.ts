import { constants } from "node:os";
import { type Context, createContext } from "../util/context.ts";
import { printable } from "../util/text.ts";

/** This process as ft's caller. Notices go to stderr, so that stdout holds only the result. */
export function createProcessContext(): Context {
  const controller = new AbortController();
  const context = createContext({
    cwd: process.cwd(),
    env: { ...process.env },
    signal: controller.signal,
    notice: (text) => void process.stderr.write(`${printable(text)}\n`),
  });
  let listening = false;
  return {
    ...context,
    // A handler cannot run during synchronous work, so Ctrl+C keeps its default until there is something to clean up.
    onAbort(task) {
      if (!listening) {
        listening = true;
        process.on("exit", () => controller.abort());
        for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
          process.on(signal, () => process.exit(128 + constants.signals[signal]));
        }
      }
      return context.onAbort(task);
    },
  };
}

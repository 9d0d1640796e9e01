import { constants } from "node:os";
import { type Context, createContext } from "../util/context.ts";
import { printable } from "../util/text.ts";
import { watchSigint } from "./watch-sigint.ts";

/** A key that is held down repeats, so quick `always` steps get this long in any case. */
const LEAST_CLEAN_UP_MS = 500;

const QUICK_MOVE_MS = 500;

const notice = (text: string) => void process.stderr.write(`${printable(text)}\n`);

/** This process as ft's caller. Notices go to stderr, so that stdout holds only the result. */
export function createProcessContext({ isQuickMove = false } = {}): Context {
  const [end, interruption] = [new AbortController(), new AbortController()];
  const unfinished = new Set<Promise<unknown>>();
  const context = createContext({
    cwd: process.cwd(),
    env: { ...process.env },
    signal: end.signal,
    interrupted: interruption.signal,
    finishFirst(work) {
      const settled: Promise<unknown> = Promise.allSettled([work]).then(() => unfinished.delete(settled));
      unfinished.add(settled);
    },
    notice,
  });

  let first: { at: number; exitCode: number } | undefined;
  const exit = () => {
    end.abort();
    if (unfinished.size) notice("The remaining always steps were skipped.");
    process.exit(first?.exitCode);
  };
  const stop = (signal: NodeJS.Signals) => {
    if (!first) {
      first = { at: performance.now(), exitCode: 128 + constants.signals[signal] };
      interruption.abort();
      if (!unfinished.size) exit();
      void Promise.all(unfinished).then(exit);
      // Only a key means impatience. A closing terminal, for one, sends its signal twice.
    } else if (signal === "SIGINT" || signal === "SIGQUIT") {
      const wait = first.at + LEAST_CLEAN_UP_MS - performance.now();
      if (wait <= 0) exit();
      setTimeout(exit, wait);
    }
  };

  let listening = false;
  return {
    ...context,
    // Until there is something to clean up, a signal keeps its default and ends ft at once.
    onAbort(task) {
      if (!listening) {
        listening = true;
        process.on("exit", () => end.abort());
        for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const) process.on(signal, stop);
        const watch = () => watchSigint(() => stop("SIGINT"));
        // A quick move is usually over before a thread would be worth its start.
        if (isQuickMove) setTimeout(watch, QUICK_MOVE_MS).unref();
        else watch();
      }
      return context.onAbort(task);
    },
  };
}

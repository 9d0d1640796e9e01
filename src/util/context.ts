import { setMaxListeners } from "node:events";

export type Environment = Record<string, string | undefined>;

/** All that ft takes from its caller. Only `cli/` makes one from the process. */
export interface Context {
  /** Where the suite is looked for. */
  cwd: string;
  env: Environment;
  /** The caller aborts it to stop ft, and also when ft has finished, so that nothing is left behind. */
  signal: AbortSignal;
  /** A gentler stop, ahead of `signal`: running scenarios skip to their `always` steps, and give no evidence. */
  interrupted: AbortSignal;
  /** Asks the caller to let this work end between `interrupted` and `signal`. */
  finishFirst(work: Promise<unknown>): void;
  /** Takes a line for the user that is not part of the result. */
  notice(text: string): void;
  /** Runs a synchronous clean-up task on abort. Returns the function that withdraws it. */
  onAbort(task: () => void): () => void;
}

type Optional = "interrupted" | "finishFirst";

export function createContext(given: Omit<Context, "onAbort" | Optional> & Partial<Pick<Context, Optional>>): Context {
  const tasks = new Set<() => void>();
  given.signal.addEventListener("abort", () => {
    // Newest first: processes die before the folders that they write to are removed.
    for (const task of [...tasks].reverse()) {
      try {
        task();
      } catch {
        // One failed clean-up must not cancel the others.
      }
    }
  });
  const { interrupted = new AbortController().signal, finishFirst = () => {} } = given;
  // Each running scenario listens, and there may be any number of them.
  setMaxListeners(0, interrupted);
  return {
    ...given,
    interrupted,
    finishFirst,
    onAbort(task) {
      // Something that started just too late must not outlive the abort.
      if (given.signal.aborted) task();
      given.signal.throwIfAborted();
      tasks.add(task);
      return () => void tasks.delete(task);
    },
  };
}

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export type Environment = Record<string, string | undefined>;

/** All that ft takes from its caller. Only `cli/` makes one from the process. */
export interface Context {
  /** Where the suite is looked for. */
  cwd: string;
  env: Environment;
  /** The caller aborts it to stop ft, and also when ft has finished, so that nothing is left behind. */
  signal: AbortSignal;
  /** Takes a line for the user that is not part of the result. */
  notice(text: string): void;
  /** Runs a synchronous clean-up task on abort. Returns the function that withdraws it. */
  onAbort(task: () => void): () => void;
}

export function createContext(given: Omit<Context, "onAbort">): Context {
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
  return {
    ...given,
    onAbort(task) {
      // Something that started just too late must not outlive the abort.
      if (given.signal.aborted) task();
      given.signal.throwIfAborted();
      tasks.add(task);
      return () => void tasks.delete(task);
    },
  };
}

export interface TempFolder {
  path: string;
  remove(): void;
  /** Lets the folder outlive the context. */
  keep(): void;
}

export function createTempFolder(context: Context, purpose: string): TempFolder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), `ft-${purpose}-`)));
  const erase = () => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  const keep = context.onAbort(erase);
  return {
    path,
    keep,
    remove() {
      keep();
      erase();
    },
  };
}

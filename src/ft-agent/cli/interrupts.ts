import { setMaxListeners } from "node:events";
import { constants } from "node:os";

/** Gives each piece of work a signal, and aborts the current one on Ctrl+C or when the process is told to end. */
export class Interrupts {
  /** The exit status to leave with, once the process was told to end. */
  terminated: number | undefined;
  #current = new AbortController();

  constructor() {
    // Every request and call of a long turn listens to one signal, and Node would print a warning about a leak.
    setMaxListeners(0);
    process.on("SIGINT", this.interrupt);
    for (const name of ["SIGTERM", "SIGHUP"] as const) {
      process.once(name, () => {
        this.terminated = 128 + constants.signals[name];
        this.interrupt();
      });
    }
  }

  readonly interrupt = (): void => this.#current.abort();

  next(): AbortSignal {
    this.#current = new AbortController();
    if (this.terminated) this.interrupt();
    return this.#current.signal;
  }
}

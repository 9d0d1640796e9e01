import { setMaxListeners } from "node:events";
import { constants } from "node:os";

/** Gives each piece of work a signal, and aborts the current one on Ctrl+C or when the process is told to end. */
export class Interrupts {
  /** The exit status to leave with, once the process was told to end. */
  terminated: number | undefined;
  #current = new AbortController();

  constructor() {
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
    // Every request of a long turn listens to the one signal.
    setMaxListeners(0, this.#current.signal);
    if (this.terminated) this.interrupt();
    return this.#current.signal;
  }
}

import { createInterface } from "node:readline";
import type { Ask } from "../core/events.ts";

/** Where the person's words come from. Both ways of reading give nothing at the end of input. */
export interface Input {
  /** Reads the next message, which may have been typed ahead. */
  read: Ask;
  /** Reads the answer to a question. */
  ask: Ask;
  close(): void;
}

/** Settles as `promise` does, or rejects as soon as the signal is aborted. */
export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Input from a pipe or a file: a message or an answer a line, none lost while the agent is busy. */
export function openPipedInput(): Input {
  const reader = createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY });
  const lines = reader[Symbol.asyncIterator]();
  let pending: Promise<IteratorResult<string>> | undefined;
  const read: Ask = async (prompt, signal) => {
    process.stdout.write(prompt);
    pending ??= lines.next();
    const { value } = await untilAborted(pending, signal).finally(() => process.stdout.write("\n"));
    pending = undefined;
    return value;
  };
  return { read, ask: read, close: () => reader.close() };
}

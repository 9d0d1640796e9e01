import { printable } from "./words.ts";

/** A line for the person at the terminal. It goes to stderr, so stdout holds only the result. */
export function notice(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

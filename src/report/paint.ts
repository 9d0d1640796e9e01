const COLOURS: Record<string, number> = { OK: 32, FAIL: 31, BLOCKED: 33, UNRULED: 33, done: 36 };

const wantsColour = () => Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

/** A status word, padded to `width` and coloured where stdout is a terminal. */
export function paintStatus(status: string, width = 0): string {
  const colour = wantsColour() && COLOURS[status];
  return (colour ? `\x1b[${colour}m${status}\x1b[39m` : status) + " ".repeat(Math.max(0, width - status.length));
}

export const widest = (texts: readonly string[]) => texts.reduce((most, text) => Math.max(most, text.length), 0);

/** `3 OK, 1 FAIL` */
export function tally(statuses: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const status of statuses) counts.set(status, (counts.get(status) ?? 0) + 1);
  return [...counts].map(([status, count]) => `${count} ${paintStatus(status)}`).join(", ");
}

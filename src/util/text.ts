import { stringifyJson } from "./json.ts";

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Names a few items and counts the rest. */
export function listed(items: readonly string[], most = 8): string {
  const rest = items.length - most;
  return rest > 0 ? `${items.slice(0, most).join(", ")} and ${rest} more` : items.join(", ");
}

export const shorten = (text: string, most: number) =>
  text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, "")}…` : text;

/** One word of a command that the user will paste into a shell. */
export const shellWord = (text: string) =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

// Control characters other than tab and newline, and the marks that reverse the direction of text.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out what a terminal would obey instead of showing. */
export const printable = (text: string) =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const oneLine = (text: string) => printable(text.replace(/\s*[\n\t]\s*/g, " ")).trim();

/** A verdict's summary, for a line that already bears its mark. */
export const briefly = (summary: string) =>
  summary
    .replace(/^OK: /, "")
    .replace(/^FAIL: ([^.]+)\./, "$1 failed.")
    .replace(", as not for this tier or backend", "");

export const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(1)} s`;

/** A string as it is, and anything else as indented JSON. */
export const displayText = (value: unknown) => (typeof value === "string" ? value : (stringifyJson(value, 2) ?? ""));

/** The start of a long text, and how much is left out. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${shorten(text, most)}\n[${(text.length - most).toLocaleString("en")} more characters are not shown]`;
}

/** Like `printable`, and also spells out what neither XML nor UTF-8 can hold. */
export const storable = (text: string) =>
  printable(text).replace(/[\p{Cs}\ufffe\uffff]/gu, (character) => `\\u${character.charCodeAt(0).toString(16)}`);

export const widest = (texts: readonly string[]) => texts.reduce((most, text) => Math.max(most, text.length), 0);

export const indented = (text: string, spaces: number) => printable(text).replace(/^(?=.)/gm, " ".repeat(spaces));

/** A pattern that matches this very text. */
export const escapePattern = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

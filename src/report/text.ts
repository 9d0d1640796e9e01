import { printable, shorten } from "../support/words.ts";

export const oneLine = (text: string) => printable(text.replace(/\s*[\n\t]\s*/g, " ")).trim();

/** A verdict's summary, for a line that already bears its mark. */
export const briefly = (summary: string) =>
  summary
    .replace(/^OK: /, "")
    .replace(/^FAIL: ([^.]+)\./, "$1 failed.")
    .replace(", as not for this tier or backend", "");

export const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(1)} s`;

/** A string as it is, and anything else as indented JSON. */
export const asText = (value: unknown) => (typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? ""));

/** The start of a long text, and how much is left out. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${shorten(text, most)}\n[${(text.length - most).toLocaleString("en")} more characters are not shown]`;
}

/** Like `printable`, and also spells out what neither XML nor UTF-8 can hold. */
export const storable = (text: string) =>
  printable(text).replace(/[\p{Cs}\ufffe\uffff]/gu, (character) => `\\u${character.charCodeAt(0).toString(16)}`);

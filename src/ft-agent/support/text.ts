import { createHash } from "node:crypto";
import * as z from "zod";

const MAX_NAME_LENGTH = 64;

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** Text that the agent, not the person, adds to a conversation. */
export const reminder = (text: string): string => `<system-reminder>\n${text}\n</system-reminder>`;

/** Drops halves of surrogate pairs. With one in the history, the server would refuse every later request. */
export const wellFormed = (text: string): string => text.replace(/\p{Surrogate}/gu, "");

export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${wellFormed(text.slice(0, limit))}\n... (${text.length} characters total)`;
}

/** A tool's name in the letters and length that both model APIs take. A rule's `*` is kept. */
export function wireName(name: string): string {
  const plain = name.replace(/[^\w*-]/g, "_");
  if (plain.length <= MAX_NAME_LENGTH) return plain;
  return `${plain.slice(0, MAX_NAME_LENGTH - 9)}_${createHash("sha256").update(plain).digest("hex").slice(0, 8)}`;
}

export function firstLines(lines: string[], limit: number, noun = "lines"): string {
  const rest = lines.length > limit ? [`... (${lines.length} ${noun} total)`] : [];
  return [...lines.slice(0, limit), ...rest].join("\n");
}

export const numbered = (lines: string[]): string[] =>
  lines.map((line, index) => `${String(index + 1).padStart(4)} | ${line}`);

/** Splits `a, b(x, y) c` at the commas and spaces outside parentheses. */
export const splitList = (list: string): string[] => list.match(/[^\s,(]+(?:\(.*?\)(?=[\s,]|$)|[^\s,]*)/g) ?? [];

export const describeIssues = (error: z.ZodError): string =>
  z
    .prettifyError(error)
    .replace(/\n\s+→/g, "")
    .trim();

/** The JSON object in a model's reply, which may be wrapped in a fence or in prose. */
export function jsonInReply<T>(reply: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1)));
  } catch {
    return undefined;
  }
}

import * as z from "zod";

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** Text that the agent, not the person, adds to a conversation. */
export const reminder = (text: string): string => `<system-reminder>\n${text}\n</system-reminder>`;

export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // Half a surrogate pair makes a request invalid.
  const kept = text.slice(0, limit).replace(/[\ud800-\udbff]$/, "");
  return `${kept}\n... (${text.length} characters total)`;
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

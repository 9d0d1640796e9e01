import { readTextIfPresent } from "../support/files.ts";

export interface Note {
  /** Lists are joined with commas. */
  fields: Record<string, string | undefined>;
  body: string;
}

const FRONT_MATTER = /^\s*---[ \t]*\n(?<header>.*?\n)??---[ \t]*(?:\n|$)/s;

async function parseFields(header: string): Promise<Note["fields"]> {
  const { parse } = await import("yaml");
  try {
    const entries = Object.entries(parse(header, { schema: "failsafe", logLevel: "error" }) ?? {});
    return Object.fromEntries(entries.map(([key, value]) => [key, String(value ?? "").trim()]));
  } catch {
    // People and models write `description: Use when: ...`, which is not YAML but has one sensible reading.
    const lines = [...header.matchAll(/^([\w-]+):[ \t]*(["']?)(.*?)\2[ \t]*$/gm)];
    return Object.fromEntries(lines.map(([, key, , value]) => [key, value]));
  }
}

/** Reads a Markdown file whose front matter is optional. */
export async function readNote(path: string): Promise<Note | undefined> {
  const text = await readTextIfPresent(path);
  if (text === undefined) return undefined;
  const match = FRONT_MATTER.exec(text);
  const header = match?.groups?.header;
  return { fields: header ? await parseFields(header) : {}, body: text.slice(match?.[0].length).trim() };
}

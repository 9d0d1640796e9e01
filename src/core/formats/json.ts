import { FileError, messageOf } from "../../util/errors.ts";
import { lineAt, readText } from "./text.ts";

export const MAX_JSON_DEPTH = 256;

function closingQuote(text: string, opening: number): number {
  for (let end = text.indexOf('"', opening + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let escapes = 0;
    while (text[end - 1 - escapes] === "\\") escapes++;
    if (escapes % 2 === 0) return end;
  }
  return text.length;
}

/** Looks at the text, so that a hostile file is refused before anything recurses into it. */
function nestsTooDeep(text: string): boolean {
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = closingQuote(text, index);
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > MAX_JSON_DEPTH) return true;
  }
  return false;
}

export function parseJson(bytes: Buffer, file: string, nextStep: string): unknown {
  const text = readText(bytes, file);
  if (!text.trim()) throw new FileError(file, undefined, "is empty", nextStep);
  if (nestsTooDeep(text)) throw new FileError(file, undefined, `nests deeper than ${MAX_JSON_DEPTH} levels`, nextStep);
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? undefined : lineAt(text, Number(position));
    throw new FileError(file, line, `is not complete, valid JSON (${messageOf(error)})`, nextStep);
  }
}

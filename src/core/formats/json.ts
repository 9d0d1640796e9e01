import { FileError, messageOf } from "../../util/errors.ts";
import { outlineJson, parseExactJson } from "../../util/json.ts";
import { lineAt, readText } from "./text.ts";

export const MAX_JSON_DEPTH = 256;

export function parseJson(bytes: Buffer, file: string, nextStep: string): unknown {
  const text = readText(bytes, file);
  if (!text.trim()) throw new FileError(file, undefined, "is empty", nextStep);
  // Looks at the text, so that a hostile file is refused before anything recurses into it.
  const outline = outlineJson(text);
  if (outline.depth > MAX_JSON_DEPTH)
    throw new FileError(file, undefined, `nests deeper than ${MAX_JSON_DEPTH} levels`, nextStep);
  try {
    return parseExactJson(text, outline);
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? undefined : lineAt(text, Number(position));
    throw new FileError(file, line, `is not complete, valid JSON (${messageOf(error)})`, nextStep);
  }
}

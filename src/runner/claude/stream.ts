import { parseExactJson } from "../../util/json.ts";
import { createTextDecoder } from "../process/bounded-output.ts";
import { type ClaudeEvent, readMessage } from "./events.ts";

const MAX_LINE_LENGTH = 32 * 1024 * 1024;
const SHOWN_OF_DAMAGED_LINE = 80;

function parse(line: string): ClaudeEvent[] | undefined {
  try {
    return line.length > MAX_LINE_LENGTH ? undefined : readMessage(parseExactJson(line));
  } catch {
    return undefined;
  }
}

/** Reads Claude Code's `stream-json` output. It never throws: a line that it cannot read is a `damaged` event. */
export function createStreamReader() {
  const decode = createTextDecoder();
  let pending = "";
  let number = 0;

  function extendLine(piece: string): void {
    if (pending.length <= MAX_LINE_LENGTH) pending += piece;
  }

  function finishLine(): ClaudeEvent[] {
    const line = pending.replace(/^\uFEFF/, "");
    pending = "";
    number++;
    if (line.trim() === "") return [];
    return parse(line) ?? [{ type: "damaged", line: number, start: line.slice(0, SHOWN_OF_DAMAGED_LINE) }];
  }

  return {
    /** The events of the lines that this chunk completes. It may end anywhere, even inside a character. */
    push(chunk: Uint8Array) {
      const pieces = decode(chunk).split("\n");
      return pieces.flatMap((piece, index) => {
        extendLine(piece);
        return index < pieces.length - 1 ? finishLine() : [];
      });
    },
    /** The events of a last line that has no line end. */
    end() {
      extendLine(decode());
      return finishLine();
    },
  };
}

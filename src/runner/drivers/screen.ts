import xterm, { type IMarker } from "@xterm/headless";
import { cutMarker } from "../../core/formats/markers.ts";

// Wide, so that programs which wrap their own text seldom do.
export const SIZE = { cols: 240, rows: 50 };
const SCROLLBACK = 5000;

/** A place on the screen that stays with its line as the screen scrolls. */
export type Mark = Pick<IMarker, "line">;

/** What a person would see: output after colours, spinners and redrawn lines have had their effect. */
export class Screen {
  readonly emulator = new xterm.Terminal({ ...SIZE, scrollback: SCROLLBACK, allowProposedApi: true, logLevel: "off" });

  private get buffer() {
    return this.emulator.buffer.active;
  }

  get row(): number {
    return this.buffer.baseY + this.buffer.cursorY;
  }

  /** The cursor's line, up to the cursor. */
  get cursorLine(): string {
    return this.buffer.getLine(this.row)?.translateToString(false, 0, this.buffer.cursorX) ?? "";
  }

  mark(): Mark {
    return this.emulator.registerMarker() ?? { line: 0 };
  }

  /** From the mark's line on, with wrapped lines joined. The last one is the cursor's, or a later one with text. */
  linesFrom({ line: first }: Mark): string[] {
    // A mark that has scrolled away is at -1.
    const lines = first < 0 ? ["", cutMarker(`${SCROLLBACK} lines`)] : [];
    let end = this.buffer.length - 1;
    while (end > this.row && !this.buffer.getLine(end)?.translateToString(true)) end--;
    for (let row = Math.max(0, first); row <= end; row++) {
      const line = this.buffer.getLine(row);
      const text = line?.translateToString(true) ?? "";
      lines.push(line?.isWrapped ? (lines.pop() ?? "") + text : text);
    }
    return lines.map((line) => line.trimEnd());
  }

  /** The last lines that have text. */
  tail(count: number): string {
    const lines = this.linesFrom({ line: Math.max(0, this.row - SIZE.rows) });
    return lines.filter(Boolean).slice(-count).join("\n");
  }
}

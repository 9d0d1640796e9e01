import xterm, { type IMarker } from "@xterm/headless";
import { cutMarker } from "../../core/formats/markers.ts";

// Wide, so that programs which wrap their own text seldom do.
export const SIZE = { cols: 240, rows: 50 };
export const SCROLLBACK = 5000;

/** A place on the screen that stays with its line as the screen scrolls. */
export type Mark = Pick<IMarker, "line">;

/** What a person would see: output after colours, spinners and redrawn lines have had their effect. */
export class Screen {
  readonly emulator = new xterm.Terminal({ ...SIZE, scrollback: SCROLLBACK, allowProposedApi: true, logLevel: "off" });

  title = "";

  constructor() {
    this.emulator.onTitleChange((title) => {
      this.title = title;
    });
  }

  /** The program has said that the frame is not complete yet. */
  get isDrawing(): boolean {
    return this.emulator.modes.synchronizedOutputMode;
  }

  /** The full-screen buffer, which has no scrollback. */
  get isAlternate(): boolean {
    return this.buffer.type === "alternate";
  }

  private get buffer() {
    return this.emulator.buffer.active;
  }

  /** The first row in view. */
  get top(): number {
    return this.buffer.baseY;
  }

  get row(): number {
    return this.buffer.baseY + this.buffer.cursorY;
  }

  /** The cursor's line, up to the cursor. */
  get cursorLine(): string {
    return this.buffer.getLine(this.row)?.translateToString(false, 0, this.buffer.cursorX) ?? "";
  }

  mark(): Mark {
    return this.isAlternate ? { line: this.row } : (this.emulator.registerMarker() ?? { line: 0 });
  }

  /** The rows in view, as they stand. */
  visible(): string[] {
    const rowAt = (row: number) => this.buffer.getLine(this.buffer.baseY + row)?.translateToString(true) ?? "";
    return Array.from({ length: SIZE.rows }, (_, row) => rowAt(row).trimEnd());
  }

  /** The same, with wrapped lines joined. */
  visibleLines = (): string[] => this.linesFrom({ line: this.buffer.baseY });

  /** Calls the listener just before the whole screen is erased. */
  beforeClear(listener: () => void): void {
    const tell = (clears: boolean) => {
      if (clears) listener();
      return false;
    };
    const isHome = () => this.buffer.cursorX === 0 && this.buffer.cursorY === 0;
    const { parser } = this.emulator;
    parser.registerCsiHandler({ final: "J" }, ([part]) => tell(part === 2 || (!part && isHome())));
    parser.registerEscHandler({ final: "c" }, () => tell(true));
  }

  /** Tells of lines that may be gone before the next look: each as it ends, and all of them before a clear. */
  beforeLoss(listener: (lines: string[]) => void): void {
    this.beforeClear(() => listener(this.visibleLines()));
    this.emulator.onLineFeed(() => {
      let first = this.row - 1;
      if (first < 0 || this.isDrawing || this.buffer.getLine(this.row)?.isWrapped) return;
      while (first > 0 && this.buffer.getLine(first)?.isWrapped) first--;
      listener(this.linesFrom({ line: first }, this.row - 1));
    });
  }

  /** From the mark's line on, with wrapped lines joined. The last one is the cursor's, or a later one with text. */
  linesFrom({ line: first }: Mark, last = this.buffer.length - 1): string[] {
    // A mark that has scrolled away is at -1.
    const lines = first < 0 ? ["", cutMarker(`${SCROLLBACK} lines`)] : [];
    let end = last;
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

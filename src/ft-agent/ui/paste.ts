export const CTRL_C = "\x03";

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
/** Stands for a line break while the text is in the one-line editor. */
const BREAK = "␤";
/** A longer paste is shown as a label. */
const MAX_SHOWN = 1000;

const fold = (text: string): string => text.replace(/\r\n?|\n/g, BREAK);

/** Where the terminal marks no pastes, several lines in one read are a paste: nobody types that fast. */
function foldUnmarked(text: string): string {
  const body = text.replace(/(?:\r\n?|\n)$/, "");
  return fold(body) + (body === text ? "" : "\r");
}

/** A read can end in the middle of a marker. A lone ESC is more likely the key. */
function partialMarker(text: string): string {
  const at = text.lastIndexOf("\x1b[");
  return at !== -1 && PASTE_START.startsWith(text.slice(at)) ? text.slice(at) : "";
}

/** Turns terminal input into keys in which only a pressed Enter, not a pasted line break, is `\r`. */
export class PasteFolder {
  readonly #longPastes = new Map<string, string>();
  /** A paste that has not ended, or what may be the start of one. */
  #unfinished = "";

  keysOf(chunk: string): string {
    // Pressed by itself, it gets the person out of a paste whose end was lost.
    let rest = chunk === CTRL_C ? chunk : this.#unfinished + chunk;
    let keys = "";
    for (;;) {
      const start = rest.indexOf(PASTE_START);
      const end = start === -1 ? -1 : rest.indexOf(PASTE_END, start);
      if (end === -1) {
        this.#unfinished = start === -1 ? partialMarker(rest) : rest.slice(start);
        return keys + foldUnmarked(rest.slice(0, rest.length - this.#unfinished.length));
      }
      keys += foldUnmarked(rest.slice(0, start)) + this.#shown(rest.slice(start + PASTE_START.length, end));
      rest = rest.slice(end + PASTE_END.length);
    }
  }

  /** The text that an entered line stands for. */
  unfold(line: string): string {
    const whole = line.replace(/\[Paste \d+: \d+ characters\]/g, (label) => this.#longPastes.get(label) ?? label);
    return whole.replaceAll(BREAK, "\n");
  }

  #shown(paste: string): string {
    const text = fold(paste).replace(/[^\P{Cc}\t]/gu, "");
    if (text.length <= MAX_SHOWN) return text;
    const label = `[Paste ${this.#longPastes.size + 1}: ${text.length} characters]`;
    this.#longPastes.set(label, text);
    return label;
  }
}

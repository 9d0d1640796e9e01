const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
/** Stands for a line break while the text is in the one-line editor. */
const BREAK = "␤";

const fold = (text: string): string => text.replace(/\r\n?|\n/g, BREAK);

export const unfold = (line: string): string => line.replaceAll(BREAK, "\n");

/** Turns terminal input into keys in which only a pressed Enter, not a pasted line break, is `\r`. */
export class PasteFolder {
  #pasting = false;
  #unfinished = "";

  keysOf(chunk: string): string {
    let rest = this.#unfinished + chunk;
    let keys = "";
    for (;;) {
      const marker = this.#pasting ? PASTE_END : PASTE_START;
      const at = rest.indexOf(marker);
      if (at === -1) return keys + this.#convert(this.#holdBackUnfinished(rest, marker));
      keys += this.#convert(rest.slice(0, at));
      rest = rest.slice(at + marker.length);
      this.#pasting = !this.#pasting;
    }
  }

  /** A read can end in the middle of a marker, or between the two characters of a pasted CRLF. */
  #holdBackUnfinished(text: string, marker: string): string {
    const tail = text.slice(Math.max(text.lastIndexOf("\x1b"), 0));
    this.#unfinished = marker.startsWith(tail) ? tail : this.#pasting && text.endsWith("\r") ? "\r" : "";
    return text.slice(0, text.length - this.#unfinished.length);
  }

  #convert(text: string): string {
    if (this.#pasting) return fold(text).replace(/[^\P{Cc}\t]/gu, "");
    // Where the terminal marks no pastes, several lines in one read are a paste: nobody types that fast.
    const body = text.replace(/(?:\r\n?|\n)$/, "");
    return fold(body) + (body === text ? "" : "\r");
  }
}

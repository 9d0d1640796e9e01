import { FileError } from "../../util/errors.ts";

export const MAX_FILE_BYTES = 64 * 1024 * 1024;

export type Encoding = "utf8" | "utf16le" | "utf16be" | "latin1";

/** A file's text with what is needed to write the same bytes back. */
export interface Decoded {
  text: string;
  encoding: Encoding;
  bom: boolean;
}

const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function checkFileSize(size: number, file: string): void {
  if (size <= MAX_FILE_BYTES) return;
  const problem = `is ${Math.ceil(size / 2 ** 20)} MiB, over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`;
  throw new FileError(file, undefined, problem, "Keep only what the criteria need, or split the file.");
}

function utf16Order(bytes: Buffer): Encoding | undefined {
  const [first, second] = bytes;
  if (bytes.length % 2 !== 0 || first === undefined) return undefined;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf16be";
  return undefined;
}

export function decode(bytes: Buffer, file: string): Decoded {
  checkFileSize(bytes.length, file);
  let encoding = utf16Order(bytes) ?? "utf8";
  let text: string;
  if (encoding === "utf8") {
    try {
      text = strictUtf8.decode(bytes);
    } catch {
      encoding = "latin1";
      text = bytes.toString("latin1");
    }
  } else {
    text = (encoding === "utf16be" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le");
  }
  const bom = text.startsWith("\uFEFF");
  return { text: bom ? text.slice(1) : text, encoding, bom };
}

export function encode({ text, encoding, bom }: Decoded): Buffer {
  const marked = bom ? `\uFEFF${text}` : text;
  return encoding === "utf16be" ? Buffer.from(marked, "utf16le").swap16() : Buffer.from(marked, encoding);
}

// Windows-1252 for the bytes 0x80 to 0x9f: the quotes and dashes that Windows editors save.
const WINDOWS_1252 = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ";

/** A file as people save it (BOM, UTF-16, Windows-1252, CRLF), as plain text with `\n` line ends. */
export function readText(bytes: Buffer, file: string): string {
  const { text, encoding } = decode(bytes, file);
  const unicode =
    encoding === "latin1" ? text.replace(/[\u0080-\u009f]/g, (c) => WINDOWS_1252.charAt(c.charCodeAt(0) - 0x80)) : text;
  return unicode.includes("\r") ? unicode.replace(/\r*\n|\r/g, "\n") : unicode;
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

export function refuseConflictMarkers(text: string, file: string): void {
  const opening = /^<{7}(?: |\r?$)/m.exec(text);
  if (!opening || !/^>{7}(?: |\r?$)/m.test(text)) return;
  const nextStep = "Keep one side of the conflict, remove the marker lines and commit.";
  throw new FileError(file, lineAt(text, opening.index), "holds git conflict markers", nextStep);
}

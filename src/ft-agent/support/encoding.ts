import { isUtf8 } from "node:buffer";

/** A file's text without its byte order mark, and the way back to bytes of the same kind. */
export interface TextFile {
  text: string;
  encode(text: string): Buffer;
}

const BOM = "\ufeff";

function decodeWithMark(bytes: Buffer): TextFile {
  const mark = bytes.length % 2 === 0 ? bytes.toString("hex", 0, 2) : "";
  if (mark === "feff") {
    const text = Buffer.from(bytes).swap16().toString("utf16le");
    return { text, encode: (next) => Buffer.from(next, "utf16le").swap16() };
  }
  const encoding = mark === "fffe" ? "utf16le" : isUtf8(bytes) ? "utf8" : "latin1";
  return { text: bytes.toString(encoding), encode: (next) => Buffer.from(next, encoding) };
}

export function decodeFile(bytes: Buffer): TextFile {
  const file = decodeWithMark(bytes);
  if (!file.text.startsWith(BOM)) return file;
  return { text: file.text.slice(1), encode: (next) => file.encode(BOM + next) };
}

export const plainText = (bytes: Buffer): string => decodeFile(bytes).text.replace(/\r\n?/g, "\n");

export const isBinary = (text: string): boolean => text.includes("\0");

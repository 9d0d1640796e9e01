import { isUtf8 } from "node:buffer";
import { windows1252fromString, windows1252toString } from "@exodus/bytes/single-byte.js";
import { FileError } from "../../util/errors.ts";

export const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** A file's text with what is needed to write the same bytes back. */
export interface Decoded {
  file: string;
  text: string;
  encoding: "utf8" | "utf16le" | "utf16be" | "windows1252";
  bom: boolean;
}

export function checkFileSize(size: number, file: string): void {
  if (size <= MAX_FILE_BYTES) return;
  const problem = `is ${Math.ceil(size / 2 ** 20)} MiB, over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`;
  throw new FileError(file, undefined, problem, "Keep only what the criteria need, or split the file.");
}

/** A rule, since statistical detectors misread short files. UTF-16 starts with a BOM or with a Latin character. */
function encodingOf(bytes: Buffer): Decoded["encoding"] {
  const start = bytes.length % 2 ? "" : bytes.toString("hex", 0, 2);
  if (/^(fffe|(?!00)..00)$/.test(start)) return "utf16le";
  if (/^(feff|00(?!00)..)$/.test(start)) return "utf16be";
  return isUtf8(bytes) ? "utf8" : "windows1252";
}

export function decode(bytes: Buffer, file: string): Decoded {
  checkFileSize(bytes.length, file);
  const encoding = encodingOf(bytes);
  let text: string;
  if (encoding === "windows1252") text = windows1252toString(bytes);
  else text = encoding === "utf16be" ? Buffer.from(bytes).swap16().toString("utf16le") : bytes.toString(encoding);
  const bom = text.startsWith("\uFEFF");
  return { file, text: bom ? text.slice(1) : text, encoding, bom };
}

export function encode({ file, text, encoding, bom }: Decoded): Buffer {
  const marked = bom ? `\uFEFF${text}` : text;
  if (encoding === "utf16be") return Buffer.from(marked, "utf16le").swap16();
  if (encoding !== "windows1252") return Buffer.from(marked, encoding);
  try {
    return Buffer.from(windows1252fromString(text));
  } catch {
    throw new FileError(file, undefined, "is in Windows-1252, which cannot hold the new text", "Save it as UTF-8.");
  }
}

/** A file as people save it (BOM, UTF-16, Windows-1252, CRLF), as plain text with `\n` line ends. */
export const readText = (bytes: Buffer, file: string): string => decode(bytes, file).text.replace(/\r+\n|\r/g, "\n");

const LINE_END = /\r*\n|\r/g;

/** `change` sees and returns `\n` line ends. The file keeps its own, and its encoding. */
export function editText(bytes: Buffer, file: string, change: (text: string) => string): Buffer {
  const decoded = decode(bytes, file);
  const before = decoded.text.replace(LINE_END, "\n");
  const after = change(before);
  if (after === before) return bytes;
  // An addition at the end leaves every earlier byte alone, mixed line ends included.
  const [kept, fresh] = after.startsWith(before) ? [decoded.text, after.slice(before.length)] : ["", after];
  return encode({ ...decoded, text: kept + fresh.replaceAll("\n", decoded.text.match(LINE_END)?.[0] ?? "\n") });
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

export function refuseConflictMarkers(text: string, file: string): void {
  const opening = /^<{7}(?: |\r?$)/m.exec(text);
  if (!opening || !/^>{7}(?: |\r?$)/m.test(text)) return;
  const nextStep = "Keep one side of the conflict, remove the marker lines and commit.";
  throw new FileError(file, lineAt(text, opening.index), "holds git conflict markers", nextStep);
}

import { isUtf8 } from "node:buffer";
import { cutMarker } from "../../core/formats/markers.ts";

export const MAX_OUTPUT_BYTES = 1024 * 1024;

const LONGEST_WORD = 4096;

/** Bytes that are not UTF-8 become a marker that names them. As U+FFFD, different bytes would compare equal. */
export function bytesToText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(/[\x80-\xff]+/g, (run) => {
    const part = Buffer.from(run, "latin1");
    return isUtf8(part) ? part.toString() : cutMarker(`invalid UTF-8 ${part.toString("hex")}`);
  });
}

/** The start of the character that the byte at `index` belongs to. */
function characterStart(bytes: Buffer, index: number): number {
  let start = index;
  while (start > index - 3 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start--;
  return Math.max(start, 0);
}

/** `bytesToText` for a stream whose chunks may end inside a character. Call it with no chunk at the end. */
export function createTextDecoder(): (chunk?: Uint8Array) => string {
  let held = Buffer.alloc(0);
  return (chunk) => {
    const bytes = Buffer.concat(chunk ? [held, chunk] : [held]);
    const last = characterStart(bytes, bytes.length - 1);
    const end = !chunk || isUtf8(bytes.subarray(last)) ? bytes.length : last;
    held = bytes.subarray(end);
    return bytesToText(bytes.subarray(0, end));
  };
}

/** Drops the word that the cut split: half a secret would escape redaction. */
function withoutSplitWord(bytes: Buffer): Buffer {
  const separator = Math.max(...[..." \t\n\"'"].map((character) => bytes.lastIndexOf(character)));
  return bytes.subarray(0, Math.max(separator + 1, characterStart(bytes, bytes.length - LONGEST_WORD)));
}

/** Keeps the start of a stream and lets the rest go by. */
export class BoundedOutput {
  private readonly chunks: Buffer[] = [];
  private size = 0;

  add(chunk: Buffer): void {
    if (this.size < MAX_OUTPUT_BYTES) this.chunks.push(chunk.subarray(0, MAX_OUTPUT_BYTES - this.size));
    this.size += chunk.length;
  }

  text(): string {
    const bytes = Buffer.concat(this.chunks);
    if (this.size <= MAX_OUTPUT_BYTES) return bytesToText(bytes);
    return bytesToText(withoutSplitWord(bytes)) + cutMarker("1 MiB");
  }
}

/** Cut as a step's output is. */
export function boundedText(text: string): string {
  const output = new BoundedOutput();
  output.add(Buffer.from(text));
  return output.text();
}

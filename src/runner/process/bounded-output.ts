import { cutMarker } from "../../core/formats/markers.ts";

export const MAX_OUTPUT_BYTES = 1024 * 1024;

const LONGEST_WORD = 4096;

/** Drops the word that the cut split: half a secret would escape redaction. */
function withoutSplitWord(text: string): string {
  const tail = text.slice(-LONGEST_WORD);
  const word = Math.max(...[..." \t\n\"'"].map((separator) => tail.lastIndexOf(separator))) + 1;
  return text.slice(0, text.length - tail.length + word);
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
    const text = Buffer.concat(this.chunks).toString("utf8");
    return this.size > MAX_OUTPUT_BYTES ? withoutSplitWord(text) + cutMarker("1 MiB") : text;
  }
}

/** Cut as a step's output is. */
export function boundedText(text: string): string {
  const output = new BoundedOutput();
  output.add(Buffer.from(text));
  return output.text();
}

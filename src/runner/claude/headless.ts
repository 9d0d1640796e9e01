import { BoundedOutput } from "../process/bounded-output.ts";
import { whenAborted } from "../process/deadlines.ts";
import { describeEnd, type ProcessOptions, startProcess } from "../process/launcher.ts";
import type { ClaudeEvent } from "./events.ts";
import { createStreamReader } from "./stream.ts";
import { foldEvents, type Transcript } from "./transcript.ts";

/** A client that writes without end is stopped before it fills the memory. */
const MAX_STREAM_BYTES = 48 * 1024 * 1024;

export interface HeadlessRun {
  transcript: Transcript;
  exitCode: number | null;
  stderr: string;
  timedOut: boolean;
  /** Why the run cannot be taken as finished, worded to follow the client's name. */
  problem?: string;
}

/** Cut as a step's output is. */
export function boundedText(text: string): string {
  const output = new BoundedOutput();
  output.add(Buffer.from(text));
  return output.text();
}

const boundResult = (event: ClaudeEvent): ClaudeEvent =>
  event.type === "tool_result" ? { ...event, text: boundedText(event.text) } : event;

/** Runs a client that takes its prompt on stdin and writes Claude Code's NDJSON. */
export async function runHeadless(
  argv: string[],
  options: ProcessOptions & { prompt: string; signal: AbortSignal },
): Promise<HeadlessRun> {
  const running = await startProcess(argv, options);
  const reader = createStreamReader();
  const events: ClaudeEvent[] = [];
  let size = 0;
  running.child.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_STREAM_BYTES) return running.kill();
    for (const event of reader.push(chunk)) events.push(boundResult(event));
  });
  running.child.stdin.end(options.prompt);
  const timedOut = await Promise.race([running.ended.then(() => false), whenAborted(options.signal).then(() => true)]);
  if (timedOut) running.kill();
  await running.ended;

  const transcript = foldEvents([...events, ...reader.end()]);
  const ended = running.evidence();
  const { exitCode, stderr } = ended;
  const lastWords = stderr.trim().split("\n").slice(-3).join(" ");
  const problem = [
    timedOut && "ran out of time",
    size > MAX_STREAM_BYTES && `wrote more than ${MAX_STREAM_BYTES / 2 ** 20} MiB`,
    transcript.result && transcript.problem,
    exitCode !== 0 && [describeEnd(ended), lastWords].filter(Boolean).join(": "),
    transcript.problem,
  ].find((reason): reason is string => typeof reason === "string");
  return { transcript, exitCode, stderr, timedOut, problem };
}

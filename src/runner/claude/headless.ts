import { boundedText } from "../process/bounded-output.ts";
import { describeEnd, type RunningProcess } from "../process/running-process.ts";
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

const boundResult = (event: ClaudeEvent): ClaudeEvent =>
  event.type === "tool_result" ? { ...event, text: boundedText(event.text) } : event;

/** Gives a client its prompt on stdin, and reads Claude Code's NDJSON from it until it ends. */
export async function runHeadless(running: RunningProcess, prompt: string, signal: AbortSignal): Promise<HeadlessRun> {
  const reader = createStreamReader();
  const events: ClaudeEvent[] = [];
  let size = 0;
  running.child.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_STREAM_BYTES) return running.kill();
    for (const event of reader.push(chunk)) events.push(boundResult(event));
  });
  const timedOut = await running.finish(signal, prompt);

  const transcript = foldEvents([...events, ...reader.end()]);
  const ended = running.evidence();
  const { exitCode, stderr } = ended;
  const stderrTail = stderr.trim().split("\n").slice(-3).join(" ");
  const problem = [
    timedOut && "ran out of time",
    size > MAX_STREAM_BYTES && `wrote more than ${MAX_STREAM_BYTES / 2 ** 20} MiB`,
    transcript.result && transcript.problem,
    exitCode !== 0 && [describeEnd(ended), stderrTail].filter(Boolean).join(": "),
    transcript.problem,
  ].find((reason): reason is string => typeof reason === "string");
  return { transcript, exitCode, stderr, timedOut, problem };
}

import { FileError } from "../support/errors.ts";
import { type Envelope, EVIDENCE_FORMAT } from "./envelope.ts";
import { isRecord, parseJson } from "./json.ts";

/** A scenario's raw files by name: `""` for `<slug>.raw.json`, `guest` for `<slug>.guest.raw.json`. */
export type Raws = ReadonlyMap<string, unknown>;

const NEXT_STEP = "Produce the file again from a complete run.";

/** Whether ft wrote this raw file. `parseRaw` has checked the rest of its shape. */
export const isEnvelope = (raw: unknown): raw is Envelope => isRecord(raw) && isRecord(raw.ft) && "format" in raw.ft;

function hasWholeOutcome({ run }: Envelope): boolean {
  return (
    isRecord(run) &&
    ["completed", "failed", "blocked"].includes(run.status) &&
    Array.isArray(run.problems) &&
    run.problems.every((problem) => typeof problem?.message === "string")
  );
}

export function parseRaw(bytes: Buffer, file: string): unknown {
  const raw = parseJson(bytes, file, NEXT_STEP);
  if (!isEnvelope(raw)) return raw;
  if (raw.ft.format !== EVIDENCE_FORMAT) {
    const problem = `has evidence format ${JSON.stringify(raw.ft.format)}; this ft reads format ${EVIDENCE_FORMAT}`;
    throw new FileError(file, undefined, problem, "Upgrade ft.");
  }
  if (!hasWholeOutcome(raw)) throw new FileError(file, undefined, "does not say how the run ended (`run`)", NEXT_STEP);
  return raw;
}

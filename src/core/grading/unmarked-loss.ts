// Some losses leave no marker, and show only in the shape of ft's own evidence. Here they get one, so that the rest of
// the grader needs to know nothing of steps.
import { isRecord } from "../../util/json.ts";
import { type Envelope, isEnvelope } from "../formats/evidence.ts";
import { cutMarker } from "../formats/markers.ts";
import { type LossNote, NOTE } from "./loss.ts";

export const NO_SUCH_STEP = "a step that is misspelt, skipped or not reached leaves no evidence";
const UNFINISHED: LossNote = { why: "a step did not complete, so its evidence is partial", hidesMembers: true };
const EARLY_END = cutMarker("the step's early end");

type Fields = Record<string, unknown>;

const noted = (object: Fields, note: LossNote): Fields => ({ ...object, [NOTE]: note });
const mapFields = (object: Fields, change: (value: unknown, key: string) => unknown): Fields =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** Had the step gone on, every list and object might have grown. */
function openEnded(value: unknown): unknown {
  if (Array.isArray(value)) return [...value.map(openEnded), EARLY_END];
  return isRecord(value) ? noted(mapFields(value, openEnded), UNFINISHED) : value;
}

const isUnfinished = (step: unknown) =>
  isRecord(step) && typeof step.outcome === "string" && step.outcome !== "completed" && step.outcome !== "error";

/** ft's own words on how a step ended. Its other texts are output. */
const ENDING = new Set(["outcome", "problem", "signal"]);

function markUnfinished(step: Fields, failedTheRun: boolean): Fields {
  // A program that was allowed to crash has written all that it ever would.
  if (step.outcome === "crash" && !failedTheRun) return noted(step, UNFINISHED);
  const mark = (value: unknown, key: string) =>
    typeof value === "string" && !ENDING.has(key) ? value + EARLY_END : openEnded(value);
  return noted(mapFields(step, mark), UNFINISHED);
}

const JSON_OPENING = /\{\s*["}]|\[\s*(?:["[\]{]|(?:-?\d[\d.eE+-]*|true|false|null)\s*[,\]])/;

function markUnparsed(step: Fields): Fields {
  const { stdout } = step;
  // An agent's output is never parsed, and plain text holds no members for a wildcard to miss.
  const byAgent = "requests" in step || "toolCalls" in step;
  const mayHoldJson = typeof stdout === "string" && (stdout.includes("[ft:cut ") || JSON_OPENING.test(stdout));
  return noted(step, {
    why: "the step has no `json`, as its output is not whole JSON",
    key: "json",
    hidesMembers: mayHoldJson && !byAgent,
  });
}

/** A `files` step keeps only the size of a file that is not text. */
function markBinaryFiles(step: Fields): Fields {
  if (!Array.isArray(step.paths) || !isRecord(step.content)) return step;
  const note: LossNote = { why: "the content of a binary file is not kept", hidesMembers: false, forText: true };
  const mark = (file: unknown) => (isRecord(file) && "bytes" in file ? noted(file, note) : file);
  return { ...step, content: mapFields(step.content, mark) };
}

function markSteps(envelope: Envelope): Fields {
  const steps: Fields = isRecord(envelope.steps) ? envelope.steps : {};
  const problems = Array.isArray(envelope.run?.problems) ? envelope.run.problems : [];
  const troubled = new Set(problems.flatMap(({ step }) => step ?? []));
  const marked = mapFields(steps, (step, id) => {
    if (!isRecord(step)) return step;
    if (isUnfinished(step)) return markUnfinished(step, troubled.has(id));
    return "json" in step ? step : markUnparsed(markBinaryFiles(step));
  });
  const stoppedEarly = [...troubled].some((id) => !Object.hasOwn(steps, id) || isUnfinished(steps[id]));
  const hidesMembers = [...troubled].some((id) => !Object.hasOwn(steps, id));
  // Sections such as `pages` and `model` gather what all the steps did.
  const sections = stoppedEarly
    ? mapFields(envelope, (value, key) => (["ft", "run", "tokens", "steps"].includes(key) ? value : openEnded(value)))
    : envelope;
  return { ...sections, steps: noted(marked, { why: NO_SUCH_STEP, hidesMembers }) };
}

/** Digits that a double prints may be what is left of another integer. */
function isDoubtful(value: unknown): boolean {
  if (typeof value === "bigint") return String(Number(value)) === String(value);
  if (typeof value === "number") return Math.abs(value) >= 1e21;
  return typeof value === "object" && value !== null && Object.values(value).some(isDoubtful);
}

function markRounded(value: unknown): unknown {
  if (!isDoubtful(value)) return value;
  if (Array.isArray(value)) return value.map(markRounded);
  if (isRecord(value)) return mapFields(value, markRounded);
  return typeof value === "bigint" ? Number(value) : cutMarker(`17 digits of ${value}`);
}

const marked = new WeakMap<object, unknown>();

/** A raw file as the grader reads it. One that was written by hand has only the markers that it came with. */
export function withLossMarked(raw: unknown): unknown {
  if (!isEnvelope(raw)) return raw;
  if (!marked.has(raw)) marked.set(raw, markSteps(raw.ft.exactNumbers ? raw : (markRounded(raw) as Envelope)));
  return marked.get(raw);
}

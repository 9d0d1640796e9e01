// An agent step's `output` has `[model text]` where the screen showed the model's words, so that they prove nothing. But
// they were shown, and the agent may have said the same. A check must therefore hold with the words put back too.
import { isRecord } from "../../util/json.ts";
import { isEnvelope, type Raws } from "../formats/evidence.ts";
import { textsIn } from "./folder-names.ts";

export const MASKED_WORDS =
  "that it does not hold with the words that [model text] or [typed text] stands for, which were shown too";

const unmasked = (part: unknown, key: string) =>
  isRecord(part) && typeof part.unmasked === "string" ? { ...part, [key]: part.unmasked } : part;

function unmaskStep(step: unknown): unknown {
  if (!isRecord(step) || !Array.isArray(step.questions)) return step;
  return unmasked({ ...step, questions: step.questions.map((question) => unmasked(question, "text")) }, "output");
}

const hasMask = (step: unknown) =>
  isRecord(step) && Array.isArray(step.questions) && [step, ...step.questions].some((part) => part?.unmasked);

const unmaskRaw = (raw: unknown) =>
  isEnvelope(raw) && isRecord(raw.steps) && Object.values(raw.steps).some(hasMask)
    ? { ...raw, steps: Object.fromEntries(Object.entries(raw.steps).map(([id, step]) => [id, unmaskStep(step)])) }
    : raw;

/** The evidence as a person saw it. None, if nothing was masked or the check asks for the mask itself. */
export function withWordsPutBack(tests: object, raws: Raws): Raws[] {
  const shown = new Map([...raws].map(([key, raw]) => [key, unmaskRaw(raw)]));
  if ([...raws].every(([key, raw]) => shown.get(key) === raw)) return [];
  return textsIn(tests).some((text) => /\b(model|typed) text\\?\]/.test(text)) ? [] : [shown];
}

import * as z from "zod";
import type { Command } from "../../core/formats/values.ts";
import { isRecord } from "../../util/json.ts";
import { displayText, shellWord } from "../../util/text.ts";
import type { StepEvidence } from "../process/failure.ts";
import type { ShownCall } from "../scenario/step-kind.ts";

/** The evidence of a process on pipes. */
export const processShape = {
  exitCode: z.int().nullable(),
  signal: z.string().optional(),
  stdout: z.string(),
  stderr: z.string(),
};

/** The evidence of model traffic, which `Journal.take` writes. */
export const trafficShape = {
  order: z.array(z.string()),
  requests: z.record(z.string(), z.array(z.unknown())),
  results: z.record(z.string(), z.unknown()),
  scripted: z.array(z.unknown()).optional(),
  replies: z.array(z.unknown()).optional(),
};

const wordOf = (word: string) => (/^[\w${}./=:-]+$/.test(word) ? word : shellWord(word));
export const commandLine = (command: Command) => (Array.isArray(command) ? command.map(wordOf).join(" ") : command);

export const recordsIn = (value: unknown): StepEvidence[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const fieldsOf = (value: unknown): StepEvidence => (isRecord(value) ? value : {});
const numberOf = (value: unknown) => (typeof value === "number" ? value : undefined);

const repliesOf = (step: StepEvidence) => recordsIn(step.scripted ?? step.replies);

/** The model's words, labelled so that a script's are never taken for a real model's. */
export function modelTexts(step: StepEvidence): [string, unknown][] {
  const speaker = step.scripted ? "scripted model" : "model";
  return repliesOf(step).map(({ kind, text }) => [
    kind === "main" ? speaker : `${speaker} (${displayText(kind)})`,
    text,
  ]);
}

/** The calls that the model asked for during a step. */
export function modelCalls(step: StepEvidence, later: StepEvidence[]): ShownCall[] {
  const answered = new Map<string, number>();
  return repliesOf(step).flatMap(({ kind, calls }) => {
    const by = displayText(kind);
    const position = answered.get(by) ?? 0;
    answered.set(by, position + 1);
    const fromMs = numberOf(recordsIn(fieldsOf(step.requests)[by])[position]?.atMs);
    return recordsIn(calls).map(({ id, tool, input }) => {
      const denied = recordsIn(step.toolCalls).some((call) => call.id === id && call.denied);
      const result = findResult(id, [step, ...later]);
      return { tool: displayText(tool), input, by, fromMs, ...result, ...(denied && { trouble: "denied" }) };
    });
  });
}

/** A result may reach the model only during a later step. */
function findResult(id: unknown, steps: StepEvidence[]): Partial<ShownCall> {
  for (const step of steps) {
    const { text, isError } = fieldsOf(fieldsOf(step.results)[displayText(id)]);
    if (text === undefined) continue;
    const requests = Object.values(fieldsOf(step.requests)).flatMap(recordsIn);
    const carrier = requests.find(({ results }) => Array.isArray(results) && results.includes(id));
    return { result: displayText(text), trouble: isError ? "error" : undefined, toMs: numberOf(carrier?.atMs) };
  }
  return {};
}

/** The calls that a headless client told of. */
export const clientCalls = (toolCalls: unknown): ShownCall[] =>
  recordsIn(toolCalls).map(({ name, input, result, isError, denied }) => ({
    tool: displayText(name),
    input,
    result: result === undefined ? undefined : displayText(result),
    trouble: denied ? "denied" : isError ? "error" : undefined,
  }));

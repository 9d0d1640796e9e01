import { isRecord } from "../../util/json.ts";
import { displayText } from "../../util/text.ts";

// Evidence may be made or edited by hand, so nothing here relies on its shape.

export type Fields = Record<string, unknown>;

export interface ToolCall {
  tool: string;
  input: unknown;
  /** Absent when no result came back. */
  result?: string | undefined;
  /** `error` or `denied`. */
  trouble?: string | undefined;
  /** The kind of model request that asked for it: `main`, `explore`. */
  by?: string | undefined;
  /** From the request that the model answered with this call, to the one that carried its result. */
  fromMs?: number | undefined;
  toMs?: number | undefined;
}

export const recordsIn = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});

const numberOf = (value: unknown) => (typeof value === "number" ? value : undefined);

export const repliesOf = (step: Fields) => recordsIn(step.scripted ?? step.replies);

/** A result may reach the model only during a later step. */
function findResult(id: unknown, steps: Fields[]): Partial<ToolCall> {
  for (const step of steps) {
    const { text, isError } = fieldsOf(fieldsOf(step.results)[displayText(id)]);
    if (text === undefined) continue;
    const requests = Object.values(fieldsOf(step.requests)).flatMap(recordsIn);
    const carrier = requests.find(({ results }) => Array.isArray(results) && results.includes(id));
    return { result: displayText(text), trouble: isError ? "error" : undefined, toMs: numberOf(carrier?.atMs) };
  }
  return {};
}

/** The calls that the model asked for during the first of `steps`. */
export function modelCalls(steps: Fields[]): ToolCall[] {
  const step = steps[0] as Fields;
  const answered = new Map<string, number>();
  return repliesOf(step).flatMap(({ kind, calls }) => {
    const by = displayText(kind);
    const position = answered.get(by) ?? 0;
    answered.set(by, position + 1);
    const fromMs = numberOf(recordsIn(fieldsOf(step.requests)[by])[position]?.atMs);
    return recordsIn(calls).map(({ id, tool, input }) => {
      const denied = recordsIn(step.toolCalls).some((call) => call.id === id && call.denied);
      return {
        tool: displayText(tool),
        input,
        by,
        fromMs,
        ...findResult(id, steps),
        ...(denied && { trouble: "denied" }),
      };
    });
  });
}

/** The calls that a headless client told of. */
export const clientCalls = (toolCalls: unknown): ToolCall[] =>
  recordsIn(toolCalls).map(({ name, input, result, isError, denied }) => ({
    tool: displayText(name),
    input,
    result: result === undefined ? undefined : displayText(result),
    trouble: denied ? "denied" : isError ? "error" : undefined,
  }));

export function mcpCall(request: { name: string; input: unknown }, { result, error }: Fields): ToolCall {
  const { content, isError } = fieldsOf(result);
  const blocks = recordsIn(content);
  const allText = blocks.length > 0 && blocks.every(({ text }) => typeof text === "string");
  const answer = error ?? (allText ? blocks.map(({ text }) => text).join("\n") : result);
  return {
    tool: request.name,
    input: request.input,
    result: answer === undefined ? undefined : displayText(answer),
    trouble: error || isError ? "error" : undefined,
  };
}

import { AgentError, messageOf, rootCause } from "../support/errors.ts";
import { clip } from "../support/text.ts";
import type { Backend } from "./types.ts";

const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 60_000;

export class BrokenReply extends Error {
  constructor() {
    super("the reply was cut short, or is not in this API's format");
  }
}

/** What the errors of both SDKs have in common. Both fields are absent when no answer came. */
type HttpFailure = { status?: number; headers?: Headers };

export function isTransient(error: unknown): boolean {
  const { status } = error as HttpFailure;
  return status === undefined || status === 408 || status === 429 || status >= 500;
}

export function retryDelayMs(error: unknown, attempt: number): number {
  const asked = Number.parseFloat((error as HttpFailure).headers?.get("retry-after") ?? "") * 1000;
  return Math.min(asked >= 0 ? asked : FIRST_DELAY_MS * 2 ** (attempt - 1), MAX_DELAY_MS);
}

export function failureLabel(error: unknown): string {
  const { status } = error as HttpFailure;
  return status ? `HTTP ${status}` : rootCause(error);
}

export function explainFailure(error: unknown, { kind, baseUrl, model }: Backend): AgentError {
  const { status } = error as HttpFailure;
  const prefix = kind.toUpperCase();
  if (!status) {
    const nextStep = `Check that it is running and that ${prefix}_BASE_URL or --api-base is right.`;
    return new AgentError(`No reply from the model server at ${baseUrl}: ${rootCause(error)}.\n${nextStep}`);
  }
  const nextSteps: Record<number, string> = {
    400: "If the conversation has grown too long, run /compact or /clear.",
    401: `Check ${prefix}_API_KEY.`,
    403: `Check that ${prefix}_API_KEY may use ${model}.`,
    404: `Check the base URL, and that the server has the model ${model} (--model names another).`,
  };
  const nextStep = nextSteps[status] ?? "Try again in a while.";
  return new AgentError(`The model server at ${baseUrl} answered ${clip(messageOf(error), 600)}\n${nextStep}`);
}

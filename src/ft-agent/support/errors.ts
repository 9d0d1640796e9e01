/** A failure that the person can mend. Its message names the cause and the next step, and is shown without a stack. */
export class AgentError extends Error {}

/** A tool call that failed in an expected way. Its message goes to the model as the result, word for word. */
export class ToolError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Network errors wrap the reason (`ECONNREFUSED`) in layers of "fetch failed". */
export function rootCause(error: unknown): string {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  return inner ? rootCause(inner) : messageOf(error);
}

export function isMissing(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR";
}

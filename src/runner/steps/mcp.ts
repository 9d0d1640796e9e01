import * as z from "zod";
import { displayText } from "../../util/text.ts";
import { mcpOptionsSchema } from "../mcp/options.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { commandLine, fieldsOf, processShape, recordsIn } from "./shared-evidence.ts";

export const mcpStep = defineStep({
  schema: mcpOptionsSchema,
  expandsItself: true,
  timeout: 60_000,
  evidence: z
    .object({ server: z.unknown(), result: z.unknown(), error: z.unknown(), pages: z.int(), ...processShape })
    .partial()
    .extend({ notifications: z.array(z.unknown()) }),
  describe: ({ tool, method, command, url }) => tool ?? method ?? commandLine(command ?? url ?? ""),
  show({ stdout, stderr, notifications, result, error }, { options }) {
    const printed = { stdout, stderr };
    const tool = options?.tool ?? options?.method;
    if (!tool) return { printed, recorded: Object.entries({ notifications, result, error }) };
    const trouble = error || fieldsOf(result).isError ? "error" : undefined;
    const call = { tool, input: options?.arguments ?? options?.params, result: answerText(result, error), trouble };
    return { printed, recorded: [["notifications", notifications]], calls: [call] };
  },
  run: async (options, context) => (await import("../mcp/call.ts")).callServer(options, context),
});

/** A result that holds only text blocks is shown as their text. */
function answerText(result: unknown, error: unknown): string | undefined {
  const texts = recordsIn(fieldsOf(result).content).map(({ text }) => text);
  const allText = texts.length > 0 && texts.every((text) => typeof text === "string");
  const answer = error ?? (allText ? texts.join("\n") : result);
  return answer === undefined ? undefined : displayText(answer);
}

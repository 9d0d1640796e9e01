import * as z from "zod";
import { displayText } from "../../util/text.ts";
import { mcpOptionsSchema } from "../mcp/options.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { commandLine, fieldsOf, processShape, recordsIn } from "./shared-evidence.ts";

const VALUES = [
  "server",
  "result",
  "error",
  "json",
  "offer",
  "http",
  "notification",
  "afterCancel",
  "shutdown",
] as const;
const list = z.array(z.unknown());

export const mcpStep = defineStep({
  schema: mcpOptionsSchema,
  expandsItself: true,
  timeout: 60_000,
  evidence: z
    .object({
      ...(Object.fromEntries(VALUES.map((key) => [key, z.unknown()])) as Record<(typeof VALUES)[number], z.ZodUnknown>),
      ...{ pages: z.int(), sentMs: z.int(), answeredMs: z.int(), cancelled: z.boolean() },
      ...{ notifications: list, jsonBlocks: list, progress: list, asked: list, breaches: list, waived: list },
      ...processShape,
    })
    .partial(),
  describe(options) {
    const { tool, method, notify, command, url, server } = options;
    const [word] = (["await", "cancel", "waitFor"] as const).flatMap((key) =>
      options[key] ? `${key} ${options[key]}` : [],
    );
    return (
      tool ?? method ?? notify ?? word ?? (options.offer ? "the offer" : commandLine(command ?? url ?? server ?? ""))
    );
  },
  show({ stdout, stderr, notifications, result, error, offer, asked, breaches, waived, afterCancel }, { options }) {
    const printed = { stdout, stderr };
    const rest = { breaches, waived, notifications, asked, afterCancel };
    const tool = options?.tool ?? options?.method;
    if (!tool) return { printed, recorded: Object.entries({ ...rest, result, error, offer }) };
    const trouble = error || fieldsOf(result).isError ? "error" : undefined;
    const call = { tool, input: options?.arguments ?? options?.params, result: answerText(result, error), trouble };
    return { printed, recorded: Object.entries(rest), calls: [call] };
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

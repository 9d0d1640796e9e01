import { type McpOptions, mcpOptionsSchema } from "../mcp/options.ts";
import type { StepKind } from "../scenario/step-kind.ts";

export const mcpStep: StepKind<McpOptions> = {
  schema: mcpOptionsSchema,
  expandsItself: true,
  timeout: 60_000,
  run: async (options, context) => (await import("../mcp/call.ts")).callServer(options, context),
};

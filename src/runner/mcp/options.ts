import * as z from "zod";
import { textMapSchema } from "../../core/formats/values.ts";
import { launchKeys } from "../scenario/command.ts";

/** The first revision of MCP that has no `initialize`. */
export const STATELESS_PROTOCOL = "2026-07-28";

export const mcpOptionsSchema = z
  .strictObject({
    ...launchKeys,
    command: launchKeys.command.optional().describe("Starts a stdio server."),
    url: z.string().min(1).optional().describe("Reaches a streamable HTTP server."),
    headers: textMapSchema.optional().describe("Sent with each HTTP request."),
    protocol: z.enum([STATELESS_PROTOCOL]).optional().describe("Speaks this revision, which has no initialize."),
    connection: z
      .string()
      .optional()
      .describe("The id of the step whose connection to use. The default is the latest."),
    method: z.string().min(1).optional().describe("The request to send, such as tools/list."),
    params: z.record(z.string(), z.unknown()).optional(),
    tool: z.string().min(1).optional().describe("Short for the method tools/call with this name."),
    arguments: z.record(z.string(), z.unknown()).optional().describe("The tool's arguments."),
  })
  .superRefine((options, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    for (const group of [["command", "url", "connection"] as const, ["method", "tool"] as const]) {
      const [first, second] = group.filter((key) => key in options);
      if (second) refuse(second, `cannot go with ${first}`);
    }
    const needs = {
      cwd: "command",
      env: "command",
      model: "command",
      headers: "url",
      params: "method",
      arguments: "tool",
    };
    for (const [key, other] of Object.entries(needs)) {
      if (key in options && !(other in options)) refuse(key, `needs ${other}`);
    }
    if (options.protocol && !(options.command || options.url)) refuse("protocol", "needs command or url");
    if (!(options.method || options.tool || options.command || options.url))
      refuse("method", "give a method or a tool");
  });

export type McpOptions = z.infer<typeof mcpOptionsSchema>;

import * as z from "zod";
import type { Message, ReadRequest, Tool, ToolCall } from "../../traffic/exchange.ts";
import {
  assistantMessage,
  badRequest,
  maybeText,
  pairingFault,
  readArguments,
  splitSystem,
  textSchema,
  toolNameFault,
} from "../parts.ts";

const functionCallSchema = z.object({ name: z.string(), arguments: z.string() });

const callSchema = z.union([
  z.object({ id: z.string(), function: functionCallSchema }),
  z.object({ id: z.string(), custom: z.object({ name: z.string(), input: z.string() }) }),
]);

const messageSchema = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool", "function"]),
  content: z.unknown().optional(),
  name: maybeText,
  tool_call_id: z.string().default(""),
  tool_calls: z.array(callSchema).nullish(),
  function_call: functionCallSchema.nullish(),
  reasoning_content: maybeText,
  refusal: maybeText,
  audio: z.unknown().optional(),
});

const definitionSchema = z.object({
  name: z.string(),
  description: maybeText,
  parameters: z.unknown().optional(),
  format: z.unknown().optional(),
});

const toolSchema = z.object({
  type: z.string().default("function"),
  function: definitionSchema.optional(),
  custom: definitionSchema.optional(),
});

const bodySchema = z.object({
  model: z.string(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  tools: z.array(toolSchema).nullish(),
  functions: z.array(definitionSchema).nullish(),
  tool_choice: z.unknown().optional(),
  response_format: z.object({ json_schema: z.object({ schema: z.unknown().optional() }).nullish() }).nullish(),
  messages: z.array(messageSchema).min(1),
});

type WireMessage = z.infer<typeof messageSchema>;

function readCalls({ tool_calls, function_call }: WireMessage): ToolCall[] {
  // The older form has no ids: a result names the function.
  const calls = tool_calls ?? (function_call ? [{ id: function_call.name, function: function_call }] : []);
  return calls.map((call) =>
    "custom" in call
      ? { id: call.id, tool: call.custom.name, input: call.custom.input }
      : { id: call.id, tool: call.function.name, input: readArguments(call.function.arguments) },
  );
}

function readMessage(message: WireMessage): Message {
  const { role, content, tool_call_id, name, reasoning_content } = message;
  const text = typeof content === "string" ? content : textSchema.parse(content);
  if (role === "assistant") return assistantMessage(text, readCalls(message), reasoning_content ?? "");
  if (role === "tool" || role === "function") {
    return { role: "tool", text, id: role === "tool" ? tool_call_id : (name ?? ""), isError: false };
  }
  return { role: role === "user" ? role : "system", text };
}

function readTool({ type, function: defined, custom }: z.infer<typeof toolSchema>): Tool {
  if (defined) return { name: defined.name, description: defined.description ?? "", schema: defined.parameters };
  const name = custom?.name ?? (type === "function" || type === "custom" ? "" : type);
  return { name, description: custom?.description ?? "", schema: custom?.format, type };
}

function contentFault(messages: WireMessage[]): string | undefined {
  for (const [at, { role, content, tool_calls, function_call, refusal, audio }] of messages.entries()) {
    if (tool_calls?.length === 0) return `messages[${at}].tool_calls is an empty list`;
    const mayLack = role === "function" || (role === "assistant" && (tool_calls || function_call || refusal || audio));
    const lacks = content === undefined || content === null || (Array.isArray(content) && content.length === 0);
    if (lacks && !mayLack) return `messages[${at}] is empty: it has no content`;
  }
  return undefined;
}

export function readRequest(body: unknown): ReadRequest {
  const parsed = bodySchema.parse(body);
  const { leading, messages } = splitSystem(parsed.messages.map(readMessage));
  const older = (parsed.functions ?? []).map((defined) => ({ type: "function", function: defined }));
  const tools = [...(parsed.tools ?? []), ...older].map(readTool);
  const names = tools.map(({ name }) => name);
  const format = parsed.response_format?.json_schema;
  return {
    model: parsed.model,
    stream: Boolean(parsed.stream),
    system: leading.join("\n"),
    tools,
    messages,
    schema: format ? (format.schema ?? {}) : undefined,
    toolsOff: parsed.tool_choice === "none",
    fault: badRequest(
      toolNameFault(names, /^[a-zA-Z0-9_-]{1,64}$/) ?? contentFault(parsed.messages) ?? pairingFault(messages),
    ),
    notes: { wantsUsage: parsed.stream_options?.include_usage, olderForm: older.length > 0 },
  };
}

import * as z from "zod";

const text = z.string();

const blockSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text }),
  // `input` is the parsed arguments, or their raw text if the model wrote invalid JSON.
  z.object({ type: z.literal("tool_use"), id: text, name: text, input: z.unknown() }),
  z.object({ type: z.literal("tool_result"), tool_use_id: text, content: text, is_error: z.boolean() }),
  // Reasoning must go back to the server unchanged. An OpenAI-compatible server's has an empty signature.
  z.object({ type: z.literal("thinking"), thinking: text, signature: text }),
  z.object({ type: z.literal("redacted_thinking"), data: text }),
]);

/** How a conversation is held and saved, so a change here changes the saved format. Providers translate it. */
export const messageSchema = z.object({ role: z.enum(["user", "assistant"]), content: z.array(blockSchema) });

/** Starts the signature of reasoning that came from OpenAI's Responses API. The encrypted content follows. */
export const RESPONSES_MARK = "responses:";

export type Message = z.infer<typeof messageSchema>;
export type Block = z.infer<typeof blockSchema>;
export type ToolCall = Extract<Block, { type: "tool_use" }>;
export type ToolResult = Extract<Block, { type: "tool_result" }>;

export const say = (role: Message["role"], text: string): Message => ({ role, content: [{ type: "text", text }] });

export const textOf = (content: Block[]): string =>
  content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");

export function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json.trim() || "{}");
  } catch {
    return json;
  }
}

/** Servers reject a history whose arguments are not an object, even though their own model wrote them. */
export const argumentsOf = ({ input }: ToolCall): object =>
  typeof input === "object" && input !== null && !Array.isArray(input) ? input : {};

/** Joins neighbours of the same role, since some servers insist that roles alternate, and drops empty messages. */
export function alternating(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const { role, content: blocks } of messages) {
    // A reply that ran out of tokens may end in reasoning, which no server takes back.
    const content = blocks.slice(0, blocks.findLastIndex(({ type }) => !type.endsWith("thinking")) + 1);
    const last = joined.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) joined.push({ role, content: [...content] });
  }
  return joined;
}

/** A block as prose, for side queries, which carry no tools. */
export function narrate(block: Block): string {
  if (block.type === "tool_use") return `[Called ${block.name} with ${JSON.stringify(block.input)}]`;
  if (block.type === "tool_result") return `[Tool result]\n${block.content}`;
  return block.type === "text" ? block.text : "";
}

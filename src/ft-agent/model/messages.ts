import type { Block, Message, ToolCall } from "./types.ts";

export const say = (role: Message["role"], text: string): Message => ({ role, content: [{ type: "text", text }] });

export const textOf = (content: Block[]): string =>
  content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");

export const callsOf = (content: Block[]): ToolCall[] => content.filter((block) => block.type === "tool_use");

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

// The Responses API has one vocabulary of items for a request's input and a reply's output.

import * as z from "zod";
import { stringifyJson } from "../../../util/json.ts";
import type { Message, Tool, ToolCall } from "../../traffic/exchange.ts";
import { assistantMessage, maybeText, readArguments } from "../parts.ts";

const partSchema = z.looseObject({ type: maybeText, text: maybeText, refusal: maybeText, encrypted_content: maybeText });

export const itemSchema = z.looseObject({
  type: maybeText,
  id: maybeText,
  role: maybeText,
  status: maybeText,
  content: z.union([z.string(), z.array(partSchema)]).nullish(),
  summary: z.array(partSchema).nullish(),
  encrypted_content: maybeText,
  call_id: maybeText,
  name: maybeText,
  namespace: maybeText,
});

export type Item = z.infer<typeof itemSchema>;
export type Part = z.infer<typeof partSchema>;

export const typeOf = ({ type, role }: Item): string => type ?? (role ? "message" : "item_reference");

export const partsOf = (content: Item["content"]): Part[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

export const textIn = (content: Item["content"]): string =>
  partsOf(content)
    .map(({ type, text, refusal, encrypted_content }) => text ?? refusal ?? encrypted_content ?? `[${type}]`)
    .join("\n");

export const thinkingIn = ({ summary, content }: Item): string => textIn([...(summary ?? []), ...partsOf(content)]);

/** A call that the client must answer. The provider's own tools, such as web search, have no `call_id`. */
export function readCall(item: Item): ToolCall | undefined {
  const { type, id, call_id, name, namespace, status, execution, ...rest } = item;
  if (!type?.endsWith("_call") || typeof call_id !== "string" || execution === "server") return undefined;
  const tool = [namespace, name ?? type.slice(0, -"_call".length)].filter(Boolean).join(".");
  if (type === "custom_tool_call") return { id: call_id, tool, input: rest.input };
  const written = rest.arguments;
  return { id: call_id, tool, input: typeof written === "string" ? readArguments(written) : (written ?? rest) };
}

function readResult(item: Item): Message | undefined {
  const { type, call_id, status, execution, output, tools } = item;
  const id = type === "local_shell_call_output" ? (call_id ?? item.id) : call_id;
  const isResult = type?.endsWith("_call_output") || (type === "tool_search_output" && execution !== "server");
  if (!isResult || typeof id !== "string") return undefined;
  const parts = z.array(partSchema.extend({ type: z.string() })).safeParse(output).data;
  const text = typeof output === "string" ? output : parts ? textIn(parts) : stringifyJson(output ?? tools ?? null);
  return { role: "tool", text, id, isError: status === "failed" };
}

/** Any other item with content, such as one agent's message to another, is read by the model and so is evidence. */
function readSaid(item: Item): Message | undefined {
  const [type, text] = [typeOf(item), textIn(item.content)];
  if (type !== "message") return text && type !== "reasoning" && !readCall(item) ? { role: "user", text } : undefined;
  return item.role === "assistant" ? undefined : { role: item.role === "user" ? "user" : "system", text };
}

/** The reasoning, text and calls that follow each other become one assistant message, as in the other APIs. */
export function readItems(items: Item[]): Message[] {
  const messages: Message[] = [];
  let turn: Item[] = [];
  const closeTurn = () => {
    const ofType = (type: string) => turn.filter((item) => typeOf(item) === type);
    const text = ofType("message").flatMap(({ content }) => textIn(content) || []);
    const thinking = ofType("reasoning").flatMap((item) => thinkingIn(item) || []);
    const signed = ofType("reasoning").filter(({ encrypted_content }) => encrypted_content);
    const calls = turn.flatMap((item) => readCall(item) ?? []);
    if (turn.length) messages.push(assistantMessage(text.join("\n"), calls, thinking.join("\n"), signed.length));
    turn = [];
  };
  for (const item of items) {
    const type = typeOf(item);
    const message = readResult(item) ?? readSaid(item);
    if (message) {
      closeTurn();
      messages.push(message);
    } else if (type === "message" || type === "reasoning" || readCall(item)) turn.push(item);
  }
  closeTurn();
  return messages;
}

const definitionSchema = z.object({
  type: z.string(),
  name: maybeText,
  description: maybeText,
  parameters: z.unknown().optional(),
  format: z.unknown().optional(),
  server_label: maybeText,
});

export const toolsSchema = z.array(definitionSchema.extend({ tools: z.array(definitionSchema).nullish() }));

export const isNamed = ({ type }: { type: string }) => ["function", "custom", "namespace"].includes(type);

export function readTools(tools: z.infer<typeof toolsSchema>, prefix = ""): Tool[] {
  return tools.flatMap(({ type, name, description, parameters, format, server_label, tools: inner }) => {
    if (type === "namespace") return readTools(inner ?? [], `${name}.`);
    const own = name ?? (server_label ? `${type}.${server_label}` : type);
    const tool = { name: prefix + own, description: description ?? "", schema: parameters ?? format };
    return [type === "function" ? tool : { ...tool, type }];
  });
}

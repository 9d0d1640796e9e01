import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { isRecord } from "../../../util/json.ts";
import type { Body, Message, ReadRequest } from "../../traffic/exchange.ts";
import {
  assistantMessage,
  badRequest,
  maybeText,
  pairingFault,
  repeatedToolFault,
  textSchema,
  toolNameFault,
} from "../parts.ts";
import type { Recall } from "../protocol.ts";

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().default(""),
  name: z.string().default(""),
  input: z.unknown().optional(),
  tool_use_id: z.string().default(""),
  content: z.unknown().optional(),
  is_error: z.boolean().nullish(),
  thinking: z.string().optional(),
  signature: maybeText,
  data: z.unknown().optional(),
});

const turnSchema = z.object({
  role: z.enum(["user", "assistant", "system"]),
  content: z.preprocess((text) => (typeof text === "string" ? [{ type: "text", text }] : text), z.array(blockSchema)),
});

const toolSchema = z.object({
  type: maybeText,
  name: z.string().optional(),
  description: maybeText,
  input_schema: z.unknown().optional(),
});

const formatSchema = z.object({ schema: z.unknown().optional() }).nullish();

const bodySchema = z.object({
  model: z.string(),
  stream: z.boolean().nullish(),
  max_tokens: z.unknown().optional(),
  system: textSchema,
  tools: z.array(toolSchema).default([]),
  tool_choice: z.object({ type: maybeText }).nullish(),
  thinking: z.object({ type: maybeText, budget_tokens: z.number().nullish() }).nullish(),
  output_config: z.object({ format: formatSchema }).nullish(),
  output_format: formatSchema,
  thread: z.object({ previous_message_id: maybeText }).nullish(),
  messages: z.array(turnSchema).min(1),
});

type Block = z.infer<typeof blockSchema>;
type Turn = z.infer<typeof turnSchema>;
type Parsed = z.infer<typeof bodySchema>;

const isThinking = ({ type }: Block) => type === "thinking" || type === "redacted_thinking";

function readTurn({ role, content }: Turn): Message[] {
  const ofType = (type: string) => content.filter((block) => block.type === type);
  const textIn = (blocks: Block[]) => blocks.map(({ text, type }) => text ?? `[${type}]`).join("\n");
  if (role === "assistant") {
    const calls = ofType("tool_use").map(({ id, name, input }) => ({ id, tool: name, input }));
    const thinking = ofType("thinking").flatMap((block) => block.thinking || []);
    const signed = content.filter((block) => isThinking(block) && (block.signature || block.data));
    return [assistantMessage(textIn(ofType("text")), calls, thinking.join("\n"), signed.length)];
  }
  const results = ofType("tool_result").map(
    (block): Message => ({
      role: "tool",
      text: textSchema.parse(block.content),
      id: block.tool_use_id,
      isError: block.is_error ?? false,
    }),
  );
  const rest = content.filter(({ type }) => type !== "tool_result");
  return rest.length ? [...results, { role, text: textIn(rest) }] : results;
}

const turnOf = (reply: Body | undefined) => turnSchema.parse({ role: "assistant", content: reply?.content ?? [] });

export function readRequest(body: unknown, _path: string, recall: Recall): ReadRequest {
  const parsed = bodySchema.parse(body);
  const previousId = parsed.thread?.previous_message_id;
  const previous = previousId ? recall(previousId) : undefined;
  const earlier = previous ? [...previous.request.messages, ...readTurn(turnOf(previous.reply?.body))] : [];
  const messages = [...earlier, ...parsed.messages.flatMap(readTurn)];
  const fault =
    (previousId && !previous && `thread.previous_message_id: no response had the id "${previousId}"`) ||
    (settingsFault(parsed) ??
      contentFault(parsed.messages) ??
      pairingFault(withAssistantsJoined(messages)) ??
      thinkingFault(parsed, recall));
  return {
    model: parsed.model,
    stream: Boolean(parsed.stream),
    system: parsed.system,
    tools: parsed.tools.map(({ type, name, description, input_schema }) => ({
      name: name ?? type ?? "",
      description: description ?? "",
      schema: input_schema,
    })),
    messages,
    schema: (parsed.output_config?.format ?? parsed.output_format)?.schema,
    toolsOff: parsed.tool_choice?.type === "none",
    fault: badRequest(fault),
  };
}

/** The API takes consecutive assistant messages as one. */
function withAssistantsJoined(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === "assistant" && message.role === "assistant") {
      joined[joined.length - 1] = { ...last, calls: [...last.calls, ...message.calls] };
    } else joined.push(message);
  }
  return joined;
}

function settingsFault({ max_tokens, thinking, tools }: Parsed): string | undefined {
  if (!Number.isInteger(max_tokens) || (max_tokens as number) < 0) {
    return 'max_tokens: a whole number is required; have the client send one, such as "max_tokens": 1024';
  }
  if (thinking?.type === "enabled" && (thinking.budget_tokens ?? 0) < 1024) {
    return "thinking.budget_tokens: must be at least 1024";
  }
  const own = tools.filter(({ type }) => !type || type === "custom");
  const names = own.map(({ name }) => name ?? "");
  const bare = own.find(({ input_schema }) => !isRecord(input_schema));
  return (
    toolNameFault(names, /^[a-zA-Z0-9_-]{1,128}$/) ??
    repeatedToolFault(names) ??
    (bare && `the tool "${bare.name}" has no input_schema`)
  );
}

function contentFault(turns: Turn[]): string | undefined {
  for (const [at, { role, content }] of turns.entries()) {
    if (role === "system") continue;
    const mayBeEmpty = role === "assistant" && at === turns.length - 1;
    const blank = content.length === 0 || content.some(({ type, text }) => type === "text" && !text?.trim());
    if (blank && !(mayBeEmpty && content.length <= 1)) return `messages.${at}: the content or a text block is empty`;
    const isResult = ({ type }: Block) => type === "tool_result";
    if (content.slice(0, content.findLastIndex(isResult) + 1).some((block) => !isResult(block))) {
      return `messages.${at}: tool_result blocks must come first in their message`;
    }
    if (content.some(({ type, input }) => type === "tool_use" && !isRecord(input))) {
      return `messages.${at}: the input of a tool_use block must be an object`;
    }
    if (content.some(({ type, signature }) => type === "thinking" && !signature)) {
      return `messages.${at}: a thinking block has no signature`;
    }
  }
  return undefined;
}

const thinkingIn = (blocks: Block[]) =>
  blocks.filter(isThinking).map(({ thinking, signature, data }) => [thinking, signature, data]);

/** The reply whose calls the request answers must come back with its thinking as it was given. */
function thinkingFault({ messages, thinking }: Parsed, recall: Recall): string | undefined {
  const end = messages.findLastIndex(({ role }) => role === "assistant") + 1;
  const start = messages.slice(0, end).findLastIndex(({ role }) => role !== "assistant") + 1;
  const blocks = messages.slice(start, end).flatMap(({ content }) => content);
  const call = blocks.find(({ type }) => type === "tool_use");
  const given = call && recall(call.id);
  if (given?.request.backend !== "anthropic") return undefined;
  const [sent, wanted] = [thinkingIn(blocks), thinkingIn(turnOf(given.reply?.body).content)];
  // A client that did not ask for thinking need not expect any, whatever the script gave it.
  const asked = thinking && thinking.type !== "disabled";
  if (isDeepStrictEqual(sent, wanted) || (sent.length === 0 && !asked)) return undefined;
  const what = sent.length < wanted.length ? "dropped" : "changed";
  return `messages.${start}: thinking blocks or their signatures were ${what}; they must come back as they were given`;
}

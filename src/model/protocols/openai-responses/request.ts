import * as z from "zod";
import type { Exchange, Message, ModelError, ReadRequest, Tool } from "../../traffic/exchange.ts";
import { badRequest, maybeText, splitSystem, toolNameFault } from "../parts.ts";
import type { Recall } from "../protocol.ts";
import { type Item, isNamed, itemSchema, readItems, readTools, toolsSchema, typeOf } from "./items.ts";

const ROLES = ["user", "assistant", "system", "developer"];

const inputItemSchema = itemSchema
  .refine((item) => typeOf(item) !== "message" || ROLES.includes(item.role ?? ""), `role: must be one of ${ROLES}`)
  .refine((item) => typeOf(item) !== "item_reference" || item.id, "an item needs a type, a role or an id");

const bodySchema = z
  .object({
    model: maybeText,
    stream: z.boolean().nullish(),
    store: z.boolean().nullish(),
    include: z.array(z.string()).nullish(),
    instructions: maybeText,
    input: z.preprocess(
      (input) => (typeof input === "string" ? [{ role: "user", content: input }] : (input ?? [])),
      z.array(inputItemSchema),
    ),
    tools: toolsSchema.nullish(),
    tool_choice: z.unknown().optional(),
    text: z.object({ format: z.object({ schema: z.unknown().optional() }).nullish() }).nullish(),
    previous_response_id: maybeText,
    conversation: z.union([z.string(), z.object({ id: z.string() }).transform(({ id }) => id)]).nullish(),
    prompt: z.unknown().optional(),
  })
  .refine(({ model, prompt }) => model || prompt, "model: required");

type Parsed = z.infer<typeof bodySchema>;

export type Notes = {
  stored: boolean;
  /** Whether reasoning items are to carry their content, for a client that keeps the state itself. */
  encrypted: boolean;
  previous?: string | null;
  conversation?: string | null;
  /** The opening developer messages and the tools that came as items. Unlike `instructions`, they carry over. */
  leading: string[];
  added: Tool[];
  found: Tool[];
};

export const notesOf = ({ notes }: ReadRequest) => notes as Notes | undefined;

const outputOf = (exchange: Exchange | undefined) => (exchange?.reply?.body?.output ?? []) as Item[];

/** An item that ft gave out, with the whole output that it stood in. */
function recallItem(id: string | null | undefined, recall: Recall) {
  const exchange = id ? recall(id) : undefined;
  const item = outputOf(exchange).find((each) => each.id === id);
  return exchange && item && { item, output: outputOf(exchange), stored: notesOf(exchange.request)?.stored };
}

export function readRequest(body: unknown, _path: string, recall: Recall): ReadRequest {
  const parsed = bodySchema.parse(body);
  const { previous_response_id, conversation } = parsed;
  const previous = recall(previous_response_id ?? conversation ?? "");
  const before = previous && notesOf(previous.request);
  const items = parsed.input.map((item) =>
    typeOf(item) === "item_reference" ? (recallItem(item.id, recall)?.item ?? item) : item,
  );
  const { leading, messages } = splitSystem([
    ...(before?.leading ?? []).map((text): Message => ({ role: "system", text })),
    ...(previous?.request.messages ?? []),
    ...readItems([...outputOf(previous), ...items]),
  ]);
  const toolsIn = (type: string) =>
    items.flatMap((item) => (item.type === type ? toolsSchema.parse(item.tools ?? []) : []));
  const added = [...(before?.added ?? []), ...readTools(toolsIn("additional_tools"))];
  const found = [...(before?.found ?? []), ...readTools(toolsIn("tool_search_output"))];
  const declared = [...readTools(parsed.tools ?? []), ...added];
  // A request for a summary declares no tools, and offers none, though its history holds a search for some.
  const tools = new Map([...declared, ...(declared.length ? found : [])].map((tool) => [tool.name, tool]));
  const names = [...(parsed.tools ?? []), ...toolsIn("additional_tools")]
    .flatMap((tool) => [tool, ...(tool.tools ?? [])])
    .flatMap((tool) => (isNamed(tool) ? [tool.name ?? ""] : []));
  const stored = parsed.store !== false;
  const encrypted = !stored || Boolean(parsed.include?.includes("reasoning.encrypted_content"));
  return {
    model: parsed.model ?? "",
    stream: Boolean(parsed.stream),
    system: [parsed.instructions || [], leading].flat().join("\n"),
    tools: [...tools.values()],
    messages,
    schema: parsed.text?.format?.schema,
    toolsOff: parsed.tool_choice === "none",
    fault:
      historyFault(parsed, before, recall) ??
      badRequest(
        toolNameFault(names, /^[a-zA-Z0-9_-]{1,128}$/) ??
          contentFault(parsed) ??
          // A conversation that began elsewhere may hold the calls that these results answer.
          (conversation && !previous ? undefined : pairingFault(messages)) ??
          reasoningFault(items, recall),
      ),
    notes: { stored, encrypted, previous: previous_response_id, conversation, leading, added, found } satisfies Notes,
  };
}

/** The provider only finds what it was allowed to store. */
function historyFault(parsed: Parsed, before: Notes | undefined, recall: Recall): ModelError | undefined {
  const { previous_response_id: id, conversation, input, store } = parsed;
  if (id && conversation) return badRequest("previous_response_id cannot be used together with conversation");
  if (id && !before?.stored) {
    return { status: 400, code: "previous_response_not_found", message: `no stored response has the id "${id}"` };
  }
  const missing = input.find((item) => {
    const known = recallItem(item.id, recall);
    if (typeOf(item) === "item_reference") return !known?.stored;
    return item.type === "reasoning" && item.id && !item.encrypted_content && !(known ? known.stored : store !== false);
  });
  return missing && { status: 404, message: `no stored item has the id "${missing.id}"; is store false?` };
}

const REQUIRED = new Map([
  ["message", ["content"]],
  ["reasoning", ["summary"]],
  ["function_call", ["call_id", "name", "arguments"]],
  ["function_call_output", ["call_id", "output"]],
  ["custom_tool_call", ["call_id", "name", "input"]],
  ["custom_tool_call_output", ["call_id", "output"]],
]);

function contentFault({ input, previous_response_id, conversation, prompt }: Parsed): string | undefined {
  const hasMore = previous_response_id || conversation || prompt;
  if (input.length === 0 && !hasMore) return "input is empty, and nothing else gives the model a message";
  for (const [at, item] of input.entries()) {
    const lacks = (key: string) => item[key] === undefined || item[key] === null;
    const lacking = REQUIRED.get(typeOf(item))?.find(lacks);
    if (lacking) return `input[${at}] is empty or incomplete: it has no ${lacking}`;
    if (item.type === "function_call" && typeof item.arguments !== "string")
      return `input[${at}].arguments is not text`;
  }
  return undefined;
}

/** Here a result need not follow its call at once. */
function pairingFault(messages: Message[]): string | undefined {
  const called = new Set<string>();
  const waiting = new Set<string>();
  for (const message of messages) {
    for (const { id } of message.role === "assistant" ? message.calls : []) {
      called.add(id);
      waiting.add(id);
    }
    if (message.role !== "tool") continue;
    if (!called.has(message.id)) return `the result for "${message.id}" follows no such tool call`;
    waiting.delete(message.id);
  }
  return waiting.size ? `the tool call "${[...waiting][0]}" is not followed by its result` : undefined;
}

/** An item that is sent back under its id must bring the reasoning item that it came with. */
function reasoningFault(items: Item[], recall: Recall): string | undefined {
  const reasoning = items.filter(({ type }) => type === "reasoning");
  const sent = new Set(reasoning.flatMap(({ id, encrypted_content }) => [id, encrypted_content ?? id]));
  for (const item of items) {
    const known = recallItem(item.id, recall);
    if (!known) continue;
    const { encrypted_content } = known.item;
    if (item.encrypted_content && encrypted_content && item.encrypted_content !== encrypted_content) {
      return `the encrypted content of the reasoning item "${item.id}" was changed`;
    }
    const before = known.output[known.output.indexOf(known.item) - 1];
    if (before?.type === "reasoning" && !sent.has(before.id) && !sent.has(before.encrypted_content ?? before.id)) {
      return `the item "${item.id}" was sent without its reasoning item "${before.id}", which was dropped`;
    }
  }
  return undefined;
}

import * as z from "zod";
import { isRecord, stringifyJson } from "../../../util/json.ts";
import type { Body, Exchange, Message, ReadRequest, Tool, ToolCall } from "../../traffic/exchange.ts";
import { assistantMessage, badRequest, maybeText, pairingFault, repeatedToolFault, toolNameFault } from "../parts.ts";
import type { Recall } from "../protocol.ts";

/** The API's version, the model and the method. */
export const ROUTE = /(?:\/(v\d\w*))?\/models\/([^/:]+):(generateContent|streamGenerateContent)$/;

const camelCase = (key: string) => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** The API also takes each key in snake_case, and one value in place of a list. */
const object = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(
    (value) =>
      isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, one]) => [camelCase(key), one])) : value,
    z.looseObject(shape),
  );
const list = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (isRecord(value) ? [value] : (value ?? [])), z.array(item));

export const partSchema = object({
  text: maybeText,
  thought: z.boolean().nullish(),
  thoughtSignature: maybeText,
  functionCall: object({ id: maybeText, name: z.string() }).nullish(),
  functionResponse: object({ id: maybeText, name: z.string() }).nullish(),
});

const contentSchema = object({ role: maybeText, parts: list(partSchema) });

const bodySchema = object({
  contents: list(contentSchema).refine((contents) => contents.length > 0, "contents is not specified"),
  systemInstruction: contentSchema.nullish(),
  tools: list(object({ functionDeclarations: list(object({ name: z.string(), description: maybeText })) })),
  toolConfig: object({ functionCallingConfig: object({ mode: maybeText }).nullish() }).nullish(),
  generationConfig: object({}).nullish(),
});

export type Part = z.infer<typeof partSchema>;
type Content = z.infer<typeof contentSchema>;
type Parsed = z.infer<typeof bodySchema>;

/** What a part holds, such as `text` or `inlineData`. */
export const kindOf = (part: Part): string | undefined =>
  Object.keys(part).find((key) => !/^(thought|thoughtSignature|partMetadata)$/.test(key) && part[key] !== null);

const textIn = (parts: Part[]) => parts.map((part) => part.text ?? `[${kindOf(part)}]`).join("\n");

export const spokenIn = (parts: Part[], thought: boolean): string =>
  parts.map((part) => (Boolean(part.thought) === thought && part.text) || "").join("");

/** Calls need no id in this API. One that has none is named by its place: `position` messages come before it. */
export const placeOf = (tool: string, position: number, index: number) => `${tool}_${position}_${index}`;

export const callsIn = (parts: Part[], position: number): ToolCall[] =>
  parts
    .flatMap(({ functionCall }) => functionCall ?? [])
    .map(({ id, name, args }, index) => ({ id: id || placeOf(name, position, index), tool: name, input: args ?? {} }));

export const partsOfReply = (body: Body | undefined): Part[] =>
  (body?.candidates as { content?: { parts?: Part[] } }[] | undefined)?.[0]?.content?.parts ?? [];

/** A client that streams keeps each chunk as a content of its own. */
function withModelTurnsJoined(contents: Content[]): Content[] {
  const joined: Content[] = [];
  for (const { role, parts } of contents) {
    const last = joined.at(-1);
    if (role === "model" && last?.role === role) last.parts.push(...parts);
    else joined.push({ role, parts: [...parts] });
  }
  return joined;
}

/** The reply that these calls came in. A client may have dropped their ids, or made up its own. */
function originOf(parts: Part[], position: number, recall: Recall): Exchange | undefined {
  const first = parts.find(({ functionCall }) => functionCall);
  if (!first?.functionCall) return undefined;
  const { id, name } = first.functionCall;
  const found = [id, first.thoughtSignature, placeOf(name, position, 0)].map((key) => (key ? recall(key) : undefined));
  return found.find((exchange) => exchange?.request.backend === "gemini" && exchange.reply?.calls[0]?.tool === name);
}

function readResult(response: unknown): { text: string; isError: boolean } {
  const { name, ...fields } = isRecord(response) ? response : {};
  const [key = "", ...more] = Object.keys(fields);
  const only = more.length === 0 && /^(output|content|result|error)$/.test(key) ? fields[key] : (response ?? {});
  return { text: typeof only === "string" ? only : stringifyJson(only), isError: Boolean(fields.error) };
}

/** A model's turn that has calls, and what ft knows of it. */
interface Step {
  parts: Part[];
  origin?: Exchange;
}

/** `steps` are those of the current turn: since the user last said something. */
function readContents(contents: Content[], recall: Recall): { messages: Message[]; steps: Step[] } {
  const messages: Message[] = [];
  let steps: Step[] = [];
  let waiting: { call: ToolCall; sentId?: string | null }[] = [];
  for (const { role, parts } of withModelTurnsJoined(contents)) {
    if (role === "model") {
      const origin = originOf(parts, messages.length, recall);
      const sentIds = parts.flatMap(({ functionCall }) => (functionCall ? [functionCall.id] : []));
      waiting = callsIn(parts, messages.length).map((call, at) => {
        const given = origin?.reply?.calls[at];
        return { call: given?.tool === call.tool ? { ...call, id: given.id } : call, sentId: sentIds[at] };
      });
      const calls = waiting.map(({ call }) => call);
      const signed = parts.filter(({ thoughtSignature }) => thoughtSignature);
      messages.push(assistantMessage(spokenIn(parts, false), calls, spokenIn(parts, true), signed.length));
      if (calls.length) steps.push({ parts, origin });
      continue;
    }
    const results = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
    for (const { id, name, response } of results) {
      const answered = waiting.find(({ call, sentId }) => (id && sentId ? sentId === id : call.tool === name));
      waiting = waiting.filter((one) => one !== answered);
      messages.push({ role: "tool", id: answered?.call.id ?? id ?? name, ...readResult(response) });
    }
    const rest = parts.filter(({ functionResponse }) => !functionResponse);
    if (rest.length) messages.push({ role: "user", text: textIn(rest) });
    if (results.length === 0) steps = [];
  }
  return { messages, steps };
}

const readTools = (tools: Parsed["tools"]): Tool[] =>
  tools.flatMap(({ functionDeclarations, ...builtIn }) => [
    ...functionDeclarations.map(({ name, description, parameters, parametersJsonSchema }) => ({
      name,
      description: description ?? "",
      schema: parametersJsonSchema ?? parameters,
    })),
    ...Object.keys(builtIn).map((name) => ({ name, description: "", schema: undefined, type: name })),
  ]);

export function readRequest(body: unknown, path: string, recall: Recall): ReadRequest {
  const parsed = bodySchema.parse(body);
  const [, , model = "", method] = ROUTE.exec(path) ?? [];
  const { messages, steps } = readContents(parsed.contents, recall);
  const names = parsed.tools.flatMap(({ functionDeclarations }) => functionDeclarations.map(({ name }) => name));
  return {
    model,
    stream: method === "streamGenerateContent",
    system: textIn(parsed.systemInstruction?.parts ?? []),
    tools: readTools(parsed.tools),
    messages,
    schema: parsed.generationConfig?.responseJsonSchema ?? parsed.generationConfig?.responseSchema,
    toolsOff: parsed.toolConfig?.functionCallingConfig?.mode === "NONE",
    fault: badRequest(
      toolNameFault(names, /^[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}$/) ??
        repeatedToolFault(names) ??
        contentFault(parsed.contents) ??
        pairingFault(messages) ??
        steps.map((step) => signatureFault(step, model)).find(Boolean),
    ),
  };
}

function contentFault(contents: Content[]): string | undefined {
  for (const [at, { role, parts }] of contents.entries()) {
    if (role && !/^(user|model|function|tool)$/.test(role)) return `contents[${at}].role must be user or model`;
    const isEmpty = (part: Part) => !kindOf(part) && !part.thoughtSignature;
    if (parts.length === 0 || parts.some(isEmpty)) return `contents[${at}] has no parts, or an empty one`;
  }
  return undefined;
}

/** What Google lets a client send for a call that has no signature of its own. */
const PLACEHOLDERS = ["skip_thought_signature_validator", "context_engineering_is_the_way_to_go"];

const isPlaceholder = (signature: string) =>
  [signature, Buffer.from(signature, "base64").toString()].some((text) => PLACEHOLDERS.includes(text));

/** From Gemini 3 on, the first call of each step must come back with its signature. */
function signatureFault({ parts, origin }: Step, model: string): string | undefined {
  const signatureIn = (all: Part[]) => all.find(({ functionCall }) => functionCall)?.thoughtSignature;
  const [sent, given] = [signatureIn(parts), signatureIn(partsOfReply(origin?.reply?.body))];
  const tool = callsIn(parts, 0)[0]?.tool;
  if (sent) {
    // Python's SDK writes the same bytes in the other alphabet of base64.
    const same = !given || isPlaceholder(sent) || Buffer.from(sent, "base64").equals(Buffer.from(given, "base64"));
    return same ? undefined : `the thought signature of the call to "${tool}" was changed`;
  }
  const generation = /^gemini-(\d+)/.exec(model)?.[1];
  const required = generation ? Number(generation) >= 3 : Boolean(given && origin?.reply?.thinking);
  return required ? `the thought signature of the call to "${tool}" was dropped` : undefined;
}

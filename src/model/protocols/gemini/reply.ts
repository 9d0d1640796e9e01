import * as z from "zod";
import { stringifyJson } from "../../../util/json.ts";
import type { Body, ModelRequest, Reply } from "../../traffic/exchange.ts";
import {
  argumentsObject,
  argumentsText,
  dataEvent,
  maybeCount,
  maybeText,
  pieces,
  readStop,
  type StopWords,
  signatureOf,
  writeStop,
} from "../parts.ts";
import type { Assembled, Stream } from "../protocol.ts";
import { callsIn, kindOf, type Part, partSchema, partsOfReply, placeOf, spokenIn } from "./request.ts";

const STOP_WORDS: StopWords = {
  end_turn: "STOP",
  tool_use: "STOP",
  max_tokens: "MAX_TOKENS",
  stop_sequence: "STOP",
  content_filter: "SAFETY",
  refusal: "PROHIBITED_CONTENT",
  pause_turn: "CONTINUATION",
  context_window: "MAX_TOKENS",
  malformed_call: "MALFORMED_FUNCTION_CALL",
};

const FILTERS = ["RECITATION", "BLOCKLIST", "SPII", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION"];
const SYNONYMS = Object.fromEntries(FILTERS.map((word) => [word, "content_filter" as const]));

const responseSchema = z.looseObject({
  candidates: z
    .array(
      z.looseObject({
        index: maybeCount,
        finishReason: maybeText,
        content: z.looseObject({ parts: z.array(partSchema).nullish() }).nullish(),
      }),
    )
    .nullish(),
  promptFeedback: z.looseObject({ blockReason: maybeText }).nullish(),
  usageMetadata: z
    .looseObject({
      promptTokenCount: maybeCount,
      candidatesTokenCount: maybeCount,
      thoughtsTokenCount: maybeCount,
      cachedContentTokenCount: maybeCount,
    })
    .nullish(),
});

type WireResponse = z.infer<typeof responseSchema>;
type Candidate = NonNullable<WireResponse["candidates"]>[number];

function writeParts({ thinking, text, calls }: Reply, { stream }: ModelRequest, serial: number): Part[] {
  const said: Part[] = [...(thinking ? [{ text: thinking, thought: true }] : []), ...(text ? [{ text }] : [])];
  const thoughtSignature = signatureOf(`${serial} ${thinking ?? ""}`);
  const called = calls.map((call, at) => ({
    functionCall: { id: call.id, name: call.tool, args: argumentsObject(call) },
    ...(at === 0 && { thoughtSignature }),
  }));
  if (calls.length || !thinking) return [...said, ...called];
  // With no call the signature stands on the last part, which in a stream is an empty one.
  return stream
    ? [...said, { text: "", thoughtSignature }]
    : [...said.slice(0, -1), { ...said.at(-1), thoughtSignature }];
}

export function writeReply(scripted: Reply, request: ModelRequest, serial: number): Body {
  // This API parses a call's arguments itself. It drops the calls when it cannot, and says so as the reason to stop.
  const broken = scripted.calls.find((call) => !argumentsObject(call));
  const reply: Reply = broken ? { ...scripted, calls: [], stop: scripted.stop ?? "malformed_call" } : scripted;
  const parts = writeParts(reply, request, serial);
  const { input, output, cacheRead, cacheWrite = 0 } = reply.usage;
  const promptTokenCount = input + cacheRead + cacheWrite;
  const candidate = {
    content: { role: "model", ...(parts.length > 0 && { parts }) },
    finishReason: writeStop(reply, STOP_WORDS),
    ...(broken && { finishMessage: `Malformed function call: ${broken.tool}(${argumentsText(broken)})` }),
    index: 0,
  };
  return {
    candidates: [candidate],
    usageMetadata: {
      promptTokenCount,
      candidatesTokenCount: output,
      totalTokenCount: promptTokenCount + output,
      ...(cacheRead > 0 && { cachedContentTokenCount: cacheRead }),
    },
    modelVersion: request.model,
    responseId: `response_${serial}`,
  };
}

export function readReply(body: Body, { messages }: ModelRequest): Reply {
  const { candidates, promptFeedback, usageMetadata: usage } = responseSchema.parse(body);
  const blocked = promptFeedback?.blockReason;
  if (!candidates?.length && !blocked) throw new Error("it has no candidates");
  const parts = candidates?.[0]?.content?.parts ?? [];
  const calls = callsIn(parts, messages.length);
  const otherBlocks = parts.flatMap((part) => kindOf(part) ?? []).filter((kind) => !/^(text|functionCall)$/.test(kind));
  const cacheRead = usage?.cachedContentTokenCount ?? 0;
  const output = (usage?.candidatesTokenCount ?? 0) + (usage?.thoughtsTokenCount ?? 0);
  return {
    text: spokenIn(parts, false) || undefined,
    thinking: spokenIn(parts, true) || undefined,
    calls,
    usage: { input: (usage?.promptTokenCount ?? 0) - cacheRead, output, cacheRead },
    ...(blocked
      ? { stop: "content_filter", stopAs: blocked }
      : readStop(candidates?.[0]?.finishReason, calls, STOP_WORDS, SYNONYMS)),
    ...(otherBlocks.length > 0 && { otherBlocks }),
  };
}

export function namesOf(body: Body, { messages }: ModelRequest): string[] {
  const { functionCall, thoughtSignature } = partsOfReply(body).find((part) => part.functionCall) ?? {};
  return functionCall
    ? [placeOf(functionCall.name, messages.length, 0), ...(thoughtSignature ? [thoughtSignature] : [])]
    : [];
}

/** Only a part with nothing but text may be cut into pieces, or joined to the one before. */
const isPlain = ({ text, thought, ...rest }: Part) => typeof text === "string" && Object.keys(rest).length === 0;
const continues = (last: Part | undefined, part: Part) =>
  last !== undefined && isPlain(last) && isPlain(part) && Boolean(last.thought) === Boolean(part.thought);

/** Two texts keep their boundary by meeting inside one chunk. Parallel calls share a chunk too. */
function chunksOf(parts: Part[]): Part[][] {
  const chunks: Part[][] = [];
  for (const [at, part] of parts.entries()) {
    const before = parts[at - 1];
    const [first = part, ...rest] = isPlain(part) ? pieces(part.text ?? "").map((text) => ({ ...part, text })) : [];
    if (continues(before, part) || (before?.functionCall && part.functionCall)) chunks.at(-1)?.push(first);
    else chunks.push([first]);
    chunks.push(...rest.map((piece) => [piece]));
  }
  return chunks;
}

/** Without `alt=sse` the stream is one JSON list that grows. */
export const wantsEvents = ({ raw }: ModelRequest) => /[?&]alt=sse(&|$)/.test(raw.path);

export const JSON_LIST = "application/json";

export function toStream(body: Body, request: ModelRequest): Stream {
  const { candidates, usageMetadata, ...head } = body as WireResponse;
  const content = (candidates ?? []).flatMap(({ content, index }) =>
    chunksOf(content?.parts ?? []).map((parts) => ({
      candidates: [{ content: { ...content, parts }, index }],
      ...head,
    })),
  );
  const closing = candidates?.map(({ content, ...candidate }) => ({
    ...candidate,
    content: content?.parts?.length ? { ...content, parts: [{ text: "" }] } : content,
  }));
  const ending = { candidates: closing, usageMetadata, ...head };
  if (wantsEvents(request)) return { content: content.map(dataEvent), ending: [dataEvent(ending)] };
  return {
    contentType: JSON_LIST,
    content: ["[", ...content.map((chunk) => `${stringifyJson(chunk)},\n`)],
    ending: [`${stringifyJson(ending)}]`],
  };
}

export function fromStream(events: Body[]): Assembled {
  const head: WireResponse = {};
  const drafts = new Map<number, Candidate>();
  for (const event of events) {
    const { candidates, ...rest } = responseSchema.parse(event);
    Object.assign(head, rest);
    for (const { content, ...candidate } of candidates ?? []) {
      const draft = Object.assign(drafts.get(candidate.index ?? 0) ?? {}, candidate) as Candidate;
      drafts.set(candidate.index ?? 0, draft);
      const parts = draft.content?.parts ?? [];
      for (const [at, part] of (content?.parts ?? []).entries()) {
        const last = parts.at(-1);
        if (last && at === 0 && continues(last, part)) last.text = `${last.text}${part.text}`;
        else if (!(last && isPlain(part) && !part.text)) parts.push(part);
      }
      if (content) draft.content = { ...content, ...(parts.length > 0 && { parts }) };
    }
  }
  const candidates = [...drafts.values()];
  const finished = candidates.length > 0 && candidates.every(({ finishReason }) => finishReason);
  const ended = finished || Boolean(head.promptFeedback?.blockReason);
  return { body: { ...(candidates.length > 0 && { candidates }), ...head }, ended, lost: [] };
}

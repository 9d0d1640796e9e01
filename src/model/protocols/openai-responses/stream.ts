import * as z from "zod";
import type { Body, ModelError } from "../../traffic/exchange.ts";
import { errorOf } from "../openai/provider.ts";
import { maybeCount, maybeText, namedEvent, pieces } from "../parts.ts";
import type { Assembled, Stream } from "../protocol.ts";
import { type Item, itemSchema, type Part, partsOf } from "./items.ts";
import type { WireResponse } from "./reply.ts";

type Event = [type: string, data: object];

/** By the type of a call or of a part: the name of the events that fill it, and the field that they fill. */
const FILLED_BY: Record<string, [events: string, field: string]> = {
  function_call: ["function_call_arguments", "arguments"],
  custom_tool_call: ["custom_tool_call_input", "input"],
  output_text: ["output_text", "text"],
  refusal: ["refusal", "refusal"],
  reasoning_text: ["reasoning_text", "text"],
  summary_text: ["reasoning_summary_text", "text"],
};

const fillerOf = ({ type }: Item | Part) => (type && Object.hasOwn(FILLED_BY, type) ? FILLED_BY[type] : undefined);

/** A call or a part as it opens, and the events that fill it. `place` says where it stands. */
function fill(whole: Item | Part, place: object): [opening: object, events: Event[]] {
  const [name, field] = fillerOf(whole) ?? [];
  const text = field && whole[field];
  if (!field || typeof text !== "string") return [whole, []];
  const common = { ...place, ...(name === "output_text" && { logprobs: [] }) };
  const annotations = Array.isArray(whole.annotations) ? whole.annotations : undefined;
  return [
    { ...whole, [field]: "", ...(annotations && { annotations: [] }) },
    [
      ...pieces(text).map((delta): Event => [`${name}.delta`, { ...common, delta }]),
      ...(annotations ?? []).map(
        (annotation, annotation_index): Event => [
          `${name}.annotation.added`,
          { ...place, annotation_index, annotation },
        ],
      ),
      [`${name}.done`, { ...common, name: whole.name, [field]: text }],
    ],
  ];
}

const partEvents = (parts: Part[], name: string, indexName: string, item: object): Event[] =>
  parts.flatMap((part, index) => {
    const place = { ...item, [indexName]: index };
    const [opening, events] = fill(part, place);
    return [[`${name}.added`, { ...place, part: opening }], ...events, [`${name}.done`, { ...place, part }]] as Event[];
  });

function itemEvents({ ft_open, ...item }: Item, output_index: number): Event[] {
  const place = { item_id: item.id, output_index };
  const hasParts = item.type === "message" || item.type === "reasoning";
  const [filled, events] = fill(item, place);
  const emptied = hasParts && { ...(item.content && { content: [] }), ...(item.summary && { summary: [] }) };
  const opening = { ...filled, ...emptied, ...(item.status && { status: "in_progress" }) };
  const all: Event[] = [
    ["output_item.added", { output_index, item: opening }],
    ...(hasParts ? partEvents(item.summary ?? [], "reasoning_summary_part", "summary_index", place) : []),
    ...(hasParts ? partEvents(partsOf(item.content), "content_part", "content_index", place) : []),
    ...events,
    ["output_item.done", { output_index, item }],
  ];
  return ft_open ? all.slice(0, all.findLastIndex(([type]) => !type.endsWith(".done")) + 1) : all;
}

const numbered = (events: Event[], first: number) =>
  events.map(([type, data], at) => namedEvent(`response.${type}`, { ...data, sequence_number: first + at }));

export function toStream(body: Body): Stream {
  const { output, status } = body as WireResponse;
  const response = { ...body, status: "in_progress", output: [], incomplete_details: null, usage: null };
  const content: Event[] = [["created", { response }], ["in_progress", { response }], ...output.flatMap(itemEvents)];
  return {
    content: numbered(content, 0),
    ending: numbered([[status === "incomplete" ? status : "completed", { response: body }]], content.length),
  };
}

/** The provider sends both: some clients watch for the one, and some for the other. */
export function writeStreamError(given: ModelError, body: Body, { content }: Stream): string[] {
  const error = errorOf(given);
  const { message } = error;
  const code = error.code ?? (given.status < 500 ? "invalid_prompt" : "server_error");
  const response = { ...body, status: "failed", error: { code, message }, incomplete_details: null, usage: null };
  return [
    namedEvent("error", { code, message, param: null, error: { ...error, code }, sequence_number: content.length }),
    ...numbered([["failed", { response }]], content.length + 1),
  ];
}

export const isLastEvent = ({ type }: Body) => /^response\.(completed|incomplete|failed)$/.test(String(type));

const eventSchema = z.object({
  type: z.string(),
  response: z.looseObject({ output: z.array(itemSchema).nullish() }).nullish(),
  output_index: maybeCount,
  item: itemSchema.nullish(),
  part: z.looseObject({ type: maybeText }).nullish(),
  delta: z.unknown().optional(),
});

/** Events that tell nothing which the finished items do not. */
const PROGRESS =
  /^(keepalive|ping|response\.(\w+\.(in_progress|searching|generating|interpreting|completed|failed)|(output_text|refusal|content_part|reasoning\w*|\w+_call_\w+)\.[\w.]+))$/;

/** Adds a delta to the call or part that it fills. It only counts if the item never ends. */
function extend(item: Item, type: string, delta: string): void {
  const open = [item, item.summary?.at(-1), partsOf(item.content).at(-1)];
  for (const target of open) {
    const [name, field] = (target && fillerOf(target)) ?? [];
    if (target && field && type === `response.${name}.delta`) target[field] = `${target[field] ?? ""}${delta}`;
  }
}

export function fromStream(events: Body[]): Assembled {
  let response: z.infer<typeof eventSchema>["response"];
  const items: Item[] = [];
  const open = new Map<unknown, Item>();
  const lost: string[] = [];
  for (const event of events) {
    const { type, response: snapshot, output_index, item, part, delta } = eventSchema.parse(event);
    const draft = open.get(output_index);
    if (snapshot) response = snapshot;
    else if (item && type.startsWith("response.output_item.")) {
      items[draft ? items.indexOf(draft) : items.length] = item;
      if (type.endsWith(".added")) open.set(output_index, Object.assign(item, { ft_open: true }));
      else open.delete(output_index);
    } else if (!PROGRESS.test(type)) lost.push(`an event of the type ${type}`);
    else if (draft && part && type.endsWith("summary_part.added")) draft.summary = [...(draft.summary ?? []), part];
    else if (draft && part && type.endsWith(".added")) draft.content = [...partsOf(draft.content), part];
    else if (draft && typeof delta === "string") extend(draft, type, delta);
  }
  const ended = events.some(isLastEvent);
  // Some servers leave the items out of the last event.
  const output = ended && response?.output?.length ? response.output : items;
  return { body: { ...response, output }, ended, lost };
}

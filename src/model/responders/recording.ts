import { isDeepStrictEqual } from "node:util";
import { Document, visit } from "yaml";
import * as z from "zod";
import { BACKENDS, type Backend, DRIVERS, type RunSettings } from "../../core/formats/settings.ts";
import { readText, refuseConflictMarkers } from "../../core/formats/text.ts";
import { validate } from "../../core/formats/validate.ts";
import { readYaml } from "../../core/formats/yaml.ts";
import { stringifyJson } from "../../util/json.ts";
import type { Body, Message, ModelRequest } from "../traffic/exchange.ts";

export const RECORDING_FILE = "replay.yaml";

const callsSchema = z.array(z.strictObject({ id: z.string(), tool: z.string(), input: z.unknown() }));
const toolsSchema = z.array(
  z.strictObject({
    name: z.string(),
    description: z.string(),
    schema: z.unknown().optional(),
    type: z.string().optional(),
  }),
);

const messageSchema = z.strictObject({
  role: z.enum(["system", "user", "assistant", "tool"]),
  text: z.string(),
  calls: callsSchema.optional(),
  id: z.string().optional(),
  isError: z.boolean().optional(),
  thinking: z.literal(true).optional().describe("Reasoning came back with it."),
  signatures: z.int().optional(),
});

const exchangeSchema = z.strictObject({
  step: z.string().describe("The step that was running."),
  request: z
    .strictObject({
      kind: z.string(),
      backend: z.enum(BACKENDS).optional(),
      model: z.string().optional(),
      system: z.string().optional(),
      tools: toolsSchema.optional(),
      schema: z.unknown().optional().describe("The schema that the reply must follow, or null."),
      kept: z.int().nonnegative().default(0).describe("How many leading messages are those of the previous request."),
      messages: z.array(messageSchema),
    })
    .describe("What is left out is as in the previous request of this kind."),
  reply: z
    .strictObject({
      thinking: z.string().optional(),
      text: z.string().optional(),
      calls: callsSchema.default([]),
      usage: z.strictObject({ input: z.number(), output: z.number(), cacheRead: z.number() }),
    })
    .optional()
    .describe("All that format 1 kept of a reply."),
  response: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The provider's reply in its own form, put together."),
  repeats: z
    .array(z.string())
    .optional()
    .describe("Keys of the response that are as in the previous one of this kind."),
  unfinished: z.literal(true).optional().describe("The client hung up when it had this much."),
  error: z
    .strictObject({ status: z.int().min(400).max(599), headers: z.record(z.string(), z.string()), body: z.string() })
    .optional()
    .describe("An error that the client got over by sending something else."),
});

export const recordingSchema = z.strictObject({
  format: z.literal([1, 2], "this version of ft reads format 1 and format 2"),
  runs: z.array(
    z.strictObject({
      target: z.string().optional(),
      backend: z.enum(BACKENDS),
      driver: z
        .enum(DRIVERS)
        .optional()
        .describe("A run that names none serves any driver that has no run of its own."),
      model: z.string().optional().describe("ft.yaml's live.model, where it replaced the one asked for."),
      fromFormat: z.literal(1).optional().describe("Recorded in format 1, which kept less of each request."),
      exchanges: z.array(exchangeSchema),
    }),
  ),
});

export type RecordedRun = z.infer<typeof recordingSchema>["runs"][number];
type StoredExchange = z.infer<typeof exchangeSchema>;

/** What must be the same for a request to be the recorded one. Format 1 has no backend. */
export type Asked = Omit<Required<StoredExchange["request"]>, "kept" | "backend"> & { backend?: Backend };

/** One with no `reply`, `response` or `error` is a request on which the client hung up first. */
export type RecordedExchange = Omit<StoredExchange, "request" | "repeats"> & { request: Asked };

/** The words of reasoning are left out: some clients keep only the last piece of it that a stream gave them. */
function storedMessage(message: Message): Asked["messages"][number] {
  if (message.role !== "assistant") return message;
  const { thinking, ...rest } = message;
  return thinking ? { ...rest, thinking: true } : rest;
}

export function askedIn({ kind, backend, model, system, tools, schema = null, messages }: ModelRequest): Asked {
  return { kind, backend, model, system, tools, schema, messages: messages.map(storedMessage) };
}

/** A request without what format 1 did not keep, which includes the last digits of a large integer. */
export function asInFormat1({ backend, messages, ...request }: Asked): Asked {
  const kept = { ...request, schema: null, messages: messages.map(({ thinking, signatures, ...message }) => message) };
  return JSON.parse(stringifyJson(kept));
}

const isRunOf =
  ({ target, backend }: RunSettings, driver: RunSettings["driver"]) =>
  (run: RecordedRun) =>
    run.target === target && run.backend === backend && run.driver === driver;

/** The run to replay. One from a release that knew no drivers names none. */
export const findRun = (runs: RecordedRun[], settings: RunSettings) =>
  runs.find(isRunOf(settings, settings.driver ?? "line")) ?? runs.find(isRunOf(settings, undefined));

/** The runs with a new one in the place of its forerunner. A run that names no driver was made with the line driver. */
export function withRun(runs: RecordedRun[], settings: RunSettings, made: Pick<RecordedRun, "model" | "exchanges">) {
  const { target, backend, driver = "line" } = settings;
  const run: RecordedRun = { target, backend, driver, ...made };
  const old = findRun(runs, settings);
  return old && (old.driver ?? "line") === driver ? runs.with(runs.indexOf(old), run) : [...runs, run];
}

/** A response may echo the request's instructions and tools. A value this long is stored once. */
const LONG_VALUE = 200;

function withoutRepeats(response: Body, before: Body | undefined) {
  const isRepeat = (key: string) =>
    isDeepStrictEqual(response[key], before?.[key]) && (stringifyJson(response[key]) ?? "").length > LONG_VALUE;
  const repeats = Object.keys(response).filter(isRepeat);
  const own = Object.fromEntries(Object.entries(response).filter(([key]) => !repeats.includes(key)));
  return { response: own, ...(repeats.length > 0 && { repeats }) };
}

const NOTHING_ASKED = { model: "", system: "", tools: [], schema: null, messages: [] };

/** Stores each exchange as its difference from the last of its kind. */
export function shorten(exchanges: RecordedExchange[]): StoredExchange[] {
  const previous = new Map<string, RecordedExchange>();
  return exchanges.map((exchange) => {
    const { step, request, response, ...rest } = exchange;
    const { kind, messages, ...settings } = request;
    const last = previous.get(kind);
    previous.set(kind, exchange);
    const before: Partial<Asked> = last?.request ?? { schema: null };
    const changed = Object.entries(settings).filter(
      ([key, value]) => !isDeepStrictEqual(value, before[key as keyof Asked]),
    );
    const firstNew = messages.findIndex((message, at) => !isDeepStrictEqual(message, before.messages?.[at]));
    const kept = firstNew < 0 ? messages.length : firstNew;
    return {
      step,
      request: { kind, ...Object.fromEntries(changed), kept, messages: messages.slice(kept) },
      ...(response && withoutRepeats(response, last?.response)),
      ...rest,
    };
  });
}

export function spellOut(exchanges: StoredExchange[]): RecordedExchange[] {
  const previous = new Map<string, RecordedExchange>();
  return exchanges.map(({ request: { kept, messages, ...given }, response, repeats = [], ...rest }) => {
    const last = previous.get(given.kind);
    const before = last?.request ?? NOTHING_ASKED;
    const request = { ...before, ...given, messages: [...before.messages.slice(0, kept), ...messages] };
    const repeated = Object.fromEntries(repeats.map((key) => [key, last?.response?.[key]]));
    const exchange = { ...rest, request, ...(response && { response: { ...response, ...repeated } }) };
    previous.set(given.kind, exchange);
    return exchange;
  });
}

/** The runs of a file in format 1 come marked, and keep that mark when the file is written again. */
export function parseRecording(bytes: Buffer | undefined, file: string): RecordedRun[] {
  if (!bytes) return [];
  const source = { text: readText(bytes, file), file };
  refuseConflictMarkers(source.text, file);
  const { format, runs } = validate(recordingSchema, readYaml(source), source);
  return format === 1 ? runs.map(({ exchanges, ...run }) => ({ ...run, fromFormat: 1, exchanges })) : runs;
}

/** The library may not read back what it writes for these as a block, so they are written as in JSON. */
const FRAGILE_TEXT = /^\s|\n[ \t]+\n*$/;

export function renderRecording(runs: RecordedRun[]): string {
  const document = new Document({ format: 2, runs }, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && FRAGILE_TEXT.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  return `# Recorded from a live run, for --tier replay.\n${document.toString({ lineWidth: 0, doubleQuotedAsJSON: true })}`;
}

import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import * as z from "zod";
import { BACKENDS, type RunSettings } from "../../core/formats/settings.ts";
import { readText, refuseConflictMarkers } from "../../core/formats/text.ts";
import { validate } from "../../core/formats/validate.ts";
import { readYaml } from "../../core/formats/yaml.ts";
import type { Exchange, ModelRequest, Responder } from "../traffic/exchange.ts";
import type { Timeline } from "../traffic/timeline.ts";
import type { Generaliser } from "./generalise.ts";

export const RECORDING_FILE = "replay.yaml";

const callsSchema = z.array(z.strictObject({ id: z.string(), tool: z.string(), input: z.unknown() }));
const toolsSchema = z.array(
  z.strictObject({ name: z.string(), description: z.string(), schema: z.unknown().optional() }),
);

const messageSchema = z.strictObject({
  role: z.enum(["system", "user", "assistant", "tool"]),
  text: z.string(),
  calls: callsSchema.optional(),
  id: z.string().optional(),
  isError: z.boolean().optional(),
});

const exchangeSchema = z.strictObject({
  step: z.string().describe("The step that was running."),
  request: z
    .strictObject({
      kind: z.string(),
      model: z.string().optional(),
      system: z.string().optional(),
      tools: toolsSchema.optional(),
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
    .describe("Absent when the client hung up first."),
});

export const recordingSchema = z.strictObject({
  format: z.literal(1, "this version of ft reads format 1"),
  runs: z.array(
    z.strictObject({
      target: z.string().optional(),
      backend: z.enum(BACKENDS),
      model: z.string().optional().describe("ft.yaml's live.model, where it replaced the one asked for."),
      exchanges: z.array(exchangeSchema),
    }),
  ),
});

export type RecordedRun = z.infer<typeof recordingSchema>["runs"][number];
type StoredExchange = z.infer<typeof exchangeSchema>;

/** What must be the same for a request to be the recorded one. */
export type Asked = Omit<Required<StoredExchange["request"]>, "kept">;

export type RecordedExchange = Omit<StoredExchange, "request"> & { request: Asked };

export function askedIn({ kind, model, system, tools, messages }: ModelRequest): Asked {
  return { kind, model, system, tools, messages };
}

export const isRunOf = (settings: RunSettings) => (run: RecordedRun) =>
  run.target === settings.target && run.backend === settings.backend;

/** Stores each request as its difference from the last of its kind. */
export function shorten(exchanges: RecordedExchange[]): StoredExchange[] {
  const previous = new Map<string, Asked>();
  return exchanges.map(({ step, request, reply }) => {
    const before = previous.get(request.kind);
    previous.set(request.kind, request);
    const changed = <Key extends keyof Asked>(key: Key) =>
      isDeepStrictEqual(request[key], before?.[key]) ? undefined : request[key];
    const firstNew = request.messages.findIndex((message, at) => !isDeepStrictEqual(message, before?.messages[at]));
    const kept = firstNew < 0 ? request.messages.length : firstNew;
    const head = { kind: request.kind, model: changed("model"), system: changed("system"), tools: changed("tools") };
    return { step, request: { ...head, kept, messages: request.messages.slice(kept) }, reply };
  });
}

export function spellOut(exchanges: StoredExchange[]): RecordedExchange[] {
  const previous = new Map<string, Asked>();
  return exchanges.map(({ request: { kept, messages, ...given }, ...rest }) => {
    const before = previous.get(given.kind) ?? { model: "", system: "", tools: [], messages: [] };
    const request = { ...before, ...given, messages: [...before.messages.slice(0, kept), ...messages] };
    previous.set(given.kind, request);
    return { ...rest, request };
  });
}

export function parseRecording(bytes: Buffer | undefined, file: string): RecordedRun[] {
  if (!bytes) return [];
  const source = { text: readText(bytes, file), file };
  refuseConflictMarkers(source.text, file);
  return validate(recordingSchema, readYaml(source), source).runs;
}

export const renderRecording = (runs: RecordedRun[]): string =>
  `# Recorded from a live run, for --tier replay.\n${stringify({ format: 1, runs }, { lineWidth: 0, aliasDuplicateObjects: false })}`;

/** Hands `save` the exchanges, in general form, once the responder has finished. */
export function withRecording(
  responder: Responder,
  timeline: Timeline,
  generaliser: Generaliser,
  save: (exchanges: RecordedExchange[]) => void,
): Responder {
  const seen: { step: string; exchange: Exchange; reply?: Exchange["reply"] }[] = [];
  return {
    async respond(exchange, signal) {
      const entry: (typeof seen)[number] = { step: timeline.step, exchange };
      seen.push(entry);
      entry.reply = await responder.respond(exchange, signal);
      return entry.reply;
    },
    async finish() {
      await responder.finish?.();
      // A run is saved only if each error was retried with success, and the retry is what a replay answers.
      const exchanges = seen
        .filter(({ reply }) => !reply?.error)
        .map(({ step, exchange, reply }) => ({
          step,
          request: generaliser.request(askedIn(exchange.request)),
          reply:
            reply &&
            generaliser.reply({ thinking: reply.thinking, text: reply.text, calls: reply.calls, usage: reply.usage }),
        }));
      save(exchanges);
    },
  };
}

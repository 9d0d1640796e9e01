// What several protocols read or write in the same way.
import { createHash } from "node:crypto";
import * as lossless from "lossless-json";
import * as z from "zod";
import type { Stop } from "../../core/formats/script.ts";
import { isRecord, stringifyJson, tryParseJson } from "../../util/json.ts";
import {
  type AssistantMessage,
  type Message,
  type ModelError,
  type ModelRequest,
  type Reply,
  stopOf,
  type Tool,
  type ToolCall,
} from "../traffic/exchange.ts";

export const MEGABYTE = 1024 * 1024;

export const maybeText = z.string().nullish();
export const maybeCount = z.number().nullish();

/** A string, or blocks of which only the text is kept. Other blocks stand as `[image]` and the like. */
export const textSchema = z
  .union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))])
  .nullish()
  .transform((content) =>
    Array.isArray(content) ? content.map((block) => block.text ?? `[${block.type}]`).join("\n") : (content ?? ""),
  );

/** The request's body with another model, and every number as it was written. */
export const withModel = ({ raw }: ModelRequest, model: string | undefined): string =>
  model ? (lossless.stringify({ ...(lossless.parse(raw.body) as object), model }) as string) : raw.body;

/** Up to three pieces, so that a client has to put a stream together as it does with a real model. */
export function pieces(text: string): string[] {
  const characters = [...text];
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2].map((index) => characters.slice(index * size, (index + 1) * size).join("")).filter(Boolean);
}

export const dataEvent = (data: object) => `data: ${stringifyJson(data)}\n\n`;
export const namedEvent = (type: string, data: object = {}) => `event: ${type}\n${dataEvent({ type, ...data })}`;

/** Stands in for the provider's signature of a piece of reasoning. */
export const signatureOf = (text: string): string => createHash("sha256").update(`ft:${text}`).digest("base64");

/** A model may write arguments that are not JSON. They stay text. */
export const readArguments = (json: string): unknown => tryParseJson(json) ?? json;

/** For an API with no free-text tools, such text becomes the one argument `input`. */
export const argumentsText = ({ input, arguments: written }: ToolCall): string =>
  written ?? stringifyJson(typeof input === "string" ? { input } : input);

/** The text for a free-text tool, or nothing if the call is to a function. */
export function freeTextOf(call: ToolCall, offered: Tool | undefined): string | undefined {
  const isText = typeof call.input === "string" && call.arguments === undefined;
  if (offered ? offered.type !== "custom" : !isText) return undefined;
  return isText ? (call.input as string) : argumentsText(call);
}

/** Arguments as an object, or nothing if they are not one. */
export function argumentsObject(call: ToolCall): object | undefined {
  const input = tryParseJson(argumentsText(call));
  return isRecord(input) ? input : undefined;
}

export function assistantMessage(text: string, calls: ToolCall[], thinking = "", signatures = 0): AssistantMessage {
  return { role: "assistant", text, calls, ...(thinking && { thinking }), ...(signatures > 0 && { signatures }) };
}

/** Parts the system messages that open a conversation from the rest. */
export function splitSystem(all: Message[]): { leading: string[]; messages: Message[] } {
  const firstTurn = all.findIndex(({ role }) => role !== "system");
  const count = firstTurn < 0 ? all.length : firstTurn;
  return { leading: all.slice(0, count).map(({ text }) => text), messages: all.slice(count) };
}

/** A provider's word for each reason to stop. Where reasons share a word, reading gives the first. */
export type StopWords = Record<Stop, string>;

export function writeStop(reply: Reply, words: StopWords): string {
  const stop = stopOf(reply);
  return reply.stopAs ?? words[stop === "other" ? "end_turn" : stop];
}

/** `synonyms` are the words that ft reads but never writes. */
export function readStop(
  word: string | null | undefined,
  calls: ToolCall[],
  words: StopWords,
  synonyms: Record<string, Stop> = {},
): Pick<Reply, "stop" | "stopAs"> {
  if (!word || word === words[calls.length ? "tool_use" : "end_turn"]) return {};
  const meanings = [...Object.entries(words).map(([stop, one]) => [one, stop]), ...Object.entries(synonyms)];
  return { stop: (meanings.find(([one]) => one === word)?.[1] ?? "other") as Reply["stop"], stopAs: word };
}

export const badRequest = (message: string | false | undefined): ModelError | undefined =>
  message ? { status: 400, message } : undefined;

/** For an API that wants each call's result straight after the call. */
export function pairingFault(messages: Message[]): string | undefined {
  let waiting = new Set<string>();
  for (const message of messages) {
    if (message.role === "tool") {
      if (!waiting.delete(message.id)) return `the result for "${message.id}" follows no such tool call`;
    } else if (message.role !== "system") {
      if (waiting.size) break;
      if (message.role === "assistant") waiting = new Set(message.calls.map(({ id }) => id));
    }
  }
  return waiting.size ? `the tool call "${[...waiting][0]}" is not followed by its result` : undefined;
}

export function toolNameFault(names: string[], allowed: RegExp): string | undefined {
  const bad = names.find((name) => !allowed.test(name));
  return bad === undefined ? undefined : `the tool name ${JSON.stringify(bad)} does not match ${allowed.source}`;
}

export function repeatedToolFault(names: string[]): string | undefined {
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  return repeated === undefined ? undefined : `two tools are named ${JSON.stringify(repeated)}`;
}

import * as z from "zod";
import type { Kinds } from "../../core/formats/config.ts";
import type { Backend } from "../../core/formats/settings.ts";
import { compilePattern } from "../../core/formats/values.ts";
import type { Message, ModelRequest } from "../traffic/exchange.ts";
import { anthropic } from "./anthropic.ts";
import { openai } from "./openai.ts";
import type { WireProtocol } from "./protocol.ts";

export const PROTOCOLS: Record<Backend, WireProtocol> = { anthropic, openai };

const commonSchema = z.object({ model: z.string(), stream: z.boolean().nullish() });

/** With no marker found, a request is `main`, unless `main` has markers of its own. */
function kindOf(system: string, kinds: Kinds): string {
  const found = Object.entries(kinds).find(([, markers]) => markers.some((one) => compilePattern(one).test(system)));
  return found?.[0] ?? ("main" in kinds ? "unknown" : "main");
}

/** Throws on a body that is not a request of this backend. */
export function readRequest(backend: Backend, raw: ModelRequest["raw"], kinds: Kinds): ModelRequest {
  const body: unknown = JSON.parse(raw.body);
  const { model, stream } = commonSchema.parse(body);
  const conversation = PROTOCOLS[backend].read(body);
  return { ...conversation, backend, kind: kindOf(conversation.system, kinds), model, stream: stream === true, raw };
}

/** Providers refuse a history in which tool calls and results do not pair up, so an agent must never send one. */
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

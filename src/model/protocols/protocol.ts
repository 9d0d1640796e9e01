import * as z from "zod";
import type { Conversation, Reply } from "../traffic/exchange.ts";

/** One provider's wire format. */
export interface WireProtocol {
  /** Throws on a body that the provider would refuse. */
  read(body: unknown): Conversation;
  whole(reply: Reply, model: string, serial: number): unknown;
  /** Server-sent events, apart so that the ending can be held back or cut. */
  stream(reply: Reply, model: string, serial: number, body: unknown): { content: string[]; ending: string[] };
  error(status: number, message: string): unknown;
}

/** A string, or blocks of which only the text is kept. Other blocks stand as `[image]` and the like. */
export const textSchema = z
  .union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().optional() }))])
  .nullish()
  .transform((content) =>
    Array.isArray(content) ? content.map((block) => block.text ?? `[${block.type}]`).join("\n") : (content ?? ""),
  );

/** Up to three pieces, so that a client has to put a stream together as it does with a real model. */
export function pieces(text: string): string[] {
  const characters = [...text];
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2].map((index) => characters.slice(index * size, (index + 1) * size).join("")).filter(Boolean);
}

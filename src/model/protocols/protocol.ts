import * as z from "zod";
import { tryParseJson } from "../../util/json.ts";
import { type Conversation, type ModelRequest, NO_USAGE, type Reply } from "../traffic/exchange.ts";

/** All that is particular to one provider's API. The module named after a backend exports it as `protocol`. */
export interface WireProtocol {
  /** Whether a POST to this path asks the model for a reply. Paths here have no query. */
  matches(path: string): boolean;
  /** The answer to a POST that needs no model, such as a count of tokens; nothing for any other path. */
  answerWithoutModel(path: string, body: string): object | undefined;
  /** Throws on a body that the provider would refuse. Some APIs name the model and ask for a stream in the path. */
  readRequest(body: unknown, path: string): Conversation & Pick<ModelRequest, "model" | "stream">;
  writeReply(reply: Reply, request: ModelRequest, serial: number): object;
  /** Server-sent events. The ending is separate so that a script can delay it or leave it out. */
  writeStream(reply: Reply, request: ModelRequest, serial: number): { content: string[]; ending: string[] };
  writeError(status: number, message: string): object;
  /** Adds a provider's whole response, or one event of its stream, to the draft. */
  readReply(draft: Draft, data: unknown): void;
  /** The variables that the provider's SDKs read, and what they expect after the host in the base URL. */
  client: { keyVariable: string; urlVariable: string; basePath: string };
  /** How the live tier reaches the provider. */
  upstream: {
    baseUrl: string;
    keyHeaders(key: string): Record<string, string>;
    /** The client's headers that are passed on. Never list one that carries a key. */
    passedHeaders: string[];
    /** The path under the base URL, and the body. `model`, if given, replaces the one that the client asked for. */
    prepare(request: ModelRequest, model: string | undefined): { path: string; body: string };
  };
}

/** A provider's reply while it is being read. A call's arguments arrive as pieces of JSON. */
export interface Draft {
  text: string;
  thinking: string;
  calls: { index: number; id: string; tool: string; json: string; input?: unknown }[];
  usage: Reply["usage"];
  ended: boolean;
}

/** For an API whose body names the model and asks for a stream. */
export const modelAndStream = z.object({ model: z.string(), stream: z.boolean().nullish().transform(Boolean) });

export const withModel = ({ raw }: ModelRequest, model: string | undefined): string =>
  model ? JSON.stringify({ ...JSON.parse(raw.body), model }) : raw.body;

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

function documentsIn(body: string): unknown[] {
  if (body.trimStart().startsWith("{")) return [JSON.parse(body)];
  const data = body.split(/\r?\n/).flatMap((line) => (line.startsWith("data:") ? [line.slice(5).trim()] : []));
  return data.filter((line) => line && line !== "[DONE]").map((line) => JSON.parse(line));
}

/** What a provider's successful response says, streamed or whole. Throws on one that is malformed or unfinished. */
export function readResponse(protocol: WireProtocol, body: string): Reply {
  const draft: Draft = { text: "", thinking: "", calls: [], usage: NO_USAGE, ended: false };
  for (const data of documentsIn(body)) protocol.readReply(draft, data);
  if (!draft.ended) throw new Error("it has no ending");
  const calls = draft.calls.map(({ id, tool, json, input = {} }) => ({
    id,
    tool,
    // A model may write arguments that are not JSON. They stay text.
    input: json ? (tryParseJson(json) ?? json) : input,
  }));
  return { text: draft.text || undefined, thinking: draft.thinking || undefined, calls, usage: draft.usage };
}

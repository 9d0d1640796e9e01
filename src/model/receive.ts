import type { IncomingMessage } from "node:http";
import { brotliDecompressSync, gunzipSync, inflateSync } from "node:zlib";
import * as z from "zod";
import { codeOf, messageOf } from "../util/errors.ts";
import { outlineJson, parseExactJson } from "../util/json.ts";
import { MEGABYTE } from "./protocols/parts.ts";

/** A request that cannot be read, with the status that it gets. */
export class Unreadable extends Error {
  constructor(
    readonly status: number,
    why: string,
    /** The provider might have taken it, so the system is not to blame. */
    readonly byFtsLimit = false,
  ) {
    super(why);
  }
}

/** ft holds several copies of a request in memory, so it reads no more than this, whatever the provider takes. */
const MOST_READ = 100 * MEGABYTE;

const DECODERS = new Map([
  ["gzip", gunzipSync],
  ["deflate", inflateSync],
  ["br", brotliDecompressSync],
]);

/** Code that walks a value, such as JSON.stringify, runs out of stack on a much deeper one. */
const MAX_DEPTH = 200;

const tooLarge = (maxBytes: number) =>
  maxBytes > MOST_READ
    ? new Unreadable(413, `the request is larger than the ${MOST_READ / MEGABYTE} MB that ft reads`, true)
    : new Unreadable(413, `the request is larger than the ${maxBytes / MEGABYTE} MB that the provider takes`);

/** All of the body is taken, even of one too large to keep: a client may not read the answer before it has sent all. */
export async function receiveBytes(incoming: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  const limit = Math.min(maxBytes, MOST_READ);
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size <= limit) chunks.push(chunk);
  }
  return size <= limit ? Buffer.concat(chunks) : undefined;
}

export function decodeBody(bytes: Buffer | undefined, { headers }: IncomingMessage, maxBytes: number) {
  if (!bytes) throw tooLarge(maxBytes);
  const encoding = headers["content-encoding"]?.toLowerCase() ?? "identity";
  const decode = DECODERS.get(encoding);
  if (!decode && encoding !== "identity") throw new Unreadable(415, `ft cannot decode ${encoding}`, true);
  const text = (decode?.(bytes, { maxOutputLength: Math.min(maxBytes, MOST_READ) }) ?? bytes).toString();
  const outline = outlineJson(text);
  if (outline.depth > MAX_DEPTH) throw new Error(`its JSON is nested more than ${MAX_DEPTH} levels deep`);
  return { text, json: parseExactJson(text, outline) };
}

/** Whatever went wrong while a body was decoded or read as a request. */
export function asUnreadable(error: unknown, maxBytes: number): Unreadable {
  if (error instanceof Unreadable) return error;
  if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") return tooLarge(maxBytes);
  const why = error instanceof z.ZodError ? z.prettifyError({ issues: error.issues.slice(0, 3) }) : messageOf(error);
  return new Unreadable(400, `the request is malformed: ${why.slice(0, 1000)}`);
}

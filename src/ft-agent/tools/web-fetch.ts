import * as z from "zod";
import { defineTool } from "../core/agent.ts";
import { rootCause, ToolError } from "../support/errors.ts";
import { isBinary } from "../support/files.ts";
import { fetchThroughProxy } from "../support/http.ts";
import { clip } from "../support/text.ts";

const TIMEOUT_MS = 30_000;
const MAX_BODY_BYTES = 5 * 2 ** 20;
const MAX_REDIRECTS = 10;
const DEFAULT_MAX_LENGTH = 50_000;

/** Follows redirects within a host. Another host needs a call of its own, which the permission rules then see. */
async function fetchFromHost(url: URL, signal: AbortSignal, redirects = 0): Promise<Response> {
  const response = await fetchThroughProxy(url, { signal, redirect: "manual", headers: { "user-agent": "ft-agent" } });
  const location = response.headers.get("location");
  if (response.ok || !location || redirects === MAX_REDIRECTS) return response;
  await response.body?.cancel();
  const next = new URL(location, url);
  if (next.hostname === url.hostname) return fetchFromHost(next, signal, redirects + 1);
  throw new ToolError(`${url} redirects to another host: ${next}. Fetch that URL if you trust it.`);
}

async function readBody({ body, headers }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BODY_BYTES) break;
  }
  const bytes = Buffer.concat(chunks);
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(headers.get("content-type") ?? "")?.[1]).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

async function htmlToText(html: string): Promise<string> {
  const { convert } = await import("html-to-text");
  const headings = [1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } }));
  const table = { selector: "table", format: "dataTable", options: { uppercaseHeaderCells: false } };
  return convert(html, { wordwrap: false, selectors: [...headings, table, { selector: "img", format: "skip" }] });
}

export const webFetch = defineTool({
  name: "web_fetch",
  description: "Fetch an http(s) URL. HTML comes back as plain text.",
  effect: "fetch",
  input: z.object({
    url: z.string().regex(/^https?:\/\//, "must start with http:// or https://"),
    max_length: z.number().min(1).optional().describe(`Characters to keep; ${DEFAULT_MAX_LENGTH} if absent`),
  }),
  subject: (input) => input.url,
  async run({ url, max_length = DEFAULT_MAX_LENGTH }, { signal }) {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(new Error(`no answer in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
    try {
      const response = await fetchFromHost(new URL(url), AbortSignal.any([signal, deadline.signal]));
      if (!response.ok) throw new ToolError(`HTTP error: ${response.status} ${response.statusText}`);
      const type = response.headers.get("content-type") ?? "unknown";
      const body = await readBody(response);
      if (isBinary(body)) throw new ToolError(`Error: ${url} is not text (its type is ${type}).`);
      return clip(type.includes("html") ? await htmlToText(body) : body, max_length);
    } catch (error) {
      throw error instanceof ToolError ? error : new ToolError(`Error fetching ${url}: ${rootCause(error)}`);
    } finally {
      clearTimeout(timer);
    }
  },
});

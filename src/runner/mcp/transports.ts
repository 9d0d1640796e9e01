import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { cutMarker } from "../../core/formats/markers.ts";
import { messageOf } from "../../util/errors.ts";
import { stringifyJson, tryParseJson } from "../../util/json.ts";
import { BoundedOutput, bytesToText, createTextDecoder } from "../process/bounded-output.ts";
import { type StepEvidence, StepFailure } from "../process/failure.ts";
import { describeEnd, type RunningProcess } from "../process/running-process.ts";
import { exactHttpTransport } from "./exact-http.ts";

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

const TOO_LARGE = "the server sent a message of over 16 MiB";

/** A way to a server, with what can be seen of it from outside the protocol. */
export interface Link {
  transport: Transport;
  /** Settles, with the reason, when no more answers can come. */
  broken: Promise<string>;
  evidence(): StepEvidence;
  /** Only over stdio. */
  server?: RunningProcess;
}

/** The SDK's own stdio transport starts the process itself, outside any group, and drops what it cannot validate. */
export function stdioLink(server: RunningProcess): Link {
  const { stdin, stdout } = server.child;
  const noise = new BoundedOutput();
  const transport: Transport = {
    start: async () => {},
    send: async (message) => void stdin.write(`${stringifyJson(message)}\n`),
    async close() {
      stdin.end();
      // Only this ends the SDK's wait for an unanswered `initialize`, whose timer would keep ft running.
      transport.onclose?.();
    },
  };
  let unfinished: Buffer[] = [];
  let size = 0;
  const broken = new Promise<string>((resolve) => {
    server.ended.then(() => resolve(`the server ${describeEnd(server.evidence())}`));
    stdout.on("data", (chunk: Buffer) => {
      const end = chunk.lastIndexOf("\n") + 1;
      size += chunk.length;
      if (size > MAX_MESSAGE_BYTES) {
        resolve(TOO_LARGE);
        unfinished = [Buffer.from(cutMarker("16 MiB"))];
        return server.kill();
      }
      if (end === 0) return void unfinished.push(chunk);
      const lines = bytesToText(Buffer.concat([...unfinished, chunk.subarray(0, end)]));
      unfinished = [chunk.subarray(end)];
      size = chunk.length - end;
      for (const line of lines.split("\n").filter((text) => text.trim())) {
        const message = line.trimStart().startsWith("{") && (tryParseJson(line) as JSONRPCMessage | undefined);
        try {
          if (message && message.jsonrpc === "2.0") transport.onmessage?.(message);
          else noise.add(Buffer.from(`${line}\n`));
        } catch (error) {
          noise.add(Buffer.from(`${line}\n`));
          resolve(`the server sent a message that cannot be read (${messageOf(error)})`);
        }
      }
    });
  });
  const evidence = () => {
    // A last line with no end is no message, so it counts as noise.
    const rest = new BoundedOutput();
    for (const chunk of unfinished) rest.add(chunk);
    return { ...server.evidence(), stdout: noise.text() + rest.text() + server.markerFor("stdout") };
  };
  return { transport, broken, evidence, server };
}

/** An empty chunk would stall a `Response` on Node 20. */
const asChunks = (text: string) => (text ? [Buffer.from(text)] : []);

/** Node's own `fetch` gives up after 300 s. The step's deadline must be the only one. */
async function patientFetch(input: string | URL, init?: RequestInit): Promise<Response> {
  const { default: undici } = await import("undici");
  const dispatcher = new undici.Agent({ headersTimeout: 0, bodyTimeout: 0, pipelining: 0 });
  const headers = Object.fromEntries(new Headers(init?.headers));
  const response = await undici.fetch(input, { ...(init as object), headers, dispatcher });
  const { status, statusText, body } = response;
  return new Response(body as ReadableStream | null, { status, statusText, headers: [...response.headers] });
}

export function httpLink(address: string, headers: Record<string, string> | undefined): Link {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new StepFailure("blocked", `"${address}" is not an HTTP URL`);
  let breakWith: (reason: string) => void;
  const broken = new Promise<string>((resolve) => {
    breakWith = resolve;
  });
  // The SDK reads a body of any size, and waits for ever when an answer's stream is cut.
  async function* watch(body: AsyncIterable<Uint8Array>, carriesAnswer: boolean) {
    let size = 0;
    // Left to the SDK, every invalid byte would become U+FFFD.
    const decode = createTextDecoder();
    try {
      for await (const chunk of body) {
        size += chunk.length;
        if (size > MAX_MESSAGE_BYTES) return breakWith(TOO_LARGE);
        yield* asChunks(decode(chunk));
      }
      yield* asChunks(decode());
    } catch (error) {
      if (carriesAnswer) breakWith("the server dropped the connection");
      throw error;
    }
  }
  const watchedFetch = async (input: string | URL, init?: RequestInit) => {
    const response = await patientFetch(input, init);
    return response.body ? new Response(watch(response.body, init?.method === "POST"), response) : response;
  };
  const transport = exactHttpTransport(url, headers, watchedFetch);
  return { transport, broken, evidence: () => ({}) };
}

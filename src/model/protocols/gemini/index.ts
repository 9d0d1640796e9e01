import { stringifyJson } from "../../../util/json.ts";
import type { ModelError } from "../../traffic/exchange.ts";
import { dataEvent, MEGABYTE } from "../parts.ts";
import type { WireProtocol } from "../protocol.ts";
import { fromStream, JSON_LIST, namesOf, readReply, toStream, writeReply } from "./reply.ts";
import { ROUTE, readRequest } from "./request.ts";

const STATUS_NAMES: Record<number, string> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  409: "ABORTED",
  429: "RESOURCE_EXHAUSTED",
  499: "CANCELLED",
  501: "UNIMPLEMENTED",
  503: "UNAVAILABLE",
  504: "DEADLINE_EXCEEDED",
  529: "UNAVAILABLE",
};

function writeError({ status: code, message, retryAfterMs }: ModelError) {
  const status = STATUS_NAMES[code] ?? (code < 500 ? "INVALID_ARGUMENT" : "INTERNAL");
  if (retryAfterMs === undefined) return { error: { code, message, status } };
  const retry = { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${retryAfterMs / 1000}s` };
  return { error: { code, message, status, details: [retry] } };
}

/** Google's Gemini API. */
export const protocol: WireProtocol = {
  matches: (path) => ROUTE.test(path),
  answerWithoutModel: (path, tokens) => (path.endsWith(":countTokens") ? { totalTokens: tokens } : undefined),
  maxBytes: 100 * MEGABYTE,
  readRequest,
  writeReply,
  readReply,
  namesOf,
  toStream,
  fromStream,
  // Clients read until the connection ends.
  isLastEvent: () => false,
  writeError,
  writeStreamError: (error, _body, { contentType }) => [
    contentType === JSON_LIST ? `${stringifyJson(writeError(error))}]` : dataEvent(writeError(error)),
  ],
  contextLengthError: {
    status: 400,
    message: "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).",
  },
  client: { keyVariable: "GEMINI_API_KEY", urlVariable: "GOOGLE_GEMINI_BASE_URL", basePath: "" },
  upstream: {
    baseUrl: "https://generativelanguage.googleapis.com",
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"].map((variable) => ({ variable, header: "x-goog-api-key" })),
    passedHeaders: ["x-goog-api-client"],
    passedQuery: ["alt"],
    accountFault: /API_KEY_|API key (not valid|expired)|FAILED_PRECONDITION|billing/i,
    prepare({ raw, model: asked }, model) {
      const [, version = "v1beta", , method] = ROUTE.exec(raw.path.split("?")[0] as string) ?? [];
      const name = encodeURIComponent((model ?? asked).replace(/^models\//, ""));
      return { path: `/${version}/models/${name}:${method}`, body: raw.body };
    },
  },
};

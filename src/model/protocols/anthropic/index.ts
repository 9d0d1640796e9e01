import type { ModelError } from "../../traffic/exchange.ts";
import { MEGABYTE, namedEvent, withModel } from "../parts.ts";
import type { WireProtocol } from "../protocol.ts";
import { fromStream, readReply, toStream, toWhole, writeReply } from "./reply.ts";
import { readRequest } from "./request.ts";

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  409: "conflict_error",
  413: "request_too_large",
  429: "rate_limit_error",
  504: "timeout_error",
  529: "overloaded_error",
};

const writeError = ({ status, message }: ModelError) => ({
  type: "error",
  error: { type: ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "api_error"), message },
});

/** Anthropic's Messages API. */
export const protocol: WireProtocol = {
  // OpenAI's threads have a path that ends in the same way.
  matches: (path) => path.endsWith("/messages") && !path.includes("/threads/"),
  answerWithoutModel: (path, tokens) =>
    path.endsWith("/messages/count_tokens") ? { input_tokens: tokens } : undefined,
  // Claude Code opens its connection with this.
  harmless: ["HEAD /api/hello"],
  maxBytes: 32 * MEGABYTE,
  readRequest,
  writeReply,
  readReply,
  namesOf: ({ id }) => [String(id)],
  toWhole,
  toStream,
  fromStream,
  isLastEvent: ({ type }) => type === "message_stop",
  writeError,
  writeStreamError: (error) => [namedEvent("error", writeError(error))],
  contextLengthError: { status: 400, message: "prompt is too long: 210000 tokens > 200000 maximum" },
  client: { keyVariable: "ANTHROPIC_API_KEY", urlVariable: "ANTHROPIC_BASE_URL", basePath: "" },
  upstream: {
    baseUrl: "https://api.anthropic.com",
    keys: [
      { variable: "ANTHROPIC_API_KEY", header: "x-api-key" },
      { variable: "ANTHROPIC_AUTH_TOKEN", header: "authorization", prefix: "Bearer " },
    ],
    customHeadersVariable: "ANTHROPIC_CUSTOM_HEADERS",
    passedHeaders: ["anthropic-version", "anthropic-beta"],
    passedQuery: ["beta"],
    accountFault: /credit balance|(usage|spend) limit|billing|organization has been disabled|for this subscription/i,
    prepare: (request, model) => ({ path: "/v1/messages", body: withModel(request, model) }),
  },
};

// What OpenAI's two APIs have in common.
import type { ModelError, ModelRequest } from "../../traffic/exchange.ts";
import { MEGABYTE, withModel } from "../parts.ts";
import type { Upstream } from "../protocol.ts";

const ERROR_CODES: Record<number, string> = {
  401: "invalid_api_key",
  429: "rate_limit_exceeded",
  503: "server_is_overloaded",
  529: "server_is_overloaded",
};

export const errorOf = ({ status, message, code }: ModelError) => ({
  message,
  type: status === 429 ? "rate_limit_error" : status < 500 ? "invalid_request_error" : "server_error",
  param: null,
  code: code ?? ERROR_CODES[status] ?? null,
});

/** The parts of a protocol that only depend on the path at which the provider serves it. */
export const openAiAt = (path: string) => ({
  matches: (asked: string) => asked.endsWith(path),
  maxBytes: 512 * MEGABYTE,
  writeError: (error: ModelError) => ({ error: errorOf(error) }),
  client: { keyVariable: "OPENAI_API_KEY", urlVariable: "OPENAI_BASE_URL", basePath: "/v1" },
  upstream: {
    baseUrl: "https://api.openai.com/v1",
    keys: [{ variable: "OPENAI_API_KEY", header: "authorization", prefix: "Bearer " }],
    headerVariables: { OPENAI_ORG_ID: "openai-organization", OPENAI_PROJECT_ID: "openai-project" },
    customHeadersVariable: "OPENAI_CUSTOM_HEADERS",
    passedHeaders: ["openai-beta"],
    passedQuery: ["api-version"],
    accountFault: /billing|insufficient_quota|model_not_found|organization must be verified|unsupported_country/i,
    prepare: (request: ModelRequest, model: string | undefined) => ({ path, body: withModel(request, model) }),
  } satisfies Upstream,
});

export const secondsNow = () => Math.floor(Date.now() / 1000);

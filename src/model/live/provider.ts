import type { Variables } from "../../redact/secret-values.ts";
import type { Backend } from "../../suite/settings.ts";
import { invalid } from "../../support/errors.ts";

export interface Provider {
  url: URL;
  key: string;
  /** The headers that carry the key. */
  credentials: Record<string, string>;
}

/** The variables and addresses are those of the providers' own SDKs. */
const PROVIDERS = {
  anthropic: {
    keyVariable: "ANTHROPIC_API_KEY",
    urlVariable: "ANTHROPIC_BASE_URL",
    hosted: "https://api.anthropic.com",
    endpoint: "/v1/messages",
    credentials: (key: string) => ({ "x-api-key": key }),
  },
  openai: {
    keyVariable: "OPENAI_API_KEY",
    urlVariable: "OPENAI_BASE_URL",
    hosted: "https://api.openai.com/v1",
    endpoint: "/chat/completions",
    credentials: (key: string) => ({ authorization: `Bearer ${key}` }),
  },
};

export const KEY_VARIABLES = Object.values(PROVIDERS).map(({ keyVariable }) => keyVariable);

export function findProvider(backend: Backend, variables: Variables): Provider {
  const { keyVariable, urlVariable, hosted, endpoint, credentials } = PROVIDERS[backend];
  const key = variables[keyVariable]?.trim();
  if (!key) throw invalid(`the live tier needs ${keyVariable}`, "Set it in the environment or in .env.");
  if (/[^!-~]/.test(key))
    throw invalid(`${keyVariable} holds a space or a character that no key has`, "Copy it again.");
  const address = (variables[urlVariable]?.trim() || hosted).replace(/\/+$/, "") + endpoint;
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw invalid(`${urlVariable} is not an HTTP URL`, `Write it like ${hosted}, or unset it.`);
  }
  return { url: new URL(address), key, credentials: credentials(key) };
}

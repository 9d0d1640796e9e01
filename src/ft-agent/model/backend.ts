import { AgentError } from "../support/errors.ts";
import type { Backend, Provider } from "./provider.ts";

// An SDK takes longer to load than the rest of the agent, so only the chosen one is loaded, by the first request.
const BACKENDS = {
  anthropic: { baseUrl: "https://api.anthropic.com", model: "claude-sonnet-4-6", load: () => import("./anthropic.ts") },
  openai: { baseUrl: "https://api.openai.com/v1", model: "gpt-5.4", load: () => import("./openai.ts") },
};

const NO_KEY = `An API key is required.
Set ANTHROPIC_API_KEY, or OPENAI_API_KEY. For a local OpenAI-compatible server, set OPENAI_BASE_URL
(such as http://localhost:11434/v1) and give OPENAI_API_KEY any value.`;

export interface BackendFlags {
  model?: string;
  apiBase?: string;
  thinking?: boolean;
}

export function chooseBackend(flags: BackendFlags, env: NodeJS.ProcessEnv): Backend {
  const kind = env.OPENAI_API_KEY && (env.OPENAI_BASE_URL || !env.ANTHROPIC_API_KEY) ? "openai" : "anthropic";
  const prefix = kind.toUpperCase();
  const apiKey = env[`${prefix}_API_KEY`]?.trim();
  if (!apiKey) throw new AgentError(NO_KEY);
  const baseUrl = flags.apiBase || env[`${prefix}_BASE_URL`] || BACKENDS[kind].baseUrl;
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new AgentError(`"${baseUrl}" is not an http(s) URL. Correct ${prefix}_BASE_URL or --api-base.`);
  }
  const model = flags.model || env.FT_AGENT_MODEL || BACKENDS[kind].model;
  return { kind, apiKey, baseUrl, model, thinking: flags.thinking ?? false };
}

/** On chat completions, gpt-5.4 and 5.5 refuse tools together with reasoning, and later models reason unasked. */
function needsResponsesApi({ kind, model, thinking }: Backend): boolean {
  const [, major = 0, minor = 0] = (/^gpt-(\d)(?:\.(\d+))?(?!\d)/.exec(model) ?? []).map((part) => Number(part ?? 0));
  return kind === "openai" && (major > 5 || (major === 5 && minor >= (thinking ? 4 : 6)));
}

export async function loadProvider(backend: Backend): Promise<Provider> {
  // Node's fetch parses HTTP in WebAssembly. Optimising that parser costs a fifth of a short run's CPU time.
  (await import("node:v8")).setFlagsFromString("--liftoff-only");
  const loading = needsResponsesApi(backend) ? import("./openai-responses.ts") : BACKENDS[backend.kind].load();
  return (await loading).createProvider(backend);
}

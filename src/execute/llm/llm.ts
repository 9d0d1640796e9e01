import { homedir } from "node:os";
import { join } from "node:path";
import { type Client, findClaude, QUIET_ENV } from "../../claude/client.ts";
import type { LlmConfig, LlmName } from "../../suite/llm-config.ts";
import { PACKAGE_ROOT, VERSION } from "../../support/package.ts";
import { withinDeadline } from "../deadlines.ts";
import type { Environment } from "../environment.ts";
import { argumentsFor, type Task } from "./arguments.ts";
import { type HeadlessRun, runHeadless } from "./headless.ts";

const NETWORK = /^((HTTPS?|NO|ALL)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

const PROVIDER: Record<LlmName, RegExp> = {
  claude: /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)|MAX_RETRIES))$/,
  "ft-agent": /^(ANTHROPIC|OPENAI|FT_AGENT)_\w+$/,
};

const CLAUDE_KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

/** What Claude Code needs, beside the user's HOME, to find a sign-in. */
const SIGN_IN = /^(USER|LOGNAME|USERPROFILE|CLAUDE_CONFIG_DIR)$/;

export interface LlmOptions {
  name: LlmName;
  config: LlmConfig;
  /** The user's variables, from which the client gets only what it needs to reach a model. */
  host: Environment;
  /** The clean environment that those are added to. */
  base: Record<string, string>;
}

export interface Llm {
  version: string;
  /** Whatever the client started is killed when it ends. */
  run(task: Task): Promise<HeadlessRun>;
}

/** With a key, the client runs in the throwaway HOME. Without one, Claude Code needs the user's own. */
export function llmEnvironment({ name, config, host, base }: LlmOptions): Record<string, string> {
  const signedIn = name === "claude" && !CLAUDE_KEYS.some((key) => host[key]);
  const patterns = [NETWORK, PROVIDER[name], ...(signedIn ? [SIGN_IN] : [])];
  const passed = Object.entries(host).filter(
    ([key, value]) => value && (config.env.includes(key) || patterns.some((pattern) => pattern.test(key))),
  );
  return {
    ...base,
    ...(name === "claude" && QUIET_ENV),
    ...(signedIn && { HOME: host.HOME ?? homedir() }),
    ...(Object.fromEntries(passed) as Record<string, string>),
  };
}

const bundledAgent: Client = {
  command: [process.execPath, join(PACKAGE_ROOT, "bin", "ft-agent.js")],
  version: VERSION,
};

/** Throws when the client is missing or too old. */
export async function openLlm(options: LlmOptions): Promise<Llm> {
  const { name, config } = options;
  const env = llmEnvironment(options);
  const { command, version } = name === "claude" ? await findClaude(env) : bundledAgent;
  return {
    version,
    async run(task) {
      const kills: (() => void)[] = [];
      const argv = [...command, ...argumentsFor(name, task, config)];
      const where = { cwd: task.cwd, env, defer: (kill: () => void) => void kills.push(kill) };
      try {
        return await withinDeadline(config.timeout, (signal) => {
          return runHeadless(argv, { ...where, prompt: task.prompt, signal });
        });
      } finally {
        for (const kill of kills) kill();
      }
    },
  };
}

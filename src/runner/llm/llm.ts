import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { LlmConfig } from "../../core/formats/config.ts";
import type { LlmName } from "../../core/formats/settings.ts";
import type { Variables } from "../../core/redact/secret-values.ts";
import type { Environment } from "../../util/context.ts";
import { PACKAGE_ROOT, VERSION } from "../../util/package.ts";
import { type Client, findClaude, HEADLESS_FLAGS, QUIET_ENV, repeated } from "../claude/client.ts";
import { type HeadlessRun, runHeadless } from "../claude/headless.ts";
import { writeSettingsFile } from "../claude/settings-file.ts";
import { NO_SIGN_IN, readSignInSettings, type SignInSettings, secretsIn } from "../claude/user-settings.ts";
import { pickVariables } from "../process/environment.ts";
import { withinDeadline } from "../process/failure.ts";
import { Processes, type ProcessOwner } from "../process/processes.ts";

/** What an LLM may do beside reading and writing files in its folder. */
export interface Grants {
  /** The first words of the commands that it may run. */
  commands: string[];
  /** Further rules, in the client's own words. */
  rules: string[];
}

export interface Task {
  prompt: string;
  cwd: string;
  model?: string;
  /** With none, the model has no tools and one turn. */
  grants?: Grants;
}

const toolList = (always: string[], rules: string[]) =>
  [...new Set([...always, ...rules.map((rule) => rule.replace(/\(.*/s, ""))])].join(",");

const commandRules = (tool: string, { commands }: Grants) => commands.map((command) => `${tool}(${command}:*)`);

/** These outrank the project's settings, whose hooks, and whose sandbox, would run commands that have no grant. */
const CLAUDE_SETTINGS = { disableAllHooks: true, sandbox: { autoAllowBashIfSandboxed: false } };

function claudeArguments({ grants, cwd }: Task, { maxCost }: LlmConfig): string[] {
  // The user's own settings, servers and skills stay out: they could widen the grants.
  const always = [...HEADLESS_FLAGS, "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"];
  const capped = [...always, `--max-budget-usd=${maxCost}`];
  if (!grants) return [...capped, "--setting-sources", "", "--tools", ""];
  const servers = join(cwd, ".mcp.json");
  return [
    ...capped,
    "--setting-sources=project",
    // Headless, whatever would need approval is denied. acceptEdits would let `rm`, `cp` and the like through.
    "--permission-mode=default",
    `--tools=${toolList(["Read", "Glob", "Grep", "Write", "Edit", "Bash"], grants.rules)}`,
    // `/` is the folder in which the client starts, whereas `./` would follow a `cd`.
    ...repeated("--allowedTools", ["Edit(/**)", ...commandRules("Bash", grants), ...grants.rules]),
    ...repeated("--mcp-config", existsSync(servers) ? [servers] : []),
  ];
}

function agentArguments({ grants }: Task, { maxCost }: LlmConfig): string[] {
  const always = ["-p", "--output-format", "stream-json", "--dont-ask", "--max-cost", String(maxCost)];
  if (!grants) return [...always, "--tools", ""];
  const tools = ["read_file", "list_files", "grep_search", "write_file", "edit_file", "run_shell"];
  const rules = ["write_file(./**)", "edit_file(./**)", ...commandRules("run_shell", grants), ...grants.rules];
  return [...always, "--tools", toolList(tools, grants.rules), "--allowed-tools", rules.join(",")];
}

/** The client's flags. The prompt goes to its stdin. */
function argumentsFor(name: LlmName, task: Task, config: LlmConfig): string[] {
  return [
    ...(name === "claude" ? claudeArguments : agentArguments)(task, config),
    ...["--max-turns", String(task.grants ? config.maxTurns : 1)],
    ...(task.model ? ["--model", task.model] : []),
  ];
}

const NETWORK = /^((HTTPS?|NO|ALL)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

const PROVIDER: Record<LlmName, RegExp> = {
  claude: /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)|MAX_RETRIES))$/,
  "ft-agent": /^(ANTHROPIC|OPENAI|FT_AGENT)_\w+$/,
};

/** What an `env` block in the user's settings may hold, beyond those, to reach a cloud provider or a gateway. */
const CLOUD =
  /^((AWS|AZURE|GOOGLE|GCLOUD|CLOUDSDK|VERTEX_REGION)_\w+|CLOUD_ML_REGION|CLAUDE_CODE_(USE_(MANTLE|ANTHROPIC_\w+)|SKIP_\w+_AUTH|CLIENT_(CERT|KEY|KEY_PASSPHRASE)|CERT_STORE|API_KEY_HELPER_TTL_MS|DISABLE_EXPERIMENTAL_BETAS))$/;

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
  /** In a sandbox: takes the keys out of the client's environment, and gives it another way to its provider. */
  confine?: ((env: Record<string, string>) => Promise<Record<string, string>>) | undefined;
}

export interface Llm {
  version: string;
  /** Whatever the client started is killed when it ends. */
  run(task: Task): Promise<HeadlessRun>;
  /** What the user's settings and their helpers have given the client so far. No other redactor knows of these. */
  secrets(): Variables[];
}

const needsSignIn = ({ name, host }: LlmOptions) => name === "claude" && !CLAUDE_KEYS.some((key) => host[key]);

/** A key in the environment is used alone, so that it is never sent to a gateway that the settings name. */
function signInSettings(options: LlmOptions): SignInSettings {
  const { CLAUDE_CONFIG_DIR, HOME = homedir() } = options.host;
  return needsSignIn(options) ? readSignInSettings(CLAUDE_CONFIG_DIR || join(HOME, ".claude")) : NO_SIGN_IN;
}

/** With a key, the client runs in the throwaway HOME. Without one, Claude Code needs the user's own. */
export function llmEnvironment(options: LlmOptions, signIn = signInSettings(options)): Record<string, string> {
  const { name, config, host, base } = options;
  const signedIn = needsSignIn(options);
  const patterns = [NETWORK, PROVIDER[name], ...(signedIn ? [SIGN_IN] : [])];
  const isNeeded = (key: string) => config.env.includes(key) || patterns.some((pattern) => pattern.test(key));
  return {
    ...base,
    ...(name === "claude" && QUIET_ENV),
    ...(signedIn && { HOME: host.HOME ?? homedir() }),
    ...pickVariables(host, (key) => Boolean(host[key]) && isNeeded(key)),
    // As in the client, the settings outrank the shell.
    ...pickVariables(signIn.env, (key) => (isNeeded(key) || CLOUD.test(key)) && !SIGN_IN.test(key)),
  };
}

const bundledAgent: Client = {
  command: [process.execPath, join(PACKAGE_ROOT, "bin", "ft-agent.js")],
  version: VERSION,
};

/** Throws when the client is missing or too old. */
export async function openLlm(owner: ProcessOwner, options: LlmOptions): Promise<Llm> {
  const { name, config, confine } = options;
  const signIn = confine ? NO_SIGN_IN : signInSettings(options);
  const secrets = secretsIn(signIn);
  const env = await (confine ?? ((own) => own))(llmEnvironment(options, signIn));
  const { command, version } = name === "claude" ? await findClaude(owner, env) : bundledAgent;
  return {
    version,
    secrets: () => secrets,
    async run(task) {
      // A sandbox would not show the file, and there the settings hold no secret.
      const settings =
        name === "claude" && !confine ? writeSettingsFile(owner.context, CLAUDE_SETTINGS, signIn) : undefined;
      const given = name === "claude" ? [settings?.path ?? JSON.stringify(CLAUDE_SETTINGS)] : [];
      const flags = [...argumentsFor(name, task, config), ...repeated("--settings", given)];
      const processes = new Processes(owner, { cwd: task.cwd, env });
      try {
        const running = await processes.start({ argv: [...command, ...flags] });
        const run = (signal: AbortSignal) => runHeadless(running, task.prompt, signal);
        return await withinDeadline(config.timeout, run, owner.context.interrupted);
      } finally {
        processes.close();
        secrets.push(...(settings?.printed() ?? []));
        settings?.remove();
      }
    },
  };
}

import type { Config } from "../core/session.ts";
import { isListed } from "../core/toolbox.ts";
import { chooseBackend } from "../model/backend.ts";
import { parseRule } from "../permissions/rules.ts";
import type { Paths } from "../project/paths.ts";
import { loadSettings } from "../project/settings.ts";
import { AgentError } from "../support/errors.ts";
import { splitList } from "../support/text.ts";
import { BUILT_IN_TOOLS } from "../tools/index.ts";
import type { Flags } from "./flags.ts";

function numberFrom(env: NodeJS.ProcessEnv, name: string, fallback: number): number {
  const value = Number(env[name] || fallback);
  if (value >= 0) return value;
  throw new AgentError(`${name} is "${env[name]}". Set it to a number that is not negative.`);
}

/** A misspelt name would silently take a tool away, or fail to allow it. */
function toolNames(list: string, flag: string): string[] {
  const names = splitList(list);
  const isKnown = (name: string) =>
    /^(?:mcp__|schedule_wakeup$)/.test(name) || BUILT_IN_TOOLS.some((tool) => isListed(tool, [name]));
  const unknown = names.find((name) => !isKnown(name));
  if (unknown === undefined) return names;
  const known = BUILT_IN_TOOLS.map((tool) => tool.name).join(", ");
  throw new AgentError(`${flag} names "${unknown}", which is not a tool. Choose from ${known} and mcp__<server>.`);
}

export async function loadConfig(flags: Flags, env: NodeJS.ProcessEnv, paths: Paths): Promise<Config> {
  const backend = chooseBackend(flags, env);
  const settings = await loadSettings(paths);
  settings.allow.push(...toolNames(flags.allowedTools ?? "", "--allowed-tools").map(parseRule));
  return {
    paths,
    settings,
    backend,
    mode: flags.mode,
    tools: flags.tools === undefined ? undefined : toolNames(flags.tools, "--tools"),
    limits: { maxTurns: flags.maxTurns, maxCost: flags.maxCost },
    prices: { input: numberFrom(env, "FT_AGENT_INPUT_PRICE", 3), output: numberFrom(env, "FT_AGENT_OUTPUT_PRICE", 15) },
    contextTokens: numberFrom(env, "FT_AGENT_CONTEXT_TOKENS", 200_000),
    maxRetries: numberFrom(env, "FT_AGENT_MAX_RETRIES", 3),
  };
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { HEADLESS_FLAGS } from "../../claude/client.ts";
import type { LlmConfig, LlmName } from "../../suite/llm-config.ts";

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

/** One flag a value, joined by `=`, so that a list flag cannot swallow what follows it. */
export const repeated = (flag: string, values: string[]) => values.map((value) => `${flag}=${value}`);

function claudeArguments({ grants, cwd }: Task, { maxCost }: LlmConfig): string[] {
  // The user's own settings, servers and skills stay out: they could widen the grants.
  const always = [...HEADLESS_FLAGS, "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"];
  const capped = [...always, `--max-budget-usd=${maxCost}`];
  if (!grants) return [...capped, "--setting-sources", "", "--tools", ""];
  const servers = join(cwd, ".mcp.json");
  return [
    ...capped,
    "--setting-sources=project",
    // Edits pass inside the working folder only. Headless, whatever would need approval is denied.
    "--permission-mode=acceptEdits",
    `--tools=${toolList(["Read", "Glob", "Grep", "Write", "Edit", "Bash"], grants.rules)}`,
    ...repeated("--allowedTools", [...commandRules("Bash", grants), ...grants.rules]),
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
export function argumentsFor(name: LlmName, task: Task, config: LlmConfig): string[] {
  return [
    ...(name === "claude" ? claudeArguments : agentArguments)(task, config),
    ...["--max-turns", String(task.grants ? config.maxTurns : 1)],
    ...(task.model ? ["--model", task.model] : []),
  ];
}

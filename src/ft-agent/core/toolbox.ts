import type { Action } from "../permissions/action.ts";
import { namesTool, parseRule, Rules } from "../permissions/rules.ts";
import type { Paths } from "../project/paths.ts";
import type { Tool } from "../tools/tool.ts";

/** Whether a list of names such as `read_file` and `mcp__db` has the tool. No list has every tool. */
export const isListed = (tool: Tool, names: string[] | undefined): boolean =>
  names?.some((name) => namesTool(parseRule(name), tool.name)) ?? true;

/** The tools that an agent has. Requests and calls both go by it, so a tool that is left out cannot run. */
export class Toolbox {
  readonly #tools = new Map<string, Tool>();
  readonly #revealed = new Set<string>();

  constructor(
    tools: Tool[],
    private readonly limit?: string[],
    /** The parent's tools, whose limits a sub-agent keeps. */
    private readonly outer?: Toolbox,
  ) {
    this.add(tools);
  }

  get all(): Tool[] {
    return [...this.#tools.values()];
  }

  /** The tools whose schemas go with a request. */
  get offered(): Tool[] {
    return this.all.filter((tool) => !this.deferred.includes(tool));
  }

  get deferred(): Tool[] {
    return this.all.filter((tool) => tool.deferred && !this.#revealed.has(tool.name));
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name);
  }

  /** A listed `run_shell(git diff *)` gives the tool, but for such commands only. */
  covers(action: Action, paths: Paths): boolean {
    const allowed = !this.limit || new Rules({ allow: this.limit.map(parseRule), deny: [] }, paths).allows(action);
    return allowed && (this.outer?.covers(action, paths) ?? true);
  }

  add(tools: Tool[]): void {
    for (const tool of tools) if (isListed(tool, this.limit)) this.#tools.set(tool.name, tool);
  }

  remove(name: string): void {
    this.#tools.delete(name);
  }

  reveal(name: string): void {
    this.#revealed.add(name);
  }
}

import * as z from "zod";
import type { Message } from "../model/messages.ts";
import type { ToolSpec } from "../model/provider.ts";
import { type Action, namesTool, parseRule, Rules } from "../permissions/rules.ts";
import { ToolError } from "../support/errors.ts";
import type { Paths } from "../support/files.ts";
import { describeIssues } from "../support/text.ts";
import type { Emit, Session } from "./session.ts";

/** What is in the model's context window. `/clear` and compaction replace the whole object. */
export class Context {
  /** The size of the last request and its reply. */
  tokens = 0;
  /** Text that waits to join the next request. */
  readonly notes: string[] = [];
  /** The memory files that it holds. */
  readonly recalled = new Set<string>();

  constructor(readonly history: Message[] = []) {}
}

/** One conversation with a model: the main one, or a sub-agent's. */
export interface Agent {
  readonly session: Session;
  readonly tools: Toolbox;
  readonly emit: Emit;
  /** A digest of each file as this agent last saw it, by real path. */
  readonly seenFiles: Map<string, string>;
  context: Context;
  systemPrompt(): Promise<string>;
}

export interface CallContext {
  agent: Agent;
  signal: AbortSignal;
  callId: string;
}

interface Traits {
  name: string;
  effect: Action["effect"];
  /** Its schema stays out of requests until `tool_search` finds it. */
  deferred?: boolean;
  /** Sub-agents do not get it. */
  mainOnly?: boolean;
}

export interface Tool extends Traits {
  spec(session: Session): Promise<ToolSpec>;
  /** Throws a ToolError if the arguments are not valid. So does `run` if the call fails. */
  prepare(input: unknown): { subject: string; label?: string; run(context: CallContext): Promise<string> };
}

interface Definition<Input> extends Traits {
  description: string;
  input: z.ZodType<Input>;
  /** The main argument, which permission rules are matched against. */
  subject?(input: Input): string;
  /** How the call is shown to the person, where the subject says too little. */
  label?(input: Input): string;
  run(input: Input, context: CallContext): Promise<string>;
}

export function parseInput<Input>(tool: string, schema: z.ZodType<Input>, input: unknown): Input {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problem = typeof input === "string" ? "they are not a valid JSON object" : describeIssues(parsed.error);
  throw new ToolError(`Error: invalid arguments for ${tool}: ${problem}`);
}

export function defineTool<Input>(definition: Definition<Input>): Tool {
  const { description, input: schema, subject, label, run, ...traits } = definition;
  let spec: ToolSpec | undefined;
  return {
    ...traits,
    async spec() {
      if (spec) return spec;
      const { $schema, ...input_schema } = z.toJSONSchema(schema, { io: "input" });
      spec = { name: traits.name, description, input_schema };
      return spec;
    },
    prepare(raw) {
      const input = parseInput(traits.name, schema, raw);
      return { subject: subject?.(input) ?? "", label: label?.(input), run: (context) => run(input, context) };
    },
  };
}

/** Whether a list of names such as `read_file` and `mcp__db` has the tool. Without a list, every tool counts. */
export const isListed = (tool: Tool, names: string[] | undefined): boolean =>
  names?.some((name) => namesTool(parseRule(name), tool.name)) ?? true;

/** The tools that an agent has. A tool that is not here is neither offered to the model nor run. */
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
    return this.all.filter((tool) => !tool.deferred || this.#revealed.has(tool.name));
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name);
  }

  /** Whether the limit permits these arguments: `run_shell(git diff *)` gives the tool for such commands only. */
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

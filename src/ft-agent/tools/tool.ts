import * as z from "zod";
import type { Agent } from "../core/agent.ts";
import type { Session } from "../core/session.ts";
import type { ToolSpec } from "../model/types.ts";
import type { Action } from "../permissions/action.ts";
import { ToolError } from "../support/errors.ts";
import { describeIssues } from "../support/text.ts";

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

export function defineTool<Input>({
  description,
  input: schema,
  subject,
  label,
  run,
  ...traits
}: Definition<Input>): Tool {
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

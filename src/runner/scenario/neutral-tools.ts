import { resolve } from "node:path";
import { NEUTRAL_INPUTS } from "../../core/formats/script.ts";
import type { NeutralTool, Target, ToolMapping } from "../../core/formats/target.ts";
import { durationSchema } from "../../core/formats/values.ts";
import type { Conclude, NeutralCall, Translate } from "../../model/responders/scripted.ts";
import { findTool, type ModelRequest, type Tool } from "../../model/traffic/exchange.ts";
import { messageOf } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import type { Scenario } from "./scenario.ts";
import { targetOf } from "./target.ts";
import { fillTemplates } from "./template.ts";

type AgentPlace = NonNullable<Scenario["agentPlace"]>;

/** A neutral call as the agent's own. */
function toOwnCall(mapping: ToolMapping, use: NeutralTool, given: Record<string, unknown>, place: AgentPlace) {
  const timeout = durationSchema.optional().parse(given.timeout);
  const values = {
    ...Object.fromEntries(NEUTRAL_INPUTS[use].map((key) => [key.replace("?", ""), null])),
    ...(use === "mcp" && { input: {} }),
    ...given,
    ...(typeof given.path === "string" && { path: resolve(place.cwd, given.path) }),
    timeout: timeout ?? null,
    seconds: timeout === undefined ? null : Math.ceil(timeout / 1000),
    mode: place.mode ?? null,
  };
  try {
    return fillTemplates({ tool: mapping.tool, input: mapping.input }, values);
  } catch (error) {
    throw new Error(
      `the target's tools.${use} cannot be filled in: ${messageOf(error)}. It gets ${Object.keys(values).join(", ")}`,
    );
  }
}

/** How a call's arguments differ from what the tool takes, as far as its schema's top level shows. */
function describeMisfit(input: unknown, { schema, type }: Tool): string | undefined {
  if (type === "custom") return typeof input === "string" ? undefined : "takes free text";
  if (!isRecord(input)) return "takes a mapping of arguments";
  const { properties, required } = isRecord(schema) ? schema : {};
  const missing = (Array.isArray(required) ? required : []).find((key) => !(key in input));
  if (missing) return `needs the argument ${missing}`;
  const unknown = isRecord(properties) && Object.keys(input).find((key) => !(key in properties));
  return unknown ? `has no argument ${unknown}` : undefined;
}

/**
 * A script's neutral call, for this scenario's agent. An agent does nothing for a call that does not fit, and "nothing
 * happened" would then prove nothing. So such a call stops an OK.
 */
export function translate(
  scenario: Scenario,
  { use, input, unoffered }: NeutralCall,
  request: ModelRequest,
  earlier: ModelRequest[],
): Awaited<ReturnType<Translate>> {
  const mapping = targetOf(scenario.job)?.tools?.[use];
  if (!mapping) {
    const problem = `script.yaml uses the tool ${use}, which the target does not map`;
    scenario.block(`${problem}. Add it to the target's \`tools\`, or start the steps with \`needs: ${use}\`.`);
    throw new Error(problem);
  }
  const call = toOwnCall(
    scenario.expand(mapping),
    use,
    input ?? {},
    scenario.agentPlace ?? { cwd: scenario.workspace },
  );
  const offering = unoffered ? [request, ...earlier] : [request];
  const tool = offering.map(({ tools }) => findTool(tools, call.tool)).find(Boolean);
  const mapped = `the target maps ${use} to ${call.tool}`;
  const isUnknown = !tool && !mapping.unlisted;
  const mend = "Mend the target's `tools`, or first run the agent in a mode that offers it.";
  if (isUnknown && unoffered) scenario.block(`${mapped}, which no request so far has offered. ${mend}`);
  else if (isUnknown) scenario.report(`${mapped}, which the request does not offer`);
  const misfit = tool && input && use !== "mcp" && describeMisfit(call.input, tool);
  if (misfit) scenario.block(`${mapped}, which ${misfit}. Mend the target's \`tools\`; \`ft doctor\` checks them.`);
  return [call, ...(mapping.followedBy ?? [])];
}

export const concluderOf =
  (finish: NonNullable<Target["finish"]>): Conclude =>
  (text, { tools }) =>
    findTool(tools, finish.tool) && fillTemplates(finish, { text });

/** What is wrong with each entry of a target's map, going by the tools that the agent offered. */
export function findMisfits(target: Target, offered: Tool[], place: AgentPlace): string[] {
  return Object.entries(target.tools ?? {}).flatMap(([name, mapping]) => {
    const use = name as NeutralTool;
    // An MCP tool is offered only with a server.
    if (use === "mcp" || mapping.unlisted) return [];
    const sample = NEUTRAL_INPUTS[use].map((key) => (key === "timeout?" ? ["timeout", "1s"] : [key, "x"]));
    const call = toOwnCall(mapping, use, Object.fromEntries(sample), place);
    const tool = findTool(offered, call.tool);
    const misfit = tool ? describeMisfit(call.input, tool) : "is not offered";
    return misfit ? [`${use}: ${call.tool} ${misfit}`] : [];
  });
}

import * as z from "zod";
import { readHandwritten } from "../../core/formats/handwritten.ts";
import { stepIdSchema } from "../../core/formats/mcp-server.ts";
import { TIERS, type Tier } from "../../core/formats/settings.ts";
import { COMMON_STEP_KEYS, freeId, isKindKey } from "../../core/formats/step-ids.ts";
import { suggestion, validate, validateShape } from "../../core/formats/validate.ts";
import { durationSchema } from "../../core/formats/values.ts";
import { lineOfPath, type YamlSource } from "../../core/formats/yaml.ts";
import { FileError } from "../../util/errors.ts";
import type { Step, StepKind } from "../scenario/step-kind.ts";
import { keysOf, variablesIn } from "../scenario/variables.ts";
import { planMcp, type Servers } from "./plan-mcp.ts";
import { STEP_KINDS } from "./step-kinds.ts";

export const commonKeysSchema = z.object({
  id: stepIdSchema
    .optional()
    .describe("Names the evidence: $.steps.<id>. The default is the step's kind, then kind_2 and so on."),
  timeout: durationSchema.optional().describe("Deadline of this step."),
  always: z.boolean().default(false).describe("Runs even after an earlier step has failed."),
  outcome: z
    .enum(["crash", "timeout", "error"])
    .optional()
    .describe("An ending, or a reported error, that does not fail the run."),
  tiers: z.array(z.enum(TIERS)).min(1).optional().describe("The tiers in which the step runs."),
} satisfies Record<(typeof COMMON_STEP_KEYS)[number], z.ZodType>);

const listSchema = z
  .array(z.record(z.string(), z.unknown(), "a step is a mapping, such as `run: [node, --version]`"), "write a list")
  .min(1, "there are no steps");

type Refuse = Step["refuse"];

function chooseKind(entry: Record<string, unknown>, refuse: Refuse): string {
  const kinds = Object.keys(STEP_KINDS);
  const keys = Object.keys(entry).filter(isKindKey);
  const choices = `A step has one of ${kinds.join(", ")}, and may have ${COMMON_STEP_KEYS.join(", ")}.`;
  const unknown = keys.find((key) => !kinds.includes(key));
  if (unknown !== undefined) {
    const guess = suggestion(unknown, [...kinds, ...COMMON_STEP_KEYS]);
    throw refuse(unknown, `unknown key "${unknown}" in a step`, guess + choices);
  }
  const [name, second] = keys;
  if (name === undefined) throw refuse(undefined, "the step does nothing", choices);
  if (second) throw refuse(second, `one step has both "${name}" and "${second}"`, "Start the second with its own `-`.");
  return name;
}

/** The steps as they are written. */
export function parseSteps(source: YamlSource): Step[] {
  const entries = validateShape(listSchema, readHandwritten(source) ?? [], source);
  const taken = new Set(entries.map((entry) => entry.id));
  const earlier = new Set<string>();
  return entries.map((entry, index) => {
    const refuse: Refuse = (key, problem, nextStep) =>
      new FileError(source.file, lineOfPath(source, key ? [index, key] : [index]), problem, nextStep);
    const name = chooseKind(entry, refuse);
    const kind = STEP_KINDS[name] as StepKind;
    const common = validate(commonKeysSchema, { ...entry, [name]: undefined }, source, [index]);
    const options = validate(kind.schema, entry[name], source, [index, name]);
    const id = common.id ?? freeId(name, taken);
    if (earlier.has(id)) throw refuse("id", `two steps have the id "${id}"`, "Give each step its own id.");
    earlier.add(id);
    return { ...common, id, name, kind, options, refuse };
  });
}

/** The steps as they run: those of the tier, with the steps of the named servers that they use. */
export function planSteps(source: YamlSource, servers: Servers, tier?: Tier): Step[] {
  const written = parseSteps(source);
  const all = planMcp(written, servers);
  const earlier = new Set<string>();
  for (const { id, name, options, refuse } of all) {
    for (const variable of variablesIn(options)) {
      const [scope, step = ""] = keysOf(variable);
      if (scope !== "steps" || earlier.has(step)) continue;
      throw refuse(name, `\${${variable}} names no earlier step`, `Give an earlier step the id "${step}".`);
    }
    earlier.add(id);
  }
  const ofTier = written.filter(({ tiers }) => !tier || (tiers?.includes(tier) ?? true));
  return ofTier.length === written.length ? all : planMcp(ofTier, servers);
}

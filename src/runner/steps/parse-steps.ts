import * as z from "zod";
import { readHandwritten } from "../../core/formats/handwritten.ts";
import { TIERS } from "../../core/formats/settings.ts";
import { COMMON_STEP_KEYS, freeId, isKindKey } from "../../core/formats/step-ids.ts";
import { suggestion, validate, validateShape } from "../../core/formats/validate.ts";
import { durationSchema } from "../../core/formats/values.ts";
import { lineOfPath, type YamlSource } from "../../core/formats/yaml.ts";
import { FileError } from "../../util/errors.ts";
import type { StepKind } from "../scenario/step-kind.ts";
import { keysOf, variablesIn } from "../scenario/variables.ts";
import { STEP_KINDS } from "./step-kinds.ts";

export const commonKeysSchema = z.object({
  id: z
    .string()
    .regex(/^[A-Za-z][\w-]*$/, "use letters, digits, _ and -, starting with a letter")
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

export interface Step extends z.infer<typeof commonKeysSchema> {
  id: string;
  /** The key that chose the kind: `run`, `mcp`. */
  name: string;
  kind: StepKind;
  /** Validated, with variables not yet expanded. */
  options: unknown;
}

const listSchema = z
  .array(z.record(z.string(), z.unknown(), "a step is a mapping, such as `run: [node, --version]`"), "write a list")
  .min(1, "there are no steps");

type Refuse = (key: string | undefined, problem: string, nextStep: string) => FileError;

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
    for (const variable of variablesIn(entry[name])) {
      const [scope, step = ""] = keysOf(variable);
      if (scope !== "steps" || earlier.has(step)) continue;
      throw refuse(name, `\${${variable}} names no earlier step`, `Give an earlier step the id "${step}".`);
    }
    earlier.add(id);
    return { ...common, id, name, kind, options };
  });
}

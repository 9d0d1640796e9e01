import { basename, join } from "node:path";
import { paragraphs } from "../support/text.ts";
import { type Definition, loadDefinitions } from "./definitions.ts";
import type { Paths } from "./paths.ts";

export interface Skill extends Definition {
  userInvocable: boolean;
  modelInvocable: boolean;
  /** Runs in a sub-agent instead of in the conversation. */
  forks: boolean;
}

export async function loadSkills(paths: Paths): Promise<Skill[]> {
  const fileOf = (entry: string) => join(entry, "SKILL.md");
  const definitions = await loadDefinitions(paths, { kind: "skills", suffix: "", fileOf, nameOf: basename });
  return definitions.map((definition) => ({
    ...definition,
    userInvocable: definition.fields["user-invocable"]?.toLowerCase() !== "false",
    modelInvocable: definition.fields["disable-model-invocation"]?.toLowerCase() !== "true",
    forks: definition.fields.context === "fork",
  }));
}

export function skillPrompt({ body, entry }: Skill, args: string, { cwd }: Paths): string {
  const values: Record<string, string> = { ARGUMENTS: args, CLAUDE_SKILL_DIR: entry, CLAUDE_PROJECT_DIR: cwd };
  const filled = body.replace(/\$(?:\{([A-Z_]+)\}|([A-Z_]+))/g, (all, braced, bare) => values[braced ?? bare] ?? all);
  const argumentsUnused = args !== "" && !/\$\{?ARGUMENTS/.test(body);
  return paragraphs(filled, argumentsUnused && `Arguments: ${args}`);
}

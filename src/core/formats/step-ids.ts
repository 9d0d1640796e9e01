import { isRecord } from "../../util/json.ts";
import type { Spec } from "./spec.ts";
import { readYaml } from "./yaml.ts";

/** The keys that any step may have. Its one other key is its kind. */
export const COMMON_STEP_KEYS = ["id", "timeout", "always", "outcome", "tiers"] as const;

export const isKindKey = (key: string) => !COMMON_STEP_KEYS.some((common) => common === key);

/** The id of a step that has none: its kind, then `kind_2` and so on. */
export function freeId(name: string, taken: Set<unknown>): string {
  let id = name;
  for (let count = 2; taken.has(id); count++) id = `${name}_${count}`;
  taken.add(id);
  return id;
}

/** The ids of the steps that say `outcome: error`. A verdict asks this without loading the runner. */
export function stepsAllowingErrors({ steps }: Spec): Set<unknown> {
  const list = steps?.text.includes("outcome") ? readYaml(steps) : [];
  const entries = Array.isArray(list) ? list.filter(isRecord) : [];
  const taken = new Set(entries.map(({ id }) => id));
  const ids = entries.map((entry) => String(entry.id ?? freeId(Object.keys(entry).find(isKindKey) ?? "", taken)));
  return new Set(ids.filter((_, index) => entries[index]?.outcome === "error"));
}

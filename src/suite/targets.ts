import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../core/formats/config.ts";
import { type Backend, DEFAULT_BACKEND, type RunSettings } from "../core/formats/settings.ts";
import { BUILT_IN_TARGETS, completeTarget, parseTarget, type Target } from "../core/formats/target.ts";
import { suggestion } from "../core/formats/validate.ts";
import { invalid } from "../util/errors.ts";
import { PACKAGE_ROOT } from "../util/package.ts";

const isBuiltIn = (name: string) => BUILT_IN_TARGETS.some((one) => one === name);

const readBuiltIn = (name: string) =>
  parseTarget(readFileSync(join(PACKAGE_ROOT, "targets", `${name}.yaml`)), `ft's targets/${name}.yaml`);

const completed = new WeakMap<Config, Map<string, Target>>();

/** The target of that name in ft.yaml, or else the built-in one. */
export function findTarget(config: Config, name: string | undefined): Target | undefined {
  if (name === undefined) return undefined;
  const own = Object.hasOwn(config.targets, name) ? config.targets[name] : undefined;
  if (!own && !isBuiltIn(name)) return undefined;
  const known = completed.get(config) ?? new Map<string, Target>();
  const base = own ? own.extends : name;
  const target = known.get(name) ?? completeTarget(own ?? {}, base === undefined ? undefined : readBuiltIn(base));
  completed.set(config, known.set(name, target));
  return target;
}

/** The named target's name, or the default one's. */
export function chooseTarget(config: Config, name: string | undefined): string | undefined {
  const names = Object.keys(config.targets);
  if (name === undefined || names.includes(name) || isBuiltIn(name)) return name ?? names[0];
  const choices = [...new Set([...names, ...BUILT_IN_TARGETS])];
  throw invalid(
    `ft.yaml has no target "${name}"`,
    `${suggestion(name, choices)}Choose one of: ${choices.join(", ")}. Or define it under \`targets:\`.`,
  );
}

/** Fills in what was left open from the target. */
export function chooseSettings(config: Config, asked: Partial<RunSettings>): RunSettings {
  const name = chooseTarget(config, asked.target);
  const target = findTarget(config, name);
  const driver = asked.driver ?? target?.driver ?? (["screen", "headless"] as const).find((one) => target?.[one]);
  return {
    target: name,
    backend: asked.backend ?? (target?.backend?.[0] as Backend | undefined) ?? DEFAULT_BACKEND,
    ...(driver && { driver }),
    tier: asked.tier ?? "scripted",
  };
}

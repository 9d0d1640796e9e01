import { relative } from "node:path";
import type { Paths } from "../project/paths.ts";
import { isInside, realPath } from "../support/files.ts";
import { type Action, type Mode, onlyLooks } from "./action.ts";
import type { Rules } from "./rules.ts";

export type Decision = { kind: "allow" | "ask" | "classify" } | { kind: "deny"; why: string };

interface Situation {
  mode: Exclude<Mode, "plan">;
  /** Set in plan mode. */
  planFile: string | undefined;
  rules: Rules;
  paths: Paths;
}

/** Whoever writes these can grant permissions or have a program run. */
const CONTROL_FILE = /(?:^|[\\/])(?:\.git|\.claude|\.mcp\.json)(?:[\\/]|$)/i;

const ALLOW: Decision = { kind: "allow" };
const deny = (why: string): Decision => ({ kind: "deny", why });

const targetOf = (action: Action, paths: Paths): string => realPath(paths.resolve(action.subject));

function decideChangeWhilePlanning(action: Action, planFile: string, paths: Paths): Decision {
  if (action.effect === "shell") return deny("Shell commands blocked in plan mode");
  if (action.effect === "write" && targetOf(action, paths) === realPath(planFile)) return ALLOW;
  return deny(`Blocked in plan mode: ${action.tool}`);
}

function isOrdinaryRead(action: Action, paths: Paths): boolean {
  const folders = [paths.cwd, paths.memory, paths.data("plans"), paths.data("tool-results"), paths.userSkills];
  return action.effect === "read" && folders.some((folder) => isInside(realPath(folder), targetOf(action, paths)));
}

function needsNoConsent(action: Action, { mode, rules, paths }: Situation): boolean {
  if (action.effect === "shell") return rules.isHarmless(action.subject);
  if (action.effect !== "write") return action.effect === "fetch";
  const target = targetOf(action, paths);
  if (isInside(realPath(paths.memory), target)) return true;
  const project = realPath(paths.cwd);
  return mode === "acceptEdits" && isInside(project, target) && !CONTROL_FILE.test(relative(project, target));
}

export function decide(action: Action, situation: Situation): Decision {
  const { mode, planFile, rules, paths } = situation;
  if (rules.denies(action)) return deny(`Denied by permission rule for ${action.tool}`);
  if (action.effect === "internal") return ALLOW;
  if (planFile && !onlyLooks(action.effect)) return decideChangeWhilePlanning(action, planFile, paths);
  if (mode === "bypassPermissions") return ALLOW;
  if (!rules.asks(action)) {
    if (isOrdinaryRead(action, paths) || rules.allows(action)) return ALLOW;
    if (mode === "auto") return { kind: "classify" };
    if (needsNoConsent(action, situation)) return ALLOW;
  }
  return mode === "dontAsk" ? deny(`Auto-denied (dontAsk mode): ${action.tool} ${action.subject}`) : { kind: "ask" };
}

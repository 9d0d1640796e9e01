import { isRecord } from "../../util/json.ts";
import type { DriverName, RunSettings } from "../formats/settings.ts";
import type { Spec } from "../formats/spec.ts";
import { MODES, modeOf, NEUTRAL_TOOLS, type Target } from "../formats/target.ts";
import { readYaml } from "../formats/yaml.ts";

/** Gives the reason why it is absent, or nothing. */
type Test = (target: Target, driver: DriverName) => string | undefined;

const described =
  (what: string, has: (target: Target, driver: DriverName) => unknown): Test =>
  (target, driver) =>
    has(target, driver) ? undefined : `the target describes no ${what}`;

const onScreen =
  (test: Test): Test =>
  (target, driver) =>
    driver === "screen" ? test(target, driver) : `the ${driver} driver has none`;

/** The capabilities that follow from a target's other keys. */
const DERIVED: Record<string, Test> = {
  ...Object.fromEntries(NEUTRAL_TOOLS.map((name) => [name, described("such tool", ({ tools }) => tools?.[name])])),
  ...Object.fromEntries(
    MODES.map((name) => [name, described("such mode", (target, driver) => modeOf(target, driver, name))]),
  ),
  mcp: described("MCP servers", ({ tools, mcp }) => tools?.mcp && mcp),
  instructions: described("instructions file", ({ instructions }) => instructions),
  allow: described("allow rules", ({ allow }) => allow),
  deny: described("deny rules", ({ deny }) => deny),
  compaction: described("kind of request named compaction", ({ kinds }) => kinds.compaction),
  resume: described("arguments to resume", (target, driver) => driver !== "line" && target[driver]?.resume),
  dialogs: onScreen(described("dialogs", ({ screen }) => screen?.asking && screen.keys?.approve && screen.keys.deny)),
  interrupt: onScreen(described("key to interrupt", ({ screen }) => screen?.keys?.interrupt)),
  screen: (_, driver) => (driver === "screen" ? undefined : `the driver is ${driver}`),
  headless: (_, driver) => (driver === "headless" ? undefined : `the driver is ${driver}`),
};

/** Those that only `capabilities` can tell. */
const DECLARED = ["retries", "shell-timeout"];

export const CAPABILITIES = [...Object.keys(DERIVED), ...DECLARED];

function declaredIn(target: Target, driver: DriverName): Record<string, true | string> {
  return { ...target.capabilities, ...(driver !== "line" && target[driver]?.capabilities) };
}

function whyAbsent(need: string, target: Target, driver: DriverName): string | undefined {
  const declared = declaredIn(target, driver)[need];
  if (typeof declared === "string") return declared;
  if (Object.hasOwn(DERIVED, need)) return DERIVED[need]?.(target, driver);
  return !declared && DECLARED.includes(need) ? "the target does not declare it" : undefined;
}

/** A need that neither ft nor the target has a word for. It may be a slip, so it must not set a scenario aside. */
export const findUnknownNeed = (needs: string[], target: Target, driver: DriverName = "line") =>
  needs.find((need) => !CAPABILITIES.includes(need) && !Object.hasOwn(declaredIn(target, driver), need));

/** The one rule for setting a scenario aside. The executor asks it before the run, and the leader asks it again. */
export function whyNotApplicable(
  { steps }: Spec,
  target: Target | undefined,
  { backend, driver = "line" }: Partial<RunSettings>,
): string | undefined {
  const list = steps && target ? readYaml(steps) : [];
  const entries = Array.isArray(list) ? list.filter(isRecord) : [];
  const needs = entries.flatMap((entry) => ("needs" in entry ? [entry.needs].flat().map(String) : []));
  if (!target || findUnknownNeed(needs, target, driver)) return undefined;
  if (entries.some((entry) => "agent" in entry)) {
    if (driver !== "line" && !target[driver]) return `the target has no settings for the ${driver} driver`;
    if (backend && target.backend?.includes(backend) === false) return `the target does not speak ${backend}`;
  }
  const absent = needs.flatMap((need) => {
    const reason = whyAbsent(need, target, driver);
    return reason ? [`${need} (${reason.replace(/\.$/, "")})`] : [];
  });
  return absent.length ? `it needs ${absent.join(", and ")}` : undefined;
}

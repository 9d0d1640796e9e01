export const TIERS = ["stub", "scripted", "replay", "live"] as const;
/** The wire protocols. Each is the folder of that name in src/model/protocols/. */
export const BACKENDS = ["anthropic", "openai", "openai-responses", "gemini"] as const;
export const DEFAULT_BACKEND: Backend = "anthropic";

/** The ways to talk to an agent. */
export const DRIVERS = ["line", "screen", "headless"] as const;

export type DriverName = (typeof DRIVERS)[number];
export type Tier = (typeof TIERS)[number];
export type Backend = (typeof BACKENDS)[number];

/** What a scenario is run against. A handoff records it and the evidence repeats it. */
export interface RunSettings {
  /** Absent when the suite defines no target. */
  target?: string;
  backend: Backend;
  /** Absent for the line driver, unless it was asked for by name. */
  driver?: DriverName;
  tier: Tier;
}

/** The backend is unknown for evidence made by hand. */
export interface Setting {
  tier: Tier;
  backend?: Backend | undefined;
}

/** Limits a criterion or a check to some tiers or backends. */
export interface Scope {
  tiers?: Tier[] | undefined;
  backends?: Backend[] | undefined;
}

export const EVERY_SETTING: Setting[] = TIERS.flatMap((tier) => BACKENDS.map((backend) => ({ tier, backend })));

export const appliesIn = ({ tier, backend }: Setting, { tiers, backends }: Scope) =>
  (tiers?.includes(tier) ?? true) && (!backend || (backends?.includes(backend) ?? true));

export const LLM_NAMES = ["claude", "ft-agent"] as const;

export type LlmName = (typeof LLM_NAMES)[number];

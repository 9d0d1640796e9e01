export const TIERS = ["stub", "scripted", "replay", "live"] as const;
export const BACKENDS = ["anthropic", "openai"] as const;

export type Tier = (typeof TIERS)[number];
export type Backend = (typeof BACKENDS)[number];

/** What a scenario is run against. A handoff records it and the evidence repeats it. */
export interface RunSettings {
  /** Absent when the suite defines no target. */
  target?: string;
  backend: Backend;
  tier: Tier;
}

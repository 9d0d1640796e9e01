import { FileError } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { parseJson } from "./json.ts";

/**
 * `seals.json`. Encrypting the same criteria for one more leader gives another blob, so `same` lists, by slug, the
 * blob ids that hold one and the same text. `to` is a digest of the keys that the scenario is sealed to.
 */
export interface Seals {
  format: 1;
  scenarios: Record<string, { same: string[]; to?: string | undefined }>;
}

export function parseSeals(bytes: Buffer | undefined, file: string): Seals {
  if (!bytes) return { format: 1, scenarios: {} };
  const nextStep = "Only `ft seal` writes this file. Restore it from git history, or upgrade ft.";
  const seals = parseJson(bytes, file, nextStep);
  const isEntry = (entry: unknown) => isRecord(entry) && Array.isArray(entry.same);
  const whole = isRecord(seals) && isRecord(seals.scenarios) && Object.values(seals.scenarios).every(isEntry);
  if (whole && seals.format === 1) return seals as unknown as Seals;
  throw new FileError(file, undefined, "is not a record of seals", nextStep);
}

/** `id`, and the ids of the other blobs that are known to hold the same criteria. */
export function idsOfSameCriteria(seals: Seals, slug: string, id: string): string[] {
  const same = seals.scenarios[slug]?.same ?? [];
  return same.includes(id) ? same : [id];
}

export function formatSeals({ format, scenarios }: Seals): string {
  const sorted = Object.entries(scenarios).sort(([a], [b]) => (a < b ? -1 : 1));
  return `${JSON.stringify({ format, scenarios: Object.fromEntries(sorted) }, null, 2)}\n`;
}

/** The lines of an age identity or recipients file that hold a key. */
export const keysIn = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));

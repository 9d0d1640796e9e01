import { FileError } from "../support/errors.ts";
import { isRecord, parseJson } from "./json.ts";

/**
 * `seals.json`. Encrypting the same criteria for one more leader gives another blob, so `same` lists, by slug, the
 * blob ids that hold one and the same text. It tells nothing of that text.
 */
export interface Seals {
  format: 1;
  scenarios: Record<string, { same: string[] }>;
}

export function parseSeals(bytes: Buffer | undefined, file: string): Seals {
  if (!bytes) return { format: 1, scenarios: {} };
  const nextStep = "Only `ft seal` writes this file. Restore it from git history, or upgrade ft.";
  const seals = parseJson(bytes, file, nextStep);
  if (isRecord(seals) && seals.format === 1 && isRecord(seals.scenarios)) return seals as unknown as Seals;
  throw new FileError(file, undefined, "is not a record of seals", nextStep);
}

export function holdSameCriteria(seals: Seals, slug: string, one: string, other: string): boolean {
  const same = seals.scenarios[slug]?.same ?? [];
  return one === other || (same.includes(one) && same.includes(other));
}

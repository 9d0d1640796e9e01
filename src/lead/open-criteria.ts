import type { Files } from "../exchange/snapshot.ts";
import { type Criteria, parseCriteria } from "../suite/criteria.ts";
import { FileError } from "../support/errors.ts";
import type { PushProof } from "./gate.ts";

export const isSealed = (path: string) => path.endsWith(".age");

/** The only way from a verdict to `expected.md`. Sealed criteria are opened in memory. An error quotes none of them. */
export async function openCriteria({ criteriaPath }: PushProof, files: Files): Promise<Criteria | FileError> {
  try {
    const stored = files(criteriaPath) as Buffer;
    const cipher = isSealed(criteriaPath) ? await import("../seal/cipher.ts") : undefined;
    return parseCriteria(cipher ? await cipher.decrypt(stored, criteriaPath) : stored, criteriaPath);
  } catch (error) {
    if (error instanceof FileError) return error;
    throw error;
  }
}

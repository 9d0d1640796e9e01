import type { Files } from "../exchange/snapshot.ts";
import { type Criteria, parseCriteria } from "../suite/criteria.ts";
import type { PushProof } from "./gate.ts";

export const isSealed = (path: string) => path.endsWith(".age");

/** The only way from a verdict to `expected.md`. Sealed criteria are opened in memory. */
export async function openCriteria({ criteriaPath }: PushProof, files: Files): Promise<Criteria> {
  const stored = files(criteriaPath) as Buffer;
  if (!isSealed(criteriaPath)) return parseCriteria(stored, criteriaPath);
  const { decrypt } = await import("../seal/cipher.ts");
  return parseCriteria(await decrypt(stored, criteriaPath), criteriaPath);
}

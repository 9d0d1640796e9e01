import type { Raws } from "../formats/evidence.ts";
import { referencesIn } from "./operands.ts";
import { select } from "./select.ts";
import { onTheClock } from "./time-limit.ts";
import type { Location } from "./walk.ts";

/** A place in the evidence: the raw file's name, and the keys and indexes from its root. */
export interface Place {
  raw: string;
  location: Location;
}

/**
 * What a check or citation tests, by its path and its `{ from }` operands, with the absent fields that it asks for. What a
 * filter only looks at is left out. A check that cannot run reads nothing.
 */
export function placesRead(check: { path: string; raw?: string | undefined }, raws: Raws): Place[] {
  const operands = referencesIn(check).map(({ from, raw }) => ({ path: from, raw: raw ?? check.raw }));
  const paths = [check, ...operands].map(({ path, raw = "" }) => ({ path, raw }));
  const gather = () =>
    paths.flatMap(({ path, raw }) => {
      const { nodes, absentKeys } = select(path, raws.get(raw));
      return [...nodes.map(({ location }) => location), ...absentKeys()].map((location) => ({ raw, location }));
    });
  return onTheClock(
    raws,
    paths,
    (limit) => limit(gather),
    () => [],
  );
}

import { jsonpath } from "json-p3";
import type { Raws } from "../formats/evidence.ts";
import { referencesIn } from "./operands.ts";
import { compilePath, select } from "./select.ts";

/** A place in the evidence: the raw file's name, and the keys and indexes from its root. */
export interface Place {
  raw: string;
  location: readonly (string | number)[];
}

/** What a check or citation reads, by its path and its `{ from }` operands, with the absent fields that it asks for. */
export function placesRead(check: { path: string; raw?: string | undefined }, raws: Raws): Place[] {
  const operands = referencesIn(check).map(({ from, raw }) => ({ path: from, raw: raw ?? check.raw }));
  return [check, ...operands].flatMap(({ path, raw = "" }) => {
    const { nodes, lacking } = select(path, raws.get(raw));
    const { segments } = compilePath(path);
    const absent = lacking.flatMap(({ location }) =>
      (segments[location.length]?.selectors ?? []).flatMap((selector) =>
        selector instanceof jsonpath.selectors.NameSelector ? [[...location, selector.name]] : [],
      ),
    );
    return [...nodes.map(({ location }) => location), ...absent].map((location) => ({ raw, location }));
  });
}

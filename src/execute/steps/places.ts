import * as z from "zod";
import type { Scenario } from "./step-kind.ts";

export const staysInside = (path: string) => !/^([\\/]|[A-Za-z]:)/.test(path) && !path.split(/[\\/]/).includes("..");

export const PLACE_HELP = "write a path inside the workspace, or one that starts with ~/ for HOME";

export const placeSchema = z.string().min(1).refine(staysInside, PLACE_HELP);

/** Splits an expanded path or glob into the scenario's folder that it is in and the rest. */
export function locate(place: string, { workspace, home }: Scenario): { root: string; path: string } {
  const prefixes = [["~/", home] as const, [`${home}/`, home] as const, [`${workspace}/`, workspace] as const];
  const [prefix, root] = prefixes.find(([start]) => place.startsWith(start)) ?? ["", workspace];
  const path = place.slice(prefix.length);
  if (!staysInside(path)) throw new Error(`${place}: ${PLACE_HELP}`);
  return { root, path };
}

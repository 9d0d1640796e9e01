import { VARIABLE } from "../../core/formats/variables.ts";
import { mapStrings, mapText, stringifyJson } from "../../util/json.ts";

/** Gives a variable's value by name, or undefined for a name that has no meaning at this place. */
export type Lookup = (name: string) => unknown;

export const asText = (value: unknown): string => (typeof value === "string" ? value : stringifyJson(value));

export function expandText(text: string, lookup: Lookup): string {
  return text.replace(VARIABLE, (whole, escaped: string, name: string) => {
    if (escaped) return whole.slice(1);
    const value = lookup(name);
    return value === undefined ? whole : asText(value);
  });
}

export const expand = <T>(value: T, lookup: Lookup): T => mapText(value, (text) => expandText(text, lookup));

/** Like `expand`, but a string that is one variable and nothing else takes that value's type. */
export function expandTyped(value: unknown, lookup: Lookup): unknown {
  const toText = (text: string) => expandText(text, lookup);
  const toValue = (text: string) => {
    const [first] = text.matchAll(VARIABLE);
    const found = first?.[0] === text && !first[1] ? lookup(first[2] as string) : undefined;
    return found === undefined ? toText(text) : found;
  };
  return mapStrings(value, toValue, toText);
}

/** The names that a value uses. */
export function variablesIn(value: unknown): string[] {
  const names: string[] = [];
  expand(value, (name) => void names.push(name));
  return names;
}

/** `steps.a.items[0].id` and `steps.a.items.0.id` name the same keys. */
export const keysOf = (name: string): string[] => name.split(/[.[\]]+/).filter(Boolean);

// Comparisons of JSON values: exact at any size, and silent where the evidence is not whole.
import { deepCompareStrict } from "@cfworker/json-schema";
import { isRecord } from "../../util/json.ts";
import { containsText, isUndecoded, sameText } from "./compare-text.ts";
import { GAP, isCutList, isLost, isRounded, namesMarker, ROUNDED, whyKeysHidden } from "./loss.ts";
import { all, any, type Truth } from "./truth.ts";

export type Numeric = number | bigint;

export const isNumeric = (value: unknown): value is Numeric => typeof value === "number" || typeof value === "bigint";

export const isBlank = (value: unknown) =>
  value === null ||
  (typeof value === "string" ? !value.trim() : typeof value === "object" && !Object.keys(value).length);

export const typeOf = (value: unknown) =>
  value === null ? "null" : Array.isArray(value) ? "array" : isNumeric(value) ? "number" : typeof value;
export const wrongType = (value: unknown, wanted: string) => `its type is ${typeOf(value)}, not ${wanted}`;

export const onString = (value: unknown, test: (text: string) => Truth) =>
  typeof value === "string" ? test(value) : wrongType(value, "string");

/** A number as it is written: digits × 10^exponent. */
function decimalOf(value: Numeric): { digits: bigint; exponent: number } {
  const [, whole = "", fraction = "", power = "0"] = /^(-?\d+)\.?(\d*)(?:e(.+))?$/.exec(String(value)) ?? [];
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}

/** `1e23` means a one and 23 zeros, which the nearest double is not. */
function asWritten(value: Numeric): Numeric {
  if (typeof value === "bigint" || Math.abs(value) < 1e21 || !Number.isFinite(value)) return value;
  const { digits, exponent } = decimalOf(value);
  return digits * 10n ** BigInt(exponent);
}

/** `holds` gets -1, 0 or 1, as `a` is less than, equal to or greater than `b`. */
export function compareNumbers(a: Numeric, b: Numeric, holds: (order: number) => boolean): Truth {
  if (Number.isNaN(a) || Number.isNaN(b)) return "NaN is not a number";
  if ((isRounded(a) || isRounded(b)) && Number(a) === Number(b)) return ROUNDED;
  const [left, right] = [asWritten(a), asWritten(b)];
  return holds(left < right ? -1 : left > right ? 1 : 0);
}

export function isMultiple(value: Numeric, divisor: Numeric): Truth {
  if (isRounded(value) || isRounded(divisor)) return ROUNDED;
  if (!(divisor > 0) || divisor === Infinity) return "the divisor is not a positive number";
  if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor)) return Number(value) % Number(divisor) === 0;
  const [a, b] = [decimalOf(value), decimalOf(divisor)];
  const scaled = ({ digits, exponent }: typeof a) =>
    digits * 10n ** BigInt(exponent - Math.min(a.exponent, b.exponent));
  return scaled(a) % scaled(b) === 0n;
}

const isZero = (order: number) => order === 0;

/** Whether two values were the same before anything was lost. */
export function same(a: unknown, b: unknown): Truth {
  if (typeof a === "string" && typeof b === "string") return sameText(a, b);
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) return a === b;
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b, isZero);
  if (isLost(a) || isLost(b)) return GAP;
  if (Array.isArray(a) && Array.isArray(b)) {
    if (isCutList(a) || isCutList(b)) return GAP;
    return a.length === b.length && all(a, (item, index) => same(item, b[index]));
  }
  if (!isRecord(a) || !isRecord(b)) return a === b;
  const hidden = whyKeysHidden(a) ?? whyKeysHidden(b);
  if (hidden) return hidden;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && all(keys, (key) => Object.hasOwn(b, key) && same(a[key], b[key]));
}

/** Whether the author wrote a marker or U+FFFD, and so asks for that very sign. */
export function namesLoss(written: unknown): boolean {
  if (typeof written === "string") return namesMarker(written) || isUndecoded(written);
  return typeof written === "object" && written !== null && Object.entries(written).flat().some(namesLoss);
}

/** Like `same`, for a value of the evidence and one that the author wrote. */
export function sameAsWritten(value: unknown, written: unknown): Truth {
  const truth = same(value, written);
  return (typeof truth === "string" && deepCompareStrict(value, written) && namesLoss(written)) || truth;
}

export function equals(value: unknown, operand: unknown): Truth {
  if (operand !== null && typeOf(value) !== typeOf(operand))
    return isLost(value) ? GAP : wrongType(value, typeOf(operand));
  return sameAsWritten(value, operand);
}

export function contains(value: unknown, part: unknown): Truth {
  if (!Array.isArray(value)) {
    if (typeof part !== "string") return wrongType(value, typeof value === "string" ? "array" : "string");
    return onString(value, (text) => containsText(text, part));
  }
  const truth = any(value, (member) => equals(member, part));
  return typeof truth === "string" ? `of a member, ${truth}` : truth;
}

const mix = (hash: number, next: number) => {
  const product = Math.imul(hash ^ next, 0x9e3779b1);
  return product ^ (product >>> 15);
};

/** Equal for equal values, so that a long list needs no comparison of every pair. */
function hashOf(value: unknown): number {
  if (typeof value === "number" && (value | 0) === value) return mix(1, value);
  if (Array.isArray(value)) return value.reduce((hash: number, item) => mix(hash, hashOf(item)), 2);
  let hash = 3;
  if (isRecord(value)) {
    for (const key in value) hash = (hash + mix(hashOf(key), hashOf(value[key]))) | 0;
    return hash;
  }
  const text = String(isNumeric(value) ? asWritten(value) : value);
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

/** A hash table of positions in `items`. A `Map` of a million buckets would take seconds, and hundreds of MiB. */
function createIndex(items: readonly unknown[]) {
  // Both hold positions counted from 1, so that 0 ends a chain.
  const heads = new Uint32Array(2 ** Math.ceil(Math.log2(items.length + 1)));
  const next = new Uint32Array(items.length + 1);
  const hashes = new Int32Array(items.length + 1);
  return {
    add(position: number, hash: number): void {
      const slot = hash & (heads.length - 1);
      next[position + 1] = heads[slot] as number;
      hashes[position + 1] = hash;
      heads[slot] = position + 1;
    },
    /** Removes one item that is surely equal to the value, and says whether there was one. */
    take(value: unknown, hash: number): boolean {
      const slot = hash & (heads.length - 1);
      for (let before = 0, at = heads[slot]; at; before = at, at = next[at]) {
        if (hashes[at] !== hash || sameAsWritten(value, items[at - 1]) !== true) continue;
        if (before) next[before] = next[at] as number;
        else heads[slot] = next[at] as number;
        return true;
      }
      return false;
    },
  };
}

/** Whether the values are those wanted, each as often, in any order. */
export function sameMembers(values: readonly unknown[], wanted: readonly unknown[]): boolean {
  if (values.length !== wanted.length) return false;
  const left = createIndex(wanted);
  for (let position = 0; position < wanted.length; position++) left.add(position, hashOf(wanted[position]));
  return values.every((value) => left.take(value, hashOf(value)));
}

/** True, or why the value cannot be shown equal even to itself. */
export const isExact = (value: unknown): Truth => same(value, value);

export function allDiffer(items: readonly unknown[]): Truth {
  if (items.length < 2) return !isCutList(items) || GAP;
  const seen = createIndex(items);
  return all(items, (item, position) => {
    const exact = isExact(item);
    if (exact !== true) return exact;
    const hash = hashOf(item);
    if (seen.take(item, hash)) return false;
    seen.add(position, hash);
    return true;
  });
}

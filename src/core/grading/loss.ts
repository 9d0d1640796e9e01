// How evidence shows that a part of it is gone. Every test of a value, and every step of a path, asks here.
import { isRecord } from "../../util/json.ts";
import { hasGap } from "../formats/markers.ts";

export const GAP = "part of it was cut or redacted";
export const ROUNDED = "it may have been rounded";
export const UNDECODED = "U+FFFD stands in it for bytes that were not UTF-8";

/** A marker may itself have been redacted in part, or have lost its end. */
const MARKER = /\[ft:(?:cut|redacted) (?:\[[^[\]]*\]|[^\]])*\]?/;

/** The stretches of a text between its gaps, which are all that the system is known to have written. */
export function piecesOf(text: string): string[] {
  const pieces = text.split(MARKER);
  // A terminal whose start has scrolled away begins with a line break of ft's own.
  return text.startsWith("\n[ft:cut ") ? pieces.with(0, "") : pieces;
}

/** A check that spells out a marker asks about the loss itself, such as "the key was printed, and so redacted". */
export const namesMarker = (text: string) => /ft:(cut|redacted)/.test(text);

/** Not even the type is known: a marker stands for the whole value, or for some digits of what may be a number. */
export function isLost(value: unknown): boolean {
  if (typeof value !== "string" || !hasGap(value)) return false;
  const rest = value.split(MARKER).join("");
  return rest === "" || (!value.includes("[ft:cut ") && /^[-+.\de]+$/.test(rest));
}

/** The double nearest to a decimal that has too many digits for one. It settles any order but that with itself. */
export function nearestDouble(value: unknown): number | undefined {
  if (typeof value !== "string") return undefined;
  const nearest = Number(/^\[ft:cut number ([-+.\de]+)\]$/i.exec(value)?.[1]);
  return Number.isFinite(nearest) ? nearest : undefined;
}

/** The number that may stand for a long decimal when it is ordered against `limit`. Any other value stays as it is. */
export function besideLimit(value: unknown, limit: unknown): unknown {
  const nearest = nearestDouble(value);
  const isNumber = typeof limit === "number" || typeof limit === "bigint";
  return nearest !== undefined && isNumber && nearest !== Number(limit) ? nearest : value;
}

/** An exact integer of this size is a bigint, so a double stands for any of its neighbours. */
export const isRounded = (value: unknown) =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21;

const isCutMarker = (item: unknown) =>
  typeof item === "string" && item.startsWith("[ft:cut ") && !item.startsWith("[ft:cut number ") && isLost(item);

/** How many items are surely members. Cut markers at a list's end are none: they stand for any number of them. */
export function knownLength(list: readonly unknown[]): number {
  let { length } = list;
  while (length && isCutMarker(list[length - 1])) length--;
  return length;
}

export const isCutList = (list: readonly unknown[]) => knownLength(list) < list.length;

export const knownItems = (list: readonly unknown[]) => (isCutList(list) ? list.slice(0, knownLength(list)) : list);

/** The key of a note on an object, for a loss that has no marker. No path or test can see a symbol. */
export const NOTE = Symbol("loss");

export interface LossNote {
  why: string;
  /** The one key that may be missing. Without it, any may be. */
  key?: string;
  /** Whether a wildcard misses something too, and not only a path that asks for the key by name. */
  hidesMembers: boolean;
  /** The object stands for a file's content, which was not kept. */
  forText?: true;
}

export const noteOn = (object: object) => (object as { [NOTE]?: LossNote })[NOTE];

export const isCutKey = (key: string) => key.includes("[ft:cut ");

/** Why the object may really have the key `name`, or without a name, keys other than those that can be read. */
export function whyKeysHidden(object: object, name?: string): string | undefined {
  const note = noteOn(object);
  if (note && !note.forText && (name === undefined ? note.hidesMembers : (note.key ?? name) === name)) return note.why;
  for (const key in object) if (hasGap(key)) return "some of its keys were cut or redacted";
  return undefined;
}

/** UTF-16 that was read as UTF-8: each letter has a NUL beside it, so no word is found in it. */
const isUtf16 = (text: string) => text.includes("\0") && /(?:[^\0]\0){4}/.test(text);

/** Whether anything at all was cut or redacted in the value. */
export function holdsGap(value: unknown): boolean {
  if (typeof value === "string") return hasGap(value) || isUtf16(value);
  if (Array.isArray(value)) return value.some(holdsGap);
  return isRecord(value) && (whyKeysHidden(value) !== undefined || Object.values(value).some(holdsGap));
}

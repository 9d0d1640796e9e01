/** Undefined for a text that is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function mapStrings(
  value: unknown,
  onValue: (text: string) => unknown,
  onKey: (key: string) => string,
): unknown {
  if (typeof value === "string") return onValue(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, onValue, onKey));
  if (value === null || typeof value !== "object" || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [onKey(key), mapStrings(item, onValue, onKey)]));
}

/** Rewrites every string and key of plain data. */
export const mapText = <T>(value: T, rewrite: (text: string) => string) => mapStrings(value, rewrite, rewrite) as T;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

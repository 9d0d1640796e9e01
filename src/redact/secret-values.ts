import { isHarmless } from "./harmless.ts";

export type Variables = Record<string, string | undefined>;

export interface SecretValue {
  name: string;
  text: string;
}

const SECRET_NAME =
  /(^|_)(API_?KEY|KEYS?|TOKEN|SECRETS?|PASS|PAT|AUTH|CREDENTIALS?|COOKIE|DSN)(_|$)|PASS(WORD|WD|PHRASE)|(TOKEN|SECRET)$/i;

/** A name for where a secret is kept or how it is used, not for the secret. */
const ABOUT_A_SECRET = /_(FILE|PATH|DIR|SOCK|URL|URI|HOST|NAME|USER|TYPE|MODE|METHOD)$|^GIT_CONFIG_KEY_/i;

/** Shorter values occur by chance in honest output. */
const SHORTEST_SECRET = 8;

const jsonEscaped = (text: string) => JSON.stringify(text).slice(1, -1);

const asciiEscaped = (text: string) =>
  jsonEscaped(text).replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** The ways in which programs print a value. */
const spellings = (value: string) =>
  new Set([
    value,
    value.replaceAll("\n", "\r\n"),
    jsonEscaped(value),
    jsonEscaped(jsonEscaped(value)),
    jsonEscaped(value).replaceAll("/", "\\/"),
    asciiEscaped(value),
    encodeURIComponent(value),
    // Only the whole groups of three bytes: the rest depends on what follows the value.
    Buffer.from(value)
      .toString("base64")
      .slice(0, Math.floor(Buffer.byteLength(value) / 3) * 4),
  ]);

export function secretValues(sources: Variables[]): SecretValue[] {
  return sources.flatMap(Object.entries).flatMap(([name, raw]) => {
    const value = raw?.trim() ?? "";
    const secret = SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name) && value.length >= SHORTEST_SECRET;
    return secret && !isHarmless(value) ? [...spellings(value)].map((text) => ({ name, text })) : [];
  });
}

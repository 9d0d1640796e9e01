import { randomBytes } from "node:crypto";
import { unescape as unescapeUrl } from "node:querystring";

/** A per-run token has a shape of its own, so that a scan can tell it from a secret with no other knowledge. */
export const createToken = (): string => `ftk${randomBytes(6).toString("hex")}`;

export const TOKEN_SHAPE = /ftk[0-9a-f]{12}/g;

/** A stand-in for a key, a per-run token, or a marker left by an earlier redaction. */
export const isHarmless = (text: string): boolean =>
  /dummy|placeholder|\[ft:redacted /i.test(text) || text.search(TOKEN_SHAPE) >= 0;

/** `<token>`, `$API_KEY`, `${key}`, `%s`, `%KEY%`, `***`. A real password may start with any of these signs. */
const TEMPLATE = /^(?:<.*>|\[.*\]|\$?\{.*\}|\$\(.*\)|\$(?:[A-Z_\d]+|[a-z_]+)|%(?:\(\w+\))?s|%\w+%|\*+)$/;
const STAND_IN = /x{4}|X{4}|\.{3}|…|EXAMPLE|example|your[-_]|YOUR[-_]|^pass(word|wd)?$|^token$|^secret$/;

/** In a longer text, such as a private key, those letters occur by chance. */
const LONGEST_PLACEHOLDER = 200;

/** What documentation writes where a secret would go: `<token>`, `$API_KEY`, `YOUR_KEY`, `xxxx`. */
export const isPlaceholder = (text: string): boolean =>
  isHarmless(text) || TEMPLATE.test(text) || (text.length <= LONGEST_PLACEHOLDER && STAND_IN.test(text));

export type Variables = Record<string, string | undefined>;

export interface SecretValue {
  name: string;
  text: string;
}

const SECRET_WORD = /(^|_)(KEYS?|TOKEN|SECRETS?|PASS|PAT|AUTH(ORIZATION)?|BEARER|JWT|CREDENTIALS?|COOKIE|DSN)(_|$)/i;
const SECRET_PART = /PASS(WORD|WD|PHRASE)|(API|ACCESS|SECRET|PRIVATE)KEY(_|$)|(TOKEN|SECRET|_PWD?)$/i;

/** A name for where a secret is kept or how it is used, not for the secret. */
const ABOUT_A_SECRET = /_(FILE|PATH|DIR|SOCK|URL|URI|HOST|NAME|USER|TYPE|MODE|METHOD)$|^GIT_CONFIG_KEY_/i;

/** Shorter values occur by chance in honest output. */
const SHORTEST_SECRET = 8;

const jsonEscaped = (text: string) => JSON.stringify(text).slice(1, -1);

const asciiEscaped = (text: string) =>
  jsonEscaped(text).replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Base64 in each of the three alignments, without the letters that depend on what stands around the value. */
const base64Spellings = (value: string) =>
  [0, 1, 2].map((skipped) => {
    const bytes = Buffer.from(value).subarray(skipped);
    return bytes.subarray(0, bytes.length - (bytes.length % 3)).toString("base64");
  });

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
    ...base64Spellings(value).filter((text) => text.length >= SHORTEST_SECRET),
  ]);

/** A password in a URL is a secret whatever the variable is called, and a program may print it by itself. */
function secretsIn(name: string, value: string): string[] {
  const [, password = ""] = /^[\w+.-]+:\/\/[^\s/:@]*:([^\s/]+)@/.exec(value) ?? [];
  const named = (SECRET_WORD.test(name) || SECRET_PART.test(name)) && !ABOUT_A_SECRET.test(name);
  // A plain word, such as a test database's "postgres", is all over honest output.
  const isTelling = /[^a-z]/.test(password) && !isPlaceholder(password);
  return [...(named ? [value] : []), ...(isTelling ? [password, unescapeUrl(password)] : [])];
}

export function secretValues(sources: Variables[]): SecretValue[] {
  return sources
    .flatMap(Object.entries)
    .flatMap(([name, raw]) =>
      [...new Set(secretsIn(name, raw?.trim() ?? ""))]
        .filter((value) => value.length >= SHORTEST_SECRET && !isHarmless(value))
        .flatMap((value) => [...spellings(value)].map((text) => ({ name, text }))),
    );
}

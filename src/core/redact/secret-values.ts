import { randomBytes } from "node:crypto";
import { unescape as unescapeUrl } from "node:querystring";
import { type EscapedPart, escapedParts, plainSpellings, SHORTEST_SECRET } from "./spellings.ts";

/**
 * A per-run token has a shape of its own, so that a scan can tell it from a secret with no other knowledge. No two of its
 * digits stand together: a system or a check that looks for `500` in a text would now and then find it in a token.
 */
export function createToken(): string {
  const token = `ftk${randomBytes(6).toString("hex")}`;
  return /\d\d/.test(token) ? createToken() : token;
}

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
  texts: string[];
  escaped: EscapedPart[];
}

const SECRET_WORD = /(^|_)(KEYS?|TOKEN|SECRETS?|PASS|PAT|AUTH(ORIZATION)?|BEARER|JWT|CREDENTIALS?|COOKIE|DSN)(_|$)/i;
const SECRET_PART = /PASS(WORD|WD|PHRASE)|(API|ACCESS|SECRET|PRIVATE)KEY(_|$)|(TOKEN|SECRET|_PWD?)$/i;

/** A name for where a secret is kept or how it is used, not for the secret. */
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|SOCK|URL|URI|HOST|NAME|USER|TYPE|MODE|METHOD)$|AUTH_(SOURCE|MECHANISM)$|^GIT_CONFIG_KEY_/i;

/** `stripeKey` and `db.password` as `stripe_Key` and `db_password`. */
const inWords = (name: string) => name.replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, "_");

function isSecretName(name: string): boolean {
  const words = inWords(name);
  return (SECRET_WORD.test(words) || SECRET_PART.test(name) || SECRET_PART.test(words)) && !ABOUT_A_SECRET.test(words);
}

/** `pg://user:secret@host`, Go's `user:secret@tcp(host)` and Oracle's `user/secret@host`. */
const PASSWORD_BEFORE_HOST = [
  /:\/\/[^\s/:@]*:([^\s/]+)@/g,
  /:\/\/[^\s/:@]*:(?!\d+\/)([^\s@]+)@/g,
  /^[\w.-]+:(\S+)@(?:tcp|unix)\(/g,
  /^jdbc:oracle:\w+:\w+\/([^\s@]+)@/g,
];

/** `Password=secret;`, `password='a secret'`, `Pwd={se;cret}`, `?token=secret&`. */
const PAIR = /(?<=^|[;?&,\s])([A-Za-z][\w.-]*) *= *(?="([^"]*)"|'([^']*)'|\{([^}]*)\}|([^;]*))/g;

/** A value that is a connection string holds a secret whatever the variable is called. */
function passwordsIn(value: string): string[] {
  const beforeHosts = PASSWORD_BEFORE_HOST.flatMap((pattern) => [...value.matchAll(pattern)].map((match) => match[1]));
  const inPairs = [...value.matchAll(PAIR)]
    .filter(([, key = ""]) => isSecretName(key) || /^(pwd|sig|SharedAccessSignature)$/i.test(key))
    .flatMap(([, , ...forms]) => {
      const [double, single, braced, bare] = forms;
      // Which sign ends a bare value depends on the kind of string, so each reading counts.
      return bare === undefined
        ? [double ?? single ?? braced]
        : [bare.trim(), ...[/\s/, /&/, /,/].map((end) => bare.split(end)[0])];
    })
    .filter((text) => !/[\s&,][\w.-]+=/.test(text ?? ""));
  // A plain word, such as a test database's "postgres", is all over honest output.
  const isTelling = (text: string) => /[^a-z]|.{16}/.test(text) && !isPlaceholder(text);
  return [...beforeHosts, ...inPairs].flatMap((text = "") => (isTelling(text) ? [text, unescapeUrl(text)] : []));
}

export function secretValues(sources: Variables[]): SecretValue[] {
  const names = new Map<string, string>();
  for (const [name, raw] of sources.flatMap(Object.entries)) {
    const value: string = raw?.trim() ?? "";
    for (const secret of [...(isSecretName(name) ? [value] : []), ...passwordsIn(value)]) {
      if (secret.length >= SHORTEST_SECRET && !isHarmless(secret) && !names.has(secret)) names.set(secret, name);
    }
  }
  return [...names].map(([secret, name]) => ({
    name,
    texts: plainSpellings(secret),
    escaped: escapedParts(secret),
  }));
}

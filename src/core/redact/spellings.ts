// The ways in which programs print a secret. Each encoder escapes its own choice of characters, so a secret is sought
// character by character, with every escape allowed for each.

/** Shorter values occur by chance in honest output. */
export const SHORTEST_SECRET = 8;

/** A long secret is sought in parts, since a pattern for all of a private key would be too large to compile. */
const PART_LENGTH = 100;

/** One backslash, or more where the text was escaped again. */
const BACKSLASH = String.raw`\\{1,8}`;
const LETTER_ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f" };

const hex = (code: number, width: number) =>
  code
    .toString(16)
    .padStart(width, "0")
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

function anySpellingOf(character: string): string {
  const code = character.codePointAt(0) as number;
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  const bytes = [...Buffer.from(character)];
  const itself = units.map((unit) => `\\u${unit.toString(16).padStart(4, "0")}`).join("");
  // Go's JSON writes the & of an HTML entity as \u0026.
  const ampersand = `(?:&|${BACKSLASH}u0026)(?:amp;)?`;
  const spellings = [
    units.map((unit) => `${BACKSLASH}u${hex(unit, 4)}`).join(""),
    bytes.map((byte) => `%(?:25)?${hex(byte, 2)}`).join(""),
    `${ampersand}#(?:0*${code}|[xX]0*${hex(code, 1)});`,
  ];
  if (/[A-Za-z\d]/.test(character)) return `(?:${itself}|${spellings.join("|")})`;
  spellings.push(
    `${ampersand}[A-Za-z]{2,10};`,
    bytes.map((byte) => `${BACKSLASH}x${hex(byte, 2)}`).join(""),
    BACKSLASH + (LETTER_ESCAPES[character] ?? itself),
  );
  if (character === " ") spellings.push(String.raw`\+|%2[bB]`);
  // A shell's '\'', and the doubled quote of SQL and CSV.
  if (/["']/.test(character)) spellings.push(String.raw`'\\''`, itself + itself);
  const carriageReturn = character === "\n" ? String.raw`(?:\r|${BACKSLASH}r|%0[dD])?` : "";
  return `${carriageReturn}(?:${spellings.join("|")}|${itself})`;
}

export interface EscapedPart {
  pattern: RegExp;
  /** Its longest run of letters and digits. A text without it can match only if it escapes those too. */
  anchor: string;
}

/** Few encoders escape a letter or a digit, but each scheme allows it. */
export const ESCAPED_LETTER =
  /(?:\\u00|%(?:25)?|#x0*)(?:3\d|[46][1-9a-f]|[57][\da])|#0*(?:4[89]|5[0-7]|6[5-9]|[78]\d|9[07-9]|1[0-2]\d);/i;

/** Patterns that find the secret as it is, or in JSON, URL, form or HTML escaping, or any mix of them. */
export function escapedParts(secret: string): EscapedPart[] {
  const characters = [...secret];
  const count = Math.ceil(characters.length / PART_LENGTH);
  const startOf = (part: number) => Math.round((part * characters.length) / count);
  return Array.from({ length: count }, (_, part) => {
    const own = characters.slice(startOf(part), startOf(part + 1));
    const [anchor = ""] = own
      .join("")
      .split(/[^A-Za-z\d]+/)
      .sort((a, b) => b.length - a.length);
    return { pattern: new RegExp(own.map(anySpellingOf).join(""), "g"), anchor };
  });
}

const jsonEscaped = (text: string) => JSON.stringify(text).slice(1, -1);

/** Base64 in each of the three alignments, without the letters that depend on what stands around the value. */
const base64Spellings = (value: string) =>
  [0, 1, 2].flatMap((skipped) => {
    const bytes = Buffer.from(value).subarray(skipped);
    const whole = bytes.subarray(0, bytes.length - (bytes.length % 3));
    return [whole.toString("base64"), whole.toString("base64url")];
  });

/** The commonest spellings as plain texts, of which a start can be recognised where a cut has taken the rest. */
export const plainSpellings = (secret: string): string[] => [
  ...new Set([
    secret,
    secret.replaceAll("\n", "\r\n"),
    jsonEscaped(secret),
    jsonEscaped(jsonEscaped(secret)),
    jsonEscaped(secret).replaceAll("/", "\\/"),
    encodeURIComponent(secret),
    new URLSearchParams({ "": secret }).toString().slice(1),
    ...base64Spellings(secret).filter((text) => text.length >= SHORTEST_SECRET),
  ]),
];

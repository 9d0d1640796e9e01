import { randomBytes } from "node:crypto";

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

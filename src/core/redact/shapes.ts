export interface Shape {
  what: string;
  /** The secret is the group named `secret`, or else the whole match. */
  pattern: RegExp;
}

/** Not inside a word. The end of an escape or a colour code, as in `\nsk-…` and `%3Dsk-…`, does not count as one. */
const START = String.raw`(?<![\w-](?<!\\[nrt]|\\u[\da-fA-F]{4}|%[\dA-F]{2}|\[[\d;]{0,20}m))`;

/** A key with a well-known prefix. One that a cut has shortened is still a key. */
const prefixed = (what: string, prefix: string, letters: string, length: number): Shape => ({
  what,
  pattern: new RegExp(`${START}(?:${prefix})(?:${letters}{${length},}|${letters}+(?=\\[ft:cut ))`, "dg"),
});

/** A credential has a digit, padding or a capital in mid-word; "Bearer authentication" has none. */
const CREDENTIAL = String.raw`(?=[\w.~+/-]{0,200}?(?:[\d=]|[a-z][A-Z]))[\w.~+/=-]{8,}`;

const anyCase = (word: string) => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

const HEADER = anyCase("(?:authorization|x-api-key|x-goog-api-key|x-auth-token|api-key)");
const SCHEME = anyCase("(?:bearer|basic|token)");
const BETWEEN = String.raw`(?:[\\"' \t]|(?:\x1b|\\u001b)\[[\d;]{0,20}m){0,8}`;

/** A key that only a connection string has. A password counts when one stands on the same line, before or after it. */
const CONNECTION_KEY = String.raw`(?:\b(?:server|host|data source|user id|uid|database|dbname|initial catalog|accountname|endpoint|hostname)=|\bjdbc:|\b(?:postgres(?:ql)?|mysql|sqlserver|mongodb(?:\+srv)?|rediss?):\/\/)`;
// Not an argument in source code, as in `connect(host=host, password=given)`.
const PASSWORD_KEY = String.raw`\b(?<![,(] ?)(?:password|pwd|accountkey|sharedaccesskey|sharedaccesssignature)=`;
const IN_CONNECTION = String.raw`(?:(?<=${CONNECTION_KEY}[^\n"]{0,500})|(?=[^\n"]{0,500}?${CONNECTION_KEY}))`;
// Between semicolons a password may hold an &, which in a URL's query ends it.
const PASSWORD = String.raw`'[^'\n]{1,200}'|\{[^}\n]{1,200}\}|(?<=[?&]\w+=)[^\s&"'\\]{1,500}|(?<![?&]\w+=)(?:[^\s;"'\\]|\\u[\da-f]{4}){1,500}`;

export const SHAPES: Shape[] = [
  prefixed("Anthropic key", "sk-ant-", "[\\w-]", 20),
  prefixed("OpenAI key", "sk-(?:proj|svcacct|admin|or-v1)-", "[\\w-]", 20),
  prefixed("API key", "sk-", "[A-Za-z0-9]", 32),
  prefixed("GitHub token", "gh[pousr]_|github_pat_", "\\w", 30),
  prefixed("GitLab token", "glpat-", "[\\w-]", 20),
  prefixed("npm token", "npm_", "[A-Za-z0-9]", 36),
  prefixed("PyPI token", "pypi-AgE", "[\\w-]", 40),
  prefixed("Hugging Face token", "hf_", "[A-Za-z0-9]", 34),
  prefixed("Slack token", "xox[abeprs]-\\d|xapp-\\d", "[A-Za-z0-9-]", 10),
  prefixed("Stripe key", "[sr]k_(?:live|test)_", "[A-Za-z0-9]", 16),
  prefixed("AWS access key", "AKIA|ASIA", "[A-Z0-9]", 16),
  prefixed("Google API key", "AIza", "[\\w-]", 35),
  prefixed("Google token", "ya29\\.", "[\\w.-]", 30),
  prefixed("age key", "AGE-SECRET-KEY-1", "[A-Z0-9]", 50),
  prefixed("JSON web token", "eyJ[\\w-]{8,4000}\\.eyJ", "[\\w.-]", 16),
  {
    what: "private key",
    pattern:
      /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=[\s\\rn]{0,40}[\w+/=:, -]{16}|[\s\\rn]{0,40}Version)(?:[\s\S]{0,16000}?-----END [A-Z ]{0,30}-----|[\w+/=\s\\]*)/dg,
  },
  {
    what: "authorization header",
    pattern: new RegExp(`${HEADER}${BETWEEN}[:=]${BETWEEN}(?:${SCHEME} +)?(?<secret>${CREDENTIAL})`, "dg"),
  },
  // Where the header's name stands apart from its value, as in a HAR file or a list of pairs.
  {
    what: "basic credentials",
    pattern: /(?<=^|["'])Basic (?<secret>(?=[\w+/]*[a-z][A-Z\d])[A-Za-z\d+/]{15,}={0,2})(?=$|["'\\])/dg,
  },
  { what: "bearer token", pattern: new RegExp(`${START}Bearer +(?=\\S{20})(?<secret>${CREDENTIAL})`, "dg") },
  { what: "URL password", pattern: /:\/\/[^\s/:@"'\\]{0,200}:(?<secret>[^\s/"'\\]{1,500})@(?=[\w[])/dg },
  {
    what: "URL token",
    pattern:
      /[?&](?:access_token|refresh_token|client_secret|api_?key)=(?<secret>(?=[\w.~%-]{0,200}?\d)[\w.~%-]{16,})/dgi,
  },
  {
    what: "connection password",
    pattern: new RegExp(String.raw`${PASSWORD_KEY}${IN_CONNECTION}(?!['{]?\[ft:)(?<secret>${PASSWORD})`, "dgi"),
  },
  { what: "webhook", pattern: /(?:hooks\.slack\.com\/services|discord\.com\/api\/webhooks)\/(?<secret>[\w/-]{20,})/dg },
  { what: "URL token", pattern: /https?:\/\/(?<secret>[\w-]{20,500})(?::[\w-]{0,20})?@/dg },
];

/** A JSON key whose value is a header's, and so is scanned together with it. */
export const HEADER_KEY = new RegExp(`${HEADER}$`);

import { distance } from "fastest-levenshtein";

/** Only ft's own names match, so `${HOME}` and a script's template strings pass through. `$${…}` is the escape. */
export const VARIABLE =
  /\$(\$?)\{(project|suite|ft|workspace|home|port|model\.(?:url|key)|tokens\.[\w-]+|env\.\w+|steps\.[^\s{}]+)\}/g;

const PLAIN_NAMES = ["project", "suite", "workspace", "home", "port", "ft"];
const MODEL_KEYS = ["url", "key"];

/** Something that was meant as one of ft's variables, and would stay as text. */
export interface NearMiss {
  written: string;
  /** The variable that was probably meant, with its `${` and `}`. */
  meant: string;
}

const isVariable = (text: string) => text.match(VARIABLE)?.[0] === text;

/** Two swapped letters count as one slip. */
function isOneSlipFrom(word: string, name: string): boolean {
  const letters = (text: string) => [...text].sort().join("");
  const steps = distance(word, name);
  return steps <= 1 || (steps === 2 && letters(word) === letters(name));
}

function plainNameFor(word: string): string | undefined {
  // A name in capitals is a shell's or a Dockerfile's.
  if (word === word.toUpperCase()) return undefined;
  const lower = word.toLowerCase();
  // Short names have too many honest neighbours: `${host}`, `${sort}`, `${site}`.
  return PLAIN_NAMES.find((name) => (name.length > 5 ? isOneSlipFrom(lower, name) : lower === name));
}

function dottedNameFor(head: string, rest: string): string | undefined {
  const lower = head.toLowerCase();
  if (isOneSlipFrom(lower, "tokens")) return `tokens.${rest.replace(/[^\w-]+/g, "_")}`;
  if (isOneSlipFrom(lower, "steps")) return `steps.${rest.replace(/\s+/g, "")}`;
  if (/^(envs?|environment)$/.test(lower)) return `env.${rest.replace(/\W+/g, "_")}`;
  const key = isOneSlipFrom(lower, "model") && MODEL_KEYS.find((one) => rest.toLowerCase().endsWith(one));
  return key ? `model.${key}` : undefined;
}

/** `${name}`, closed or not, and other tools' `${{ name }}`, `{{name}}` and `$tokens.name`. */
const CANDIDATE = /(?<!\$)(?:(\$\{\{?|\{\{)([^{}\n]{1,200})(\}{0,2})|\$((?:tokens|steps)\.[\w-]+(?:\.[\w-]+)*))/g;
const NAME = /^(?:\$\.)?([A-Za-z]+)(?:(?:\s*\.\s*|:(?=[A-Za-z])|\[["'])([\w-][\w.[\]"' -]*))?$/;

/** Whether the text is a program that has a variable of this name itself. */
const declares = (text: string, name: string) =>
  new RegExp(
    String.raw`\b(?:const|let|var|val|def|for|read(?: -r)?|local|import)[ ({[]+(?:\w+, *)*${name}\b|(?<![\w?&-])${name}\s*=(?!\$\{\s*${name}\b)|[(,]\s*${name}\s*[,)]`,
  ).test(text);

const isInBackticks = (text: string, at: number) =>
  text.slice(0, at).split("`").length % 2 === 0 && text.includes("`", at);

/** The first near miss in a text. What a shell, a template string or a GitHub workflow would read is none. */
export function findNearMiss(text: string): NearMiss | undefined {
  for (const match of text.matchAll(CANDIDATE)) {
    const [, opening = "$", inside, closing = "", bare] = match;
    const isOwnSyntax = opening === "${";
    const name = bare ?? (closing ? inside?.trim() : inside?.trim().split(/[\s"']/)[0]) ?? "";
    const written = closing ? opening + inside + closing.slice(0, isOwnSyntax ? 1 : 2) : opening + name;
    const [, head, rest] = NAME.exec(name) ?? [];
    if (!head || isVariable(written)) continue;
    const keys = rest?.replace(/["']\]?/g, "").replace(/^([\w-]+)\]/, "$1");
    const meant = keys === undefined ? plainNameFor(head) : dottedNameFor(head, keys);
    if (!meant || written === `\${${meant}}`) continue;
    const isOthers = !/^(tokens|steps)\./.test(name) || /^steps\.[\w-]+\.(outputs\b|outcome$|conclusion$)/.test(name);
    if ((!isOwnSyntax && isOthers) || isInBackticks(text, match.index) || declares(text, head)) continue;
    return { written, meant: `\${${meant}}` };
  }
  return undefined;
}

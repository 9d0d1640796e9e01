import { basename } from "node:path";
import { type ParseEntry, parse } from "shell-quote";

const SEPARATORS = new Set(["&&", "||", ";", "|"]);
const HARMLESS_REDIRECT = /\s(?:2>&1|[12]?>\s*\/dev\/null)(?=[\s;|&]|$)/g;
/** Substitutions, variables and split words: the shell would run something other than the words that we see. */
const EXPANSION = /`|\$[\w({['"@*#?!$-]|\\\n/;
const LITERAL_PATH = /^[^~[{\\;]+$/;
/** Words after which another command, or a script in quotes, may follow. */
const WRAPPERS = new Set(
  `sudo doas env command builtin exec eval nohup nice setsid stdbuf time timeout watch xargs find sh bash dash zsh
  if then elif else while until do ! {`.split(/\s+/),
);
const GIT_OPTIONS = /^git(?: (?:-[Cc]|--git-dir|--work-tree) \S+| -\S+)+/;
const REDIRECT = /^[<>]/;
const INSPECTION = /^(?:pwd|ls|git (?:status|diff|log|show|ls-files))(?: |$)|^(?:head|tail|wc)(?: -\w+| \d+)*$/;
/** Arguments that write a file, run a program, or may name something outside the project. */
const UNSAFE_ARGUMENT = / --(?:ou|ext|no-index)|[ =][/~]|[ /]\.\.(?:[ /]|$)|[{}*?[]/;

const tokenize = (line: string): ParseEntry[] => parse(line.replaceAll("\n", " ; "), (name) => `$${name}`);

function wordOf(token: ParseEntry): string | undefined {
  if (typeof token === "string") return token;
  return "pattern" in token ? token.pattern : undefined;
}

function splitAtOperators(tokens: ParseEntry[]): string[][] {
  const commands: string[][] = [[]];
  for (const word of tokens.map(wordOf)) {
    if (word === undefined) commands.push([]);
    else commands.at(-1)?.push(word);
  }
  return commands.filter((words) => words.length > 0);
}

interface PlainLine {
  commands: string[];
  /** The files that `>` and `>>` write to. */
  writes: string[];
}

const operatorOf = (token: ParseEntry | undefined): string =>
  typeof token === "object" && "op" in token ? token.op : "";

/** What a line does, or nothing if it does more than chain, pipe and redirect literal commands. */
export function readPlainLine(text: string): PlainLine | undefined {
  const line = text.replaceAll(" \\\n", " ");
  if (EXPANSION.test(line)) return undefined;
  const pending = tokenize(line.replace(HARMLESS_REDIRECT, " "));
  const tokens: ParseEntry[] = [];
  const writes: string[] = [];
  for (let token = pending.shift(); token !== undefined; token = pending.shift()) {
    const operator = operatorOf(token);
    if (operator === ">" || operator === ">>") {
      const target = pending.shift();
      if (typeof target !== "string" || !LITERAL_PATH.test(target)) return undefined;
      writes.push(target);
    } else if (typeof token === "string" || operator === "glob" || SEPARATORS.has(operator)) tokens.push(token);
    else return undefined;
  }
  const commands = splitAtOperators(tokens).map((words) => words.join(" "));
  // After a change of folder, there is no telling where a redirect lands.
  const targetUnknown = writes.length > 0 && commands.some((command) => /\b(?:cd|pushd|popd)\b/.test(command));
  return commands.length === 0 || targetUnknown ? undefined : { commands, writes };
}

/** Everything that a line might do, even inside substitutions and wrappers. Deny rules use it, so it lists too much. */
interface PossibleEffects extends PlainLine {
  /** The words that may name a file to read. */
  reads: string[];
}

function scanCommand([first = "", ...rest]: string[], found: PossibleEffects): void {
  const program = basename(first);
  const wraps = WRAPPERS.has(program) || /^\w+=/.test(first);
  // A wrapper's own options are unknown, so the wrapped command may start at any word.
  const starts = [first, ...(wraps ? rest : [])];
  const commands = starts.map((word, at) => [basename(word), ...rest.slice(at)].join(" "));
  found.commands.push(...commands.flatMap((command) => [command, command.replace(GIT_OPTIONS, "git")]));
  if (program !== "echo" && program !== "printf") found.reads.push(...rest);
  for (const script of wraps ? rest : []) if (/[\s;|&<>]/.test(script)) scanLine(script, found);
}

function withoutRedirects(tokens: ParseEntry[], found: PossibleEffects): ParseEntry[] {
  const kept: ParseEntry[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const [token, next] = [tokens[at] as ParseEntry, tokens[at + 1]];
    const target = REDIRECT.test(operatorOf(token)) && operatorOf(token) !== "<(" && next && wordOf(next);
    if (!target) {
      kept.push(token);
      continue;
    }
    if (/^\d$/.test(String(kept.at(-1)))) kept.pop();
    found[operatorOf(token).startsWith("<") ? "reads" : "writes"].push(target);
    at++;
  }
  return kept;
}

export function scanLine(
  line: string,
  found: PossibleEffects = { commands: [], reads: [], writes: [] },
): PossibleEffects {
  // `#` is removed so that a comment cannot hide later lines, and the `$` of `${` because the parser can throw on it.
  const literal = line.replace(/\\\n|#|\$(?=\{)/g, "");
  const exposed = literal.replace(/["']/g, "").replace(/`|\$\(/g, " ; ");
  for (const reading of /`|\$\(|\n/.test(literal) ? [literal, exposed] : [literal]) {
    for (const words of splitAtOperators(withoutRedirects(tokenize(reading), found))) {
      scanCommand(words, found);
    }
  }
  return found;
}

export const onlyInspects = (command: string): boolean => INSPECTION.test(command) && !UNSAFE_ARGUMENT.test(command);

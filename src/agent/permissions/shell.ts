import { basename } from "node:path";
import { type ParseEntry, parse } from "shell-quote";

const SEPARATORS = new Set(["&&", "||", ";", "|"]);
const HARMLESS_REDIRECT = /\s(?:2>&1|[12]?>\s*\/dev\/null)(?=[\s;|&]|$)/g;
/** Substitutions, variables and split words: the shell would run something other than the words that we see. */
const EXPANSION = /`|\$[\w({['"@*#?!$-]|\\\n/;
const LITERAL_PATH = /^[^~[{\\;]+$/;
const WRAPPER = /^(?:sudo|env|command|exec|nohup|nice|time|timeout|xargs|eval|if|then|else|while|do|!|\{)$/;
const SHELL = /^(?:ba|da|z)?sh$/;
const INSPECTION = /^(?:pwd|ls|git (?:status|diff|log|show|ls-files))(?: |$)|^(?:head|tail|wc)(?: -\w+| \d+)*$/;
/** Arguments that write a file, run a program, or may name something outside the project. */
const OVERREACH = / --(?:ou|ext|no-index)|[ =][/~]|[ /]\.\.(?:[ /]|$)|[{}*?[]/;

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

export interface PlainLine {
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
  const lost = writes.length > 0 && commands.some((command) => /\b(?:cd|pushd|popd)\b/.test(command));
  return commands.length === 0 || lost ? undefined : { commands, writes };
}

function unwrap([first = "", ...rest]: string[]): string[] {
  const program = basename(first);
  const command = [program, ...rest].join(" ");
  if (SHELL.test(program)) return [command, ...rest.flatMap(possibleCommands)];
  if (!WRAPPER.test(program) && !/^\w+=/.test(first)) return [command];
  // A wrapper's own options are unknown, so the wrapped command may start at any word.
  return [command, ...rest.map((word, start) => [basename(word), ...rest.slice(start + 1)].join(" "))];
}

/** Whatever a line seems to run, inside substitutions and wrappers too. It errs towards too many, for deny rules. */
export function possibleCommands(line: string): string[] {
  // Without `#`, a comment cannot hide the lines after it; without `${`, the parser has nothing to reject.
  const literal = line.replace(/\\\n|#|\$(?=\{)/g, "");
  const exposed = literal.replace(/["']/g, "").replace(/`|\$\(/g, " ; ");
  const readings = /`|\$\(|\n/.test(literal) ? [literal, exposed] : [literal];
  return readings.flatMap((reading) => splitAtOperators(tokenize(reading))).flatMap(unwrap);
}

export const onlyInspects = (command: string): boolean => INSPECTION.test(command) && !OVERREACH.test(command);

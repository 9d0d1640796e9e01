import { basename } from "node:path";
import { type ParseEntry, parse } from "shell-quote";

const SEPARATORS = new Set(["&&", "||", ";", "|"]);
const HARMLESS_REDIRECT = /\s(?:2>&1|[12]?>\s*\/dev\/null)(?=[\s;|&]|$)/g;
/** Substitutions, variables and continued lines: the shell would run something other than the words that we see. */
const EXPANSION = /`|\$[\w({['"@*#?!$-]|\\\n/;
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

/** The commands that a line runs, or nothing if the line does more than chain and pipe literal commands. */
export function plainCommands(line: string): string[] | undefined {
  if (EXPANSION.test(line)) return undefined;
  const tokens = tokenize(line.replace(HARMLESS_REDIRECT, " "));
  const isPlain = (token: ParseEntry) =>
    typeof token === "string" || ("op" in token && (token.op === "glob" || SEPARATORS.has(token.op)));
  const commands = splitAtOperators(tokens).map((words) => words.join(" "));
  return tokens.every(isPlain) && commands.length > 0 ? commands : undefined;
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

import { parse } from "shell-quote";
import type { Command } from "../../../core/formats/values.ts";
import { invalid } from "../../../util/errors.ts";
import { shellWord } from "../../../util/text.ts";

/** A server's command as the user typed it. */
export interface CommandLine {
  /** Where a leading `cd` goes. */
  folder: string;
  /** The leading `NAME=value` words. */
  assignments: Record<string, string>;
  /** The shell variables that it reads. In `words` and `assignments` each stands as `${NAME}`. */
  variables: string[];
  words: string[];
  /** The text after any `cd`, when only a shell can run it: it has a pipe, a glob, `&&` or `$(…)`. */
  script: string | undefined;
}

const LEADING_CD = /^\s*cd\s+("[^"$`]+"|'[^']+'|[^\s;&|$`"']+)\s*(?:&&|;)/;
const SHELL_VARIABLE = /(?<!\$)\$\{(?!project\})\w+\}/;

export function readCommandLine(text: string): CommandLine {
  const [cd = "", folder = "."] = LEADING_CD.exec(text) ?? [];
  const rest = text.slice(cd.length).trim();
  const variables = new Set<string>();
  let tokens: ReturnType<typeof parse>;
  try {
    tokens = parse(rest, (name) => {
      const plain = /^[A-Za-z_]\w*/.exec(name)?.[0];
      if (plain && plain !== "project") variables.add(plain);
      return name ? `\${${name}}` : "$";
    });
  } catch {
    throw invalid("the command has a `${` that does not end", "Check its quoting.");
  }
  const words = tokens.filter((token) => typeof token === "string");
  const script = words.length < tokens.length || /`|\$\(|\$\{\w+[^\w}]|\n/.test(rest) ? rest : undefined;
  const assignments: Record<string, string> = {};
  if (words[0] === "env" && words[1]?.includes("=")) words.shift();
  while (/^[A-Za-z_]\w*=/.test(words[0] ?? "")) {
    const [name = "", value = ""] = (words.shift() as string).split(/=(.*)/s);
    assignments[name] = value;
  }
  return { folder: folder.replace(/^(["'])(.*)\1$/, "$2"), assignments, variables: [...variables], words, script };
}

const quoted = (word: string) =>
  SHELL_VARIABLE.test(word) ? `"${word.replace(/["\\`]|\$(?!\{\w+\})/g, "\\$&")}"` : shellWord(word);

/** A step's `command` and `env`: a list, unless a shell has to fill in a variable. */
export function toLaunch(words: string[], env: Record<string, string>): { command: Command; env?: typeof env } {
  const entries = Object.entries(env);
  if (![...words, ...Object.values(env)].some((word) => SHELL_VARIABLE.test(word))) {
    return { command: words, ...(entries.length > 0 && { env }) };
  }
  return { command: [...entries.map(([name, value]) => `${name}=${quoted(value)}`), ...words.map(quoted)].join(" ") };
}

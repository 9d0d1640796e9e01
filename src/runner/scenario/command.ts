import type * as z from "zod";
import type { Command, launchKeys } from "../../core/formats/values.ts";
import { VARIABLE } from "../../core/formats/variables.ts";
import { isRecord } from "../../util/json.ts";
import { shellWord } from "../../util/text.ts";
import { passesStatusOn } from "../process/ending.ts";
import type { Program } from "../process/processes.ts";
import { asText, expand, expandText, type Lookup } from "./variables.ts";

/** Lets `run: [a, b]` stand for `run: {command: [a, b]}`. */
export const commandShorthand = (value: unknown) => (isRecord(value) ? value : { command: value });

/** The program that a step's unexpanded options name. */
export function programFor(options: z.infer<z.ZodObject<typeof launchKeys>>, lookup: Lookup): Program {
  const { command, cwd, env } = options;
  const replacesShell = typeof command === "string" && isOneProgram(command.trim());
  const argv = toArgv(replacesShell ? `exec ${command.trimStart()}` : command, lookup);
  return { ...expand({ cwd, env }, lookup), argv, replacesShell };
}

/** Words, quotes and redirections, with nothing that joins two commands. */
const SIMPLE_COMMAND = /^(?:[<>]&|[^;&|()`#\n'"\\]|'[^']*'|"(?:[^"`\\]|\\.)*"|\\.)+$/;

/** What a shell does itself, and so cannot `exec`. */
const BUILT_IN = new Set(
  `. alias bg break builtin cd command continue declare echo eval exec exit export false fg getopts hash jobs kill let
  local printf pwd read readonly return set shift shopt source test times trap true type typeset ulimit umask unalias
  unset wait`.split(/\s+/),
);

/** Whether the shell can give way to the program, so that ft sees how it ends as it would for a list. */
function isOneProgram(script: string): boolean {
  const program = /^([\w.][\w.+-]*|[^\s=<>]*\/[^\s=<>]*)(?=\s|$)/.exec(script)?.[0];
  return !!program && !BUILT_IN.has(program) && !passesStatusOn(program) && SIMPLE_COMMAND.test(script);
}

const SHELL = process.platform === "win32" ? "sh" : "/bin/sh";

/** An unexpanded command as the argv to start. A list is argv; a string goes to the shell. */
export const toArgv = (command: Command, lookup: Lookup): string[] =>
  typeof command === "string" ? [SHELL, "-c", expandScript(command, lookup)] : expand(command, lookup);

export const commandText = (command: Command): string => (typeof command === "string" ? command : command.join(" "));

// Sticky pieces of shell syntax that change how a value must be quoted.
const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*(['"\\]?)([A-Za-z_][\w-]*)['"]?/y;
const COMMENT = /(?<=^|[\s;])#.*/y;
const VARIABLE_HERE = new RegExp(VARIABLE.source, "y");

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Follows one character into or out of quotes, brackets and command substitutions. */
function followNesting(open: string[], character: string, previous: string | undefined): void {
  const inside = open.at(-1);
  if (character === (inside === "(" ? ")" : inside)) open.pop();
  else if (inside === "'") return;
  else if (character === "`" || (character === "(" && previous === "$")) open.push(character);
  else if (inside !== '"' && "'\"(".includes(character)) open.push(character);
}

/**
 * Puts values into a shell script as text. Each is assigned to a shell variable first and only referred to in the
 * script, so that the shell never parses it, even where the quoting is misjudged.
 */
function expandScript(script: string, lookup: Lookup): string {
  const assignments: string[] = [];
  const refer = (name: string, quote: string) => {
    const value = lookup(name);
    if (value === undefined) return undefined;
    assignments.push(`ft_value_${assignments.length}=${shellWord(asText(value))}; `);
    return `${quote}\${ft_value_${assignments.length - 1}}${[...quote].reverse().join("")}`;
  };
  const expandDocument = (body: string, quoted: boolean) => {
    if (!quoted) return expandText(body, (name) => refer(name, ""));
    // The quotes were taken off the delimiter so that references work, so the rest is escaped instead.
    const pieces = body.split(new RegExp(VARIABLE.source));
    const literal = (text: string) => text.replace(/[$`\\]/g, "\\$&");
    let text = literal(pieces[0] as string);
    for (let at = 1; at < pieces.length; at += 3) {
      const [escaped, name, after] = pieces.slice(at, at + 3) as [string, string, string];
      text += ((escaped ? undefined : refer(name, "")) ?? literal(`\${${name}}`)) + literal(after);
    }
    return text;
  };

  const open: string[] = [];
  const documents: { end: string; quoted: boolean }[] = [];
  let output = "";
  let index = 0;
  const emit = (text: string, length = text.length) => {
    output += text;
    index += length;
  };
  while (index < script.length) {
    const character = script[index] as string;
    const inside = open.at(-1);
    const bare = inside !== "'" && inside !== '"';
    const variable = matchAt(VARIABLE_HERE, script, index);
    const document = bare && matchAt(HERE_DOCUMENT, script, index);
    const comment = bare && matchAt(COMMENT, script, index);
    if (variable) {
      const quote = bare ? '"' : inside === "'" ? `'"` : "";
      emit(
        expandText(variable[0], (name) => refer(name, quote)),
        variable[0].length,
      );
    } else if (comment) emit(comment[0]);
    else if (document) {
      documents.push({ end: document[2] as string, quoted: Boolean(document[1]) });
      emit(document[0].replace(/['"\\]/g, ""), document[0].length);
    } else if (character === "\\" && inside !== "'") emit(script.slice(index, index + 2));
    else {
      followNesting(open, character, script[index - 1]);
      emit(character);
      for (const { end, quoted } of bare && character === "\n" ? documents.splice(0) : []) {
        const rest = script.slice(index);
        const body = new RegExp(`^[^]*?(?<=^|\\n)\\t*${end}(?:\\n|$)`).exec(rest)?.[0] ?? rest;
        emit(expandDocument(body, quoted), body.length);
      }
    }
  }
  return assignments.join("") + output;
}

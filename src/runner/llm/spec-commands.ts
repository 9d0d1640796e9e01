import { splitFences } from "../../core/formats/markdown.ts";

const SHELL_FENCE = /^(sh|bash|zsh|shell|console)\b/;
const SEPARATOR = /&&|\|\||[|;]/;
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'/gs;
const HERE_DOCUMENT = /<<-?\s*(["']?)(\w+)\1(.*)\n[\s\S]*?\n\s*\2[ \t]*$/gm;
/** A program and, when it is a plain word, its first argument. */
const COMMAND_START = /^(?:\$ )?(?:\w+=\S* +)*([a-z./][\w./-]*)(?=\s|$)(?: +([\w./:@=-]+)(?=\s|$))?/;
/** ft does the committing, and the rest are words of the shell, not programs. */
const NEVER = new Set("git sudo if then else elif fi for while until do done case esac".split(" "));

const looksLikeCommand = (code: string) => /^\S*[^\s:] +[^\s=!<>]/.test(code);

function commandsIn(script: string): string[] {
  const flat = script
    .replace(HERE_DOCUMENT, "$3")
    .replace(/(^|\s)#.*/g, "$1")
    .replace(/\\\n/g, " ")
    .replace(QUOTED, '""');
  return flat
    .split("\n")
    .flatMap((line) => line.split(SEPARATOR))
    .flatMap((command) => {
      const [, program, argument] = COMMAND_START.exec(command.trim()) ?? [];
      return program && !NEVER.has(program) ? [argument ? `${program} ${argument}` : program] : [];
    });
}

/** The first words of each command that a prose spec shows, in a shell fence or as inline code with an argument. */
export function specCommands(text: string): string[] {
  const { fences, prose } = splitFences(text);
  const scripts = fences.filter(({ info }) => SHELL_FENCE.test(info)).map((fence) => fence.text);
  const inline = [...prose.join("\n").matchAll(/`([^`\n]+)`/g)].map(([, code]) => code as string);
  return [...new Set([...scripts, ...inline.filter(looksLikeCommand)].flatMap(commandsIn))];
}

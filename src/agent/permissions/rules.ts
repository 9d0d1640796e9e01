import picomatch from "picomatch";
import type { Paths } from "../project/paths.ts";
import { AgentError } from "../support/errors.ts";
import { realPath } from "../support/files.ts";
import type { Action } from "./action.ts";
import { onlyInspects, possibleCommands, readPlainLine } from "./shell.ts";

/** `tool`, or `tool(pattern)`. */
export interface Rule {
  tool: string;
  pattern: string | undefined;
}

// The `.claude` folder is shared with Claude Code, and a deny rule written for it must hold here too.
const CLAUDE_CODE_NAMES = new Map([
  ["Read", "read_file"],
  ["Write", "write_file"],
  ["Edit", "edit_file"],
  ["Glob", "list_files"],
  ["Grep", "grep_search"],
  ["Bash", "run_shell"],
  ["WebFetch", "web_fetch"],
  ["Skill", "skill"],
  ["Agent", "agent"],
  ["Task", "agent"],
]);

export function parseRule(text: string): Rule {
  // A no-break space, pasted from a web page, would leave a deny rule that matches nothing.
  const spaced = text.replaceAll("\u00a0", " ").trim();
  const [, name, pattern] = /^([\w.*-]+)(?:\((.+)\))?$/s.exec(spaced) ?? [];
  if (!name) throw new AgentError(`"${text}" is not a rule. Write tool, tool(exact) or tool(prefix*).`);
  return { tool: CLAUDE_CODE_NAMES.get(name) ?? name, pattern };
}

function matchesText(pattern: string, text: string): boolean {
  const [, command] = /^(.*)[ :]\*$/s.exec(pattern) ?? [];
  if (command !== undefined && (text === command || text.startsWith(`${command} `))) return true;
  return pattern.endsWith("*") ? text.startsWith(pattern.slice(0, -1)) : text === pattern;
}

/** `mcp__server` stands for all of that server's tools. */
export const namesTool = ({ tool }: Rule, name: string): boolean =>
  matchesText(tool, name) || (tool.startsWith("mcp__") && name.startsWith(`${tool}__`));

function matchesPath(pattern: string, path: string, paths: Paths): boolean {
  const { base, glob } = picomatch.scan(pattern);
  const named = paths.resolve(base);
  return [named, realPath(named)].some((root) => {
    if (path === root) return glob === "" || glob === "**";
    if (!path.startsWith(root.replace(/\/?$/, "/"))) return false;
    const rest = path.slice(root.length).replace(/^\//, "");
    return glob === "" || matchesText(glob, rest) || picomatch.isMatch(rest, glob, { dot: true });
  });
}

function matchesOther(pattern: string, { effect, subject }: Action): boolean {
  if (effect !== "fetch" || !pattern.startsWith("domain:")) return matchesText(pattern, subject);
  return URL.canParse(subject) && `domain:${new URL(subject).hostname}` === pattern;
}

const isOnFile = ({ effect }: Action): boolean => effect === "read" || effect === "write";

/** The user's allow and deny rules. Allowing needs certainty; denying needs only a likeness. */
export class Rules {
  constructor(
    private readonly lists: { allow: Rule[]; deny: Rule[] },
    private readonly paths: Paths,
  ) {}

  allows(action: Action): boolean {
    const rules = this.lists.allow.filter((rule) => namesTool(rule, action.tool));
    const patterns = rules.flatMap((rule) => rule.pattern ?? []);
    if (patterns.length < rules.length || patterns.includes("*")) return true;
    if (action.effect === "shell") return this.#allowsLine(action.subject, patterns);
    if (!isOnFile(action)) return patterns.some((pattern) => matchesOther(pattern, action));
    const target = realPath(this.paths.resolve(action.subject));
    return patterns.some((pattern) => matchesPath(pattern, target, this.paths));
  }

  denies(action: Action): boolean {
    // A file that one tool may not change, the other may not change either.
    const kin = action.effect === "write" ? ["write_file", "edit_file"] : [action.tool];
    return this.lists.deny.some((rule) => {
      if (rule.pattern === undefined || rule.pattern === "*") return namesTool(rule, action.tool);
      return kin.some((tool) => namesTool(rule, tool)) && this.#resembles(rule.pattern, action);
    });
  }

  /** Listings and searches leave out the files that may not be read. */
  hides(path: string): boolean {
    return this.denies({ tool: "read_file", effect: "read", subject: path, input: {} });
  }

  /** Whether a shell line only looks at things. With a file to keep unread, no line is that harmless. */
  isHarmless(line: string): boolean {
    if (this.lists.deny.some((rule) => namesTool(rule, "read_file"))) return false;
    const plain = readPlainLine(line);
    return plain?.writes.length === 0 && plain.commands.every(onlyInspects);
  }

  /** Every command of the line needs a rule, and a redirect needs one for writing its file. */
  #allowsLine(line: string, patterns: string[]): boolean {
    if (patterns.includes(line)) return true;
    const plain = readPlainLine(line);
    if (!plain?.commands.every((command) => patterns.some((pattern) => matchesText(pattern, command)))) return false;
    const writes = plain.writes.map((subject): Action => ({ tool: "write_file", effect: "write", subject, input: {} }));
    return writes.every((write) => this.allows(write) && !this.denies(write));
  }

  #resembles(pattern: string, action: Action): boolean {
    if (action.effect === "shell") {
      return [action.subject, ...possibleCommands(action.subject)].some((command) => matchesText(pattern, command));
    }
    if (!isOnFile(action)) return matchesOther(pattern, action);
    const named = this.paths.resolve(action.subject);
    return [named, realPath(named)].some((path) => matchesPath(pattern, path, this.paths));
  }
}

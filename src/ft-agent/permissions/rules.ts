import { existsSync } from "node:fs";
import picomatch from "picomatch";
import { AgentError } from "../support/errors.ts";
import { type Paths, realPath } from "../support/files.ts";
import { wireName } from "../support/text.ts";
import { onlyInspects, readPlainLine, scanLine } from "./shell.ts";

/** What a tool call would do, in the terms that permission is decided in. */
export interface Action {
  tool: string;
  /** `internal` touches only the agent's own state; `external` is a call to an MCP server. */
  effect: "internal" | "read" | "fetch" | "write" | "shell" | "external";
  /** The call's main argument: a path, a command, a URL. */
  subject: string;
  input: unknown;
}

export const onlyLooks = (effect: Action["effect"] | undefined): boolean => effect === "read" || effect === "fetch";

export type Mode = "default" | "acceptEdits" | "bypassPermissions" | "dontAsk" | "plan" | "auto";

/** `*` stands for any text. A last ` *` or `:*` also stands for no arguments at all. */
function matchesText(pattern: string, text: string): boolean {
  const [, command] = /^(.*)[ :]\*$/s.exec(pattern) ?? [];
  const readings = command === undefined ? [pattern] : [pattern, command, `${command} *`];
  return readings.some((each) => matchesPieces(each.split("*"), text));
}

function matchesPieces([first = "", ...rest]: string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found === -1) return false;
    at = found + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

function matchesUrl(pattern: string, url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname, href } = new URL(url);
  if (!pattern.startsWith("domain:")) return matchesText(pattern, href) || url === pattern;
  return matchesText(pattern.toLowerCase(), `domain:${hostname.replace(/\.$/, "")}`);
}

function matchesPath(pattern: string, path: string, paths: Paths): boolean {
  const { base, glob } = picomatch.scan(pattern);
  const named = paths.resolve(base);
  const isPrefix = /^[^*]*\*$/.test(glob);
  return [named, realPath(named)].some((root) => {
    if (path === root) return glob === "" || glob === "**";
    if (!path.startsWith(root.replace(/\/?$/, "/"))) return false;
    const rest = path.slice(root.length).replace(/^\//, "");
    return glob === "" || (isPrefix && matchesText(glob, rest)) || picomatch.isMatch(rest, glob, { dot: true });
  });
}

/** Adds Claude Code's meanings of a deny pattern: `.env` matches in any folder, and `/src` starts at the project. */
function pathReadings(pattern: string): string[] {
  if (/^\/[^/]/.test(pattern)) return [pattern, `.${pattern}`];
  return /^[^/~]+\/?$/.test(pattern) ? [pattern, `**/${pattern.replace(/\/$/, "")}/**`, `**/${pattern}`] : [pattern];
}

/** `tool`, or `tool(pattern)`. */
interface Rule {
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
  return { tool: CLAUDE_CODE_NAMES.get(name) ?? wireName(name), pattern };
}

/** `mcp__server` stands for all of that server's tools. */
export const namesTool = ({ tool }: Rule, name: string): boolean =>
  matchesText(tool, name) || (tool.startsWith("mcp__") && name.startsWith(`${tool}__`));

const matchesOther = (pattern: string, { effect, subject }: Action): boolean =>
  (effect === "fetch" ? matchesUrl : matchesText)(pattern, subject);

const reading = (subject: string): Action => ({ tool: "read_file", effect: "read", subject, input: {} });
const writing = (subject: string): Action => ({ tool: "write_file", effect: "write", subject, input: {} });

const isOnFile = ({ effect }: Action): boolean => effect === "read" || effect === "write";

/** The user's allow and deny rules. An allow rule must certainly match; a deny rule applies if it might. */
export class Rules {
  constructor(
    private readonly lists: { allow: Rule[]; ask?: Rule[]; deny: Rule[] },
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
    return this.#matchesAny(this.lists.deny, action);
  }

  /** Whether the person wants to be asked, whatever allows the action. */
  asks(action: Action): boolean {
    return this.#matchesAny(this.lists.ask ?? [], action);
  }

  /** Listings and searches leave out the files that may not be read. */
  hides(path: string): boolean {
    return this.denies(reading(path));
  }

  /** Whether a shell line only looks at things. If any file may not be read, no line counts as harmless. */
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
    return plain.writes.map(writing).every((write) => this.allows(write) && !this.denies(write));
  }

  #matchesAny(list: Rule[], action: Action): boolean {
    const isWhole = (rule: Rule) => rule.pattern === undefined || rule.pattern === "*";
    if (list.some((rule) => isWhole(rule) && namesTool(rule, action.tool))) return true;
    const narrow = list.filter((rule) => !isWhole(rule));
    if (narrow.length === 0) return false;
    return this.#impliedActions(action).some((each) => {
      // A rule for write_file also applies to edit_file, and the other way round.
      const tools = each.effect === "write" ? ["write_file", "edit_file"] : [each.tool];
      const rules = narrow.filter((rule) => tools.some((tool) => namesTool(rule, tool)));
      return rules.some(({ pattern = "" }) => this.#matchesLoosely(pattern, each));
    });
  }

  /** A shell line stands for each command in it, and for the files that it names or redirects to. */
  #impliedActions(action: Action): Action[] {
    if (action.effect !== "shell") return [action];
    const { commands, reads, writes } = scanLine(action.subject);
    const files = reads.filter((word) => word.includes("*") || existsSync(this.paths.resolve(word)));
    const parts = commands.map((subject) => ({ ...action, subject }));
    return [action, ...parts, ...files.map(reading), ...writes.map(writing)];
  }

  #matchesLoosely(pattern: string, action: Action): boolean {
    if (!isOnFile(action)) return matchesOther(pattern, action);
    const named = this.paths.resolve(action.subject);
    const places = [named, realPath(named)];
    return pathReadings(pattern).some((glob) => places.some((path) => matchesPath(glob, path, this.paths)));
  }
}

import picomatch from "picomatch";
import type { Paths } from "../project/paths.ts";
import { realPath } from "../support/files.ts";

/** `*` stands for any text. A last ` *` or `:*` also stands for no arguments at all. */
export function matchesText(pattern: string, text: string): boolean {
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

export function matchesUrl(pattern: string, url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname, href } = new URL(url);
  if (!pattern.startsWith("domain:")) return matchesText(pattern, href) || url === pattern;
  return matchesText(pattern.toLowerCase(), `domain:${hostname.replace(/\.$/, "")}`);
}

export function matchesPath(pattern: string, path: string, paths: Paths): boolean {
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

/** To Claude Code, `.env` is that name in any folder and `/src` starts at the project. A deny rule means those too. */
export function pathReadings(pattern: string): string[] {
  if (/^\/[^/]/.test(pattern)) return [pattern, `.${pattern}`];
  return /^[^/~]+\/?$/.test(pattern) ? [pattern, `**/${pattern.replace(/\/$/, "")}/**`, `**/${pattern}`] : [pattern];
}

import { homedir } from "node:os";

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * Makes the function that writes each folder's path as its name, and the user's home as `~`. The longest path wins,
 * and only a whole path matches: with a home of /root, neither /rootfs nor /srv/root changes.
 */
export function namePaths(paths: Record<string, string>): (text: string) => string {
  const names = new Map<string, string>();
  for (const [name, path] of Object.entries({ ...paths, "~": homedir() })) {
    if (path.length > 1 && !names.has(path)) names.set(path, name);
  }
  if (names.size === 0) return (text) => text;
  const choices = [...names.keys()].sort((a, b) => b.length - a.length).map(escaped);
  // An escape or a colour code before the path ends in a letter, yet is no part of a longer path.
  const start = String.raw`(?<![\w.~}-](?<!\\[nrt]|\[[\d;]{0,20}[A-Za-z]))`;
  const pattern = new RegExp(`${start}(?:${choices.join("|")})(?![\\w-]|\\.\\w)`, "g");
  return (text) => text.replace(pattern, (path) => names.get(path) as string);
}

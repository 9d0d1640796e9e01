import { once } from "node:events";
import { lstatSync } from "node:fs";
import { basename, relative, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { watch } from "chokidar";
import { gitFields } from "../../git/run.ts";
import type { Suite } from "../../suite/locate.ts";
import { messageOf } from "../../util/errors.ts";

/** Just over the time in which chokidar drops a file's second change, so that a save is read whole. */
const SETTLE_MS = 60;

const NEVER_WATCHED = /(^|\/)(\.git|node_modules|__pycache__|\.DS_Store|4913|\.#[^/]*|#[^/]*#|[^/]*(\.sw.|\.tmp|~))$/;

/** Gives the function that waits for the next edits, as paths from the root. Those made meanwhile are not lost. */
export async function watchEdits(suite: Suite): Promise<() => Promise<string[]>> {
  const { root, context, layout } = suite;
  const listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const ignored = suite.inRepository ? await gitFields(suite, listing) : [];
  const unwatched = new Set([
    layout.reports,
    ...ignored.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1)),
  ]);
  const fromRoot = (path: string) => relative(root, path).replaceAll(sep, "/");
  const isLeftOut = (path: string) =>
    NEVER_WATCHED.test(path) || (unwatched.has(path) && !`${suite.name}/`.startsWith(`${path}/`));
  const watcher = watch(root, {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path) => isLeftOut(fromRoot(path)),
  });
  context.onAbort(() => void watcher.close());
  const edited = new Set<string>();
  let wake = () => {};
  const seen = new Map<string, string>();
  const note = (path: string) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const version = `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
    if (stats?.isDirectory() || seen.get(path) === version) return;
    seen.set(path, version);
    edited.add(fromRoot(path));
    wake();
  };
  watcher.on("all", (event, path) => event.endsWith("Dir") || note(path));
  // chokidar reports no change that keeps the file's time, such as `chmod` or `cp -p`.
  watcher.on("raw", (event, name, details) => {
    const { watchedPath = "" } = details as { watchedPath?: string };
    if (event === "change" && basename(watchedPath) === name) note(watchedPath);
  });
  await once(watcher, "ready");
  watcher.on("error", (error) => context.notice(`An edit may go unseen: ${messageOf(error)}`));

  return async () => {
    if (!edited.size)
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    await sleep(SETTLE_MS, undefined, { signal: context.signal });
    const paths = [...edited];
    edited.clear();
    return paths;
  };
}

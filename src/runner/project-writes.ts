// All scenarios share ${project}, so a file that one of them writes there can make another pass or fail.
import { type FSWatcher, readdirSync, realpathSync, watch } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Launch, Launcher } from "./process/launcher.ts";

/** Installed packages and caches: too many to watch, or written as a matter of course. */
const LEFT_OUT = /^(node_modules|\.git|\.venv|venv|__pycache__|\.cache|\.\w+_cache|\.ft-servers|target|\.gradle)$/;

const MOST_FOLDERS = 2000;
const MOST_WRITES = 20;

export interface ProjectWrite {
  /** From the project's root, with forward slashes. */
  path: string;
  /** The scenario's step that was running. */
  step: string | undefined;
}

export class ProjectWatch {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly listeners = new Set<(path: string) => void>();

  /** `ownFolders` are those that ft itself writes to. */
  constructor(
    private readonly project: string,
    ownFolders: string[],
  ) {
    const folders = [project];
    for (const folder of folders) {
      if (this.watchers.size >= MOST_FOLDERS) break;
      for (const entry of this.add(folder)) if (!ownFolders.includes(entry)) folders.push(entry);
    }
  }

  /** Gives the folders inside it. One that cannot be watched is passed over, since this only ever warns. */
  private add(folder: string): string[] {
    if (this.watchers.has(folder)) return [];
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        if (!name || LEFT_OUT.test(name)) return;
        for (const listener of this.listeners)
          listener(relative(this.project, join(folder, name)).replaceAll(sep, "/"));
      });
      this.watchers.set(
        folder,
        watcher.on("error", () => {}),
      );
      const entries = readdirSync(folder, { withFileTypes: true });
      return entries
        .filter((entry) => entry.isDirectory() && !LEFT_OUT.test(entry.name))
        .map(({ name }) => join(folder, name));
    } catch {
      return [];
    }
  }

  /** Also watches the folder of each program that is started, since an installed server may keep its data there. */
  around(launcher: Launcher): Launcher {
    const follow = (launch: Launch) => {
      for (const word of launch.argv.filter((one) => isAbsolute(one) && one.startsWith(this.project + sep))) {
        try {
          const folder = dirname(realpathSync(word));
          if (folder.startsWith(this.project + sep)) this.add(folder);
        } catch {}
      }
      return launch;
    };
    return {
      ...launcher,
      withPipes: (launch) => launcher.withPipes(follow(launch)),
      onTerminal: (launch, size) => launcher.onTerminal(follow(launch), size),
    };
  }

  /** Collects what changes until the function that it gives is called. The system does not say who wrote a file. */
  during(currentStep: () => string | undefined): () => Promise<ProjectWrite[]> {
    const writes = new Map<string, ProjectWrite>();
    const listener = (path: string) => {
      if (!writes.has(path) && writes.size < MOST_WRITES) writes.set(path, { path, step: currentStep() });
    };
    this.listeners.add(listener);
    return async () => {
      await nextTurn();
      this.listeners.delete(listener);
      return [...writes.values()];
    };
  }

  close(): void {
    for (const watcher of this.watchers.values()) watcher.close();
  }
}

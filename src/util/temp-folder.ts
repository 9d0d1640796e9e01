import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import type { Context } from "./context.ts";
import { signatureOf } from "./process-id.ts";

/** Says which ft a folder belongs to. A folder without it was kept on purpose, or is not ft's. */
export const OWNER_FILE = ".ft-owner";

interface Owner {
  /** The `OWNER_ID` of that ft. */
  id: string;
  pid: number;
  signature: string | undefined;
  system: string;
}

/** Starts the mark of every process that this ft starts. */
export const OWNER_ID = randomUUID();

/** Where a process id has its meaning. Containers and machines may share one temporary folder. */
function thisSystem(): string {
  if (!existsSync("/proc/self/ns/pid")) return hostname();
  return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
}

export interface TempFolder {
  path: string;
  remove(): void;
  /** Lets the folder outlive the context, and every later run. */
  keep(): void;
}

export function createTempFolder(context: Context, purpose: string): TempFolder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), `ft-${purpose}-`)));
  const erase = () => (context.interrupted.aborted ? eraseInHaste(path, context) : eraseFolder(path));
  const withdraw = context.onAbort(erase);
  const owner: Owner = { id: OWNER_ID, pid: process.pid, signature: signatureOf(process.pid), system: thisSystem() };
  writeFileSync(join(path, OWNER_FILE), JSON.stringify(owner));
  return {
    path,
    keep() {
      withdraw();
      rmSync(join(path, OWNER_FILE), { force: true });
    },
    remove() {
      erase();
      withdraw();
    },
  };
}

/** A process may leave read-only folders behind. */
const FORCED_REMOVAL = 'rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }';

/** Never throws: a folder that stays matters less than the evidence. */
export function eraseFolder(path: string): void {
  const remove = (target: string) => rmSync(target, { recursive: true, force: true, maxRetries: 3 });
  try {
    // The owner's name goes last, so that a later run can finish a removal that was killed.
    for (const name of readdirSync(path)) if (name !== OWNER_FILE) remove(join(path, name));
    remove(path);
  } catch {
    if (existsSync(path)) spawnSync("sh", ["-c", FORCED_REMOVAL, path], { stdio: "ignore" });
  }
}

/** How long all removals together may delay an interrupted ft. */
const HASTE_MS = 1000;
/** Enough for the shell to start `rm`. */
const LEAST_WAIT_MS = 50;
const spentMs = new WeakMap<AbortSignal, number>();

/** A folder with a `node_modules` takes seconds to remove, so its `rm` is left to finish after ft has gone. */
function eraseInHaste(path: string, { interrupted }: Context): void {
  const spent = spentMs.get(interrupted) ?? 0;
  const started = performance.now();
  const timeout = Math.ceil(Math.max(HASTE_MS - spent, LEAST_WAIT_MS));
  const { pid } = spawnSync("sh", ["-c", `{ ${FORCED_REMOVAL}; } & wait`, path], { stdio: "ignore", timeout });
  spentMs.set(interrupted, spent + performance.now() - started);
  if (!pid) eraseFolder(path);
}

/** The id of the ft that left this folder and has died. Undefined in every case of doubt. */
function deadOwnerOf(path: string): string | undefined {
  try {
    const stats = lstatSync(path);
    if (!stats.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) return undefined;
    const { id, pid, signature, system }: Owner = JSON.parse(readFileSync(join(path, OWNER_FILE), "utf8"));
    const known = system === thisSystem() && id.length === OWNER_ID.length && pid > 0;
    return known && signatureOf(pid) !== signature ? id : undefined;
  } catch {
    return undefined;
  }
}

/** This user's temporary folders whose ft was killed. */
export function findAbandonedFolders(): { path: string; ownerId: string }[] {
  let names: string[];
  try {
    names = readdirSync(tmpdir());
  } catch {
    // Some systems let a user write there, but not list it.
    return [];
  }
  return names.flatMap((name) => {
    const path = join(tmpdir(), name);
    const ownerId = name.startsWith("ft-") ? deadOwnerOf(path) : undefined;
    return ownerId ? [{ path, ownerId }] : [];
  });
}

import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Context, TempFolder } from "../../util/context.ts";

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** Known on Linux only, as is `started`. */
  session?: number;
  started?: number;
}

/** Undefined when the process has gone, or is not ours to read. */
function readProcessFile(pid: number | string, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return undefined;
  }
}

function fromProc(): ProcessEntry[] {
  return readdirSync("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? readProcessFile(name, "stat") : undefined;
    if (!stat) return [];
    // The fields follow the program's name, which may itself hold spaces and brackets.
    const fields = stat
      .slice(stat.lastIndexOf(")") + 2)
      .split(" ")
      .map(Number);
    const [, parent = 0, group = 0, session] = fields;
    return [{ pid: Number(name), parent, group, session, started: fields[19] }];
  });
}

function fromPs(): ProcessEntry[] {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid="], { encoding: "utf8" }).trim().split("\n");
  return lines.map((line) => {
    const [pid = 0, parent = 0, group = 0] = line.trim().split(/\s+/).map(Number);
    return { pid, parent, group };
  });
}

/** Empty where the platform will not say. */
function listProcesses(): ProcessEntry[] {
  try {
    return process.platform === "linux" ? fromProc() : fromPs();
  } catch {
    return [];
  }
}

const MAX_SWEEPS = 20;

/** False when there was nothing to signal. */
function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Freezes the chosen processes and their descendants until no new one shows, so that none forks away, then kills. */
function killTrees(choose: (table: ProcessEntry[]) => ProcessEntry[]): void {
  const frozen = new Set<number>();
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    const table = listProcesses();
    const found = new Set([...frozen, ...choose(table).map(({ pid }) => pid)]);
    for (const pid of found) for (const entry of table) if (entry.parent === pid) found.add(entry.pid);
    if (found.size === frozen.size) break;
    for (const pid of found) {
      send(pid, "SIGSTOP");
      frozen.add(pid);
    }
  }
  for (const pid of frozen) send(pid, "SIGKILL");
}

/** Kills a group leader (a detached child, or a pty's process), its group, its session and all their descendants. */
export function killProcessGroup(pid: number): void {
  if (process.platform === "win32") return void spawnSync("taskkill", ["/pid", String(pid), "/T", "/F"]);
  killTrees((table) => table.filter(({ group, session }) => group === pid || session === pid));
  send(-pid, "SIGKILL");
}

/** Whether any process of the group is left. */
export const isGroupAlive = (pid: number): boolean => send(process.platform === "win32" ? pid : -pid, 0);

/** Processes younger than ft that lost their parent, and so were adopted by one of ft's ancestors. */
function orphans(table: ProcessEntry[]): ProcessEntry[] {
  const byPid = new Map(table.map((entry) => [entry.pid, entry]));
  const self = byPid.get(process.pid);
  const adopters = new Set([process.pid]);
  for (const pid of adopters) adopters.add(byPid.get(pid)?.parent ?? 1);
  return table.filter(({ parent, started = 0 }) => adopters.has(parent) && started >= (self?.started ?? Infinity));
}

export const MARK_VARIABLE = "FT_PROCESS_MARK";

/** Kills the processes that inherited this mark, on Linux. A daemon leaves its group, but keeps its environment. */
export function killMarked(mark: string): void {
  const isMarked = ({ pid }: ProcessEntry) => readProcessFile(pid, "environ")?.includes(`${MARK_VARIABLE}=${mark}`);
  if (process.platform === "linux") killTrees((table) => orphans(table).filter(isMarked));
}

/** Kills once, on request or on abort. `release` withdraws the kill of an ended group, whose id may be reused. */
export function killOnce(context: Context, kill: () => void) {
  let live = true;
  const withdraw = context.onAbort(kill);
  const release = () => {
    live = false;
    withdraw();
  };
  return {
    release,
    kill() {
      if (live) kill();
      release();
    },
  };
}

export function removeFolder(folder: TempFolder): void {
  try {
    folder.remove();
  } catch {
    // A process may leave read-only folders behind. If this fails too, the folder stays: the evidence matters more.
    spawnSync("sh", ["-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', folder.path]);
  }
}

import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import type { Context } from "../../util/context.ts";

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** `R` while it computes, `D` while it waits for a disk. */
  state: string;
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

function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`);
  } catch {
    return [];
  }
}

function fromProc(): ProcessEntry[] {
  return readdirSync("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? readProcessFile(name, "stat") : undefined;
    if (!stat) return [];
    // The fields follow the program's name, which may itself hold spaces and brackets.
    const [state = "", ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [parent = 0, group = 0, session] = fields.map(Number);
    return [{ pid: Number(name), parent, group, state, session, started: Number(fields[18]) }];
  });
}

function fromPs(): ProcessEntry[] {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,state="], { encoding: "utf8" }).trim().split("\n");
  return lines.map((line) => {
    const fields = line.trim().split(/\s+/);
    const [pid = 0, parent = 0, group = 0] = fields.map(Number);
    return { pid, parent, group, state: fields[3] ?? "" };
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
export function send(pid: number, signal: NodeJS.Signals | 0): boolean {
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

/** False when no process of the group is left. */
export const signalGroup = (pid: number, signal: NodeJS.Signals | 0): boolean =>
  send(process.platform === "win32" ? pid : -pid, signal);

export const isGroupBusy = (pid: number): boolean =>
  listProcesses().some(({ group, state }) => group === pid && /^[RD]/.test(state));

/** Like `isGroupBusy`, but on Linux it sees past the main thread, where many agents do no work. */
export function isAnyThreadRunning(group: number): boolean {
  const runs = (pid: number, thread: string) => /\) [RD] /.test(readProcessFile(pid, `task/${thread}/stat`) ?? "");
  return listProcesses()
    .filter((entry) => entry.group === group || entry.session === group)
    .some(({ pid, state }) => /^[RD]/.test(state) || threadsOf(pid).some((thread) => runs(pid, thread)));
}

/** ft's own process, and its ancestors. */
function lineage(table: ProcessEntry[]): Set<number> {
  const parents = new Map(table.map(({ pid, parent }) => [pid, parent]));
  const found = new Set([process.pid]);
  for (const pid of found) found.add(parents.get(pid) ?? 1);
  return found;
}

/** Processes younger than ft that lost their parent, and so were adopted by one of ft's ancestors. */
function orphans(table: ProcessEntry[]): ProcessEntry[] {
  const since = table.find(({ pid }) => pid === process.pid)?.started ?? Infinity;
  const adopters = lineage(table);
  return table.filter(({ parent, started = 0 }) => adopters.has(parent) && started >= since);
}

export const MARK_VARIABLE = "FT_PROCESS_MARK";

const hasMark = (pid: number, start: string) =>
  `\0${readProcessFile(pid, "environ")}`.includes(`\0${MARK_VARIABLE}=${start}`);

/** Kills the processes that inherited this mark, on Linux. A daemon leaves its group, but keeps its environment. */
export function killMarked(mark: string): void {
  if (process.platform === "linux") killTrees((table) => orphans(table).filter(({ pid }) => hasMark(pid, mark)));
}

/** Kills this user's processes that a dead ft started, on Linux. They may include the one that started this ft. */
export function killLeftBy(ownerId: string): void {
  if (process.platform !== "linux") return;
  const isOwn = (pid: number) => statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid === process.getuid?.();
  killTrees((table) => {
    const spared = lineage(table);
    return table.filter(({ pid }) => !spared.has(pid) && hasMark(pid, `${ownerId}.`) && isOwn(pid));
  });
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

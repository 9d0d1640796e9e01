// Which of the machine's files a sandbox shows. Nothing is there unless it is named here.
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { PACKAGE_ROOT } from "../../util/package.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/snap"];

/** Programs count the cores and the memory there. */
const HARDWARE = ["/sys/devices/system/cpu", "/sys/fs/cgroup"];

const OF_FT = ["bin", "dist", "fixtures", "node_modules", "package.json"].map((name) => join(PACKAGE_ROOT, name));

/** These hold the criteria of the bundled suites, of which a user's suite may be a copy. */
const CRITERIA_OF_FT = ["suites", "tests/functional", "examples"].map((name) => join(PACKAGE_ROOT, name));

/** `share` is left out, since ~/.local/share holds keys. */
const BESIDE_BIN = ["bin", "lib", "lib64", "libexec", "pyvenv.cfg"];

const isWithin = (folder: string, path: string) => `${path}/`.startsWith(`${folder.replace(/\/$/, "")}/`);
const inSystem = (path: string) => SYSTEM.some((folder) => isWithin(folder, path));

/** A folder on PATH may be absent, or another user's. */
function orNothing<T>(look: () => T[]): T[] {
  try {
    return look();
  } catch {
    return [];
  }
}

const realPaths = (paths: string[]) => paths.flatMap((path) => orNothing(() => [realpathSync.native(path)]));
const entriesOf = (folder: string) => orNothing(() => readdirSync(folder, { withFileTypes: true }));

/** What the programs in a folder need in order to run, where its name shows how they were installed. */
function installationOf(folder: string): string[] | undefined {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return [packages];
  if (basename(folder) === "shims") return [dirname(folder)];
  return basename(folder) === "bin" ? BESIDE_BIN.map((name) => join(dirname(folder), name)) : undefined;
}

function projectOf(path: string): string | undefined {
  if (["package.json", "pyproject.toml"].some((name) => existsSync(join(path, name)))) return path;
  return path === dirname(path) ? undefined : projectOf(dirname(path));
}

export interface Machine {
  /** The PATH of the processes. */
  path: string;
  /** Programs and scripts that the user has named by their paths. */
  programs: string[];
  /** Nothing that holds one of these is shown for a program's sake. */
  private: string[];
  keys: string[];
}

/** The files of ft, of Node, of the named programs and of all those on PATH. */
function findPrograms({ path, programs }: Machine, hidden: string[]): Set<string> {
  const found = new Set<string>();
  const isHarmless = (folder: string) => !hidden.some((one) => isWithin(realPaths([folder])[0] ?? folder, one));
  const searched = new Set(path.split(delimiter).filter(isAbsolute));
  const addFile = (file: string) => {
    if (inSystem(file) || found.has(file)) return;
    for (const part of [file, ...(installationOf(dirname(file)) ?? [])].filter(isHarmless)) found.add(part);
    // A virtual environment's python is a link too.
    if (basename(dirname(file)) === "bin") searched.add(dirname(file));
  };
  for (const part of [...OF_FT, ...(installationOf(PACKAGE_ROOT) ?? [])]) found.add(part);
  for (const file of [...programs, ...realPaths([process.execPath, ...programs])]) addFile(file);
  for (const project of realPaths(programs).flatMap((file) => projectOf(file) ?? []))
    if (isHarmless(project)) found.add(project);
  for (const folder of searched) {
    const isWhole = isHarmless(folder);
    if (isWhole && !inSystem(folder))
      for (const part of [folder, ...(installationOf(folder) ?? [])].filter(isHarmless)) found.add(part);
    for (const entry of entriesOf(folder).filter((one) => !isWhole || one.isSymbolicLink())) {
      const file = join(folder, entry.name);
      const [real] = realPaths([file]);
      if (!real || (isWhole && inSystem(real))) continue;
      const stats = statSync(real);
      if (stats.isFile() && stats.mode & 0o111) for (const one of isWhole ? [real] : [file, real]) addFile(one);
    }
  }
  return found;
}

/** Root owns the machine's own keys, and so could read them with no privilege. */
const unreadableIn = (folder: string): string[] =>
  entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [];
    if (orNothing(() => (lstatSync(path).mode & 0o004 ? [] : [path])).length) return [path];
    return entry.isDirectory() ? unreadableIn(path) : [];
  });

/** What every sandbox of one job shows and hides. */
export interface View {
  read: string[];
  hidden: string[];
  keys: string[];
}

export function viewOf(machine: Machine): View {
  const hidden = realPaths([...machine.private, ...machine.keys]);
  const ofRoot = process.getuid?.() === 0 ? unreadableIn("/etc") : [];
  return {
    // Where systemd runs, resolv.conf is a link into /run.
    read: [...HARDWARE, ...realPaths(["/etc/resolv.conf"]), ...findPrograms(machine, hidden)],
    hidden: [...hidden, ...realPaths(CRITERIA_OF_FT), ...ofRoot],
    keys: realPaths(machine.keys),
  };
}

export interface Paths {
  read: string[];
  write: string[];
  /** Empty folders that can be written, and that go with the sandbox. */
  scratch: string[];
}

interface Bind {
  at: string;
  real: string;
  flag: "--ro-bind" | "--bind";
}

/** A path is shown where it really is, and under the name that it was given unless that is a link in what is shown. */
function bindsOf(paths: string[], flag: Bind["flag"], shown: string[]): Bind[] {
  return paths.flatMap((given) =>
    realPaths([given]).flatMap((real) => {
      const needsName = given !== real && !shown.some((other) => other !== given && isWithin(other, given));
      return [real, ...(needsName ? [given] : [])].map((at) => ({ at, real, flag }));
    }),
  );
}

const cover = (real: string, at: string) =>
  orNothing(() => (statSync(real).isDirectory() ? ["--tmpfs", at] : ["--ro-bind", "/dev/null", at]));

/** The arguments for bubblewrap. What is hidden stays so inside a folder that is shown, and the reverse. */
export function mountArguments(view: View, { read, write, scratch }: Paths): string[] {
  const system = SYSTEM.filter((path) => existsSync(path));
  const links = system.filter((path) => lstatSync(path).isSymbolicLink());
  const folders = system.filter((path) => !links.includes(path));
  const shown = [...system, ...view.read, ...read, ...write];
  const general = bindsOf([...folders, ...view.read], "--ro-bind", shown);
  const isCovered = ({ at, real }: Bind) =>
    general.some((other) => other.at !== at && isWithin(other.at, at)) &&
    !view.hidden.some((one) => isWithin(one, real) && general.some((other) => isWithin(other.real, one)));
  const binds = [
    ...general.filter((bind) => !isCovered(bind)),
    ...bindsOf(read, "--ro-bind", shown),
    ...bindsOf(write, "--bind", shown),
  ].filter(({ real }) => !view.keys.includes(real));
  const mounts = new Map<string, string[]>([
    ...["/tmp", ...scratch].map((at): [string, string[]] => [at, ["--tmpfs", at]]),
    ...binds.flatMap(({ at, real }) =>
      view.hidden
        .filter((one) => one !== real && isWithin(real, one))
        .map((one): [string, string[]] => [join(at, relative(real, one)), cover(one, join(at, relative(real, one)))]),
    ),
    ...binds.map(({ at, real, flag }): [string, string[]] => [at, [flag, real, at]]),
    ["/proc", ["--proc", "/proc"]],
    ["/dev", ["--dev", "/dev"]],
  ]);
  return [
    ...(mounts.has("/") ? [] : links.flatMap((path) => ["--symlink", readlinkSync(path), path])),
    ...[...mounts].sort(([a], [b]) => a.length - b.length).flatMap(([, words]) => words),
    ...["--remount-ro", "/"],
  ];
}

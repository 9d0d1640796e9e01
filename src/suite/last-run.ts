// Where `ft run` keeps a suite's last run: in the user's cache, so that the working tree and the repository stay as they are.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { invalid } from "../util/errors.ts";
import { readIfPresent } from "../util/files.ts";
import { isRecord, tryParseJson } from "../util/json.ts";
import { ftCommand, type Suite } from "./locate.ts";

const MIB = 1024 * 1024;

/** Of all suites together. The oldest go first. */
const MOST = { runs: 50, bytes: 256 * MIB };

const ABOUT = "about.json";

interface About {
  bytes: number;
  /** The scenarios whose latest result, in this run or an earlier one, was OK. */
  passed: string[];
}

function folderOf({ context: { env }, root, name }: Suite): string {
  const cache = isAbsolute(env.XDG_CACHE_HOME ?? "") ? env.XDG_CACHE_HOME : join(env.HOME || homedir(), ".cache");
  return join(
    cache as string,
    "ft",
    "last-run",
    createHash("sha256").update(join(root, name)).digest("hex").slice(0, 20),
  );
}

function readAbout(folder: string): About {
  const about = tryParseJson(readIfPresent(join(folder, ABOUT))?.toString() ?? "");
  const { bytes, passed } = isRecord(about) ? about : ({} as Partial<About>);
  return { bytes: Number(bytes) || 0, passed: Array.isArray(passed) ? passed : [] };
}

export const passedLastTime = (suite: Suite) => readAbout(folderOf(suite)).passed;

/** The folder that `--last` reads. */
export function lastRunOf(suite: Suite): string {
  const folder = join(folderOf(suite), "run");
  if (existsSync(folder)) return folder;
  throw invalid(`no run of ${suite.name} is kept on this machine`, `Make one with \`${ftCommand(suite, "run")}\`.`);
}

const sizeOf = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).reduce(
    (sum, path) => sum + statSync(join(folder, path)).size,
    0,
  );

const remove = (folder: string) => rmSync(folder, { recursive: true, force: true });

function prune(all: string): void {
  const kept = readdirSync(all)
    .map((name) => join(all, name))
    .map((folder) => ({ folder, at: statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at);
  let bytes = 0;
  for (const [rank, { folder }] of kept.entries()) {
    bytes += readAbout(folder).bytes;
    if (rank >= MOST.runs || bytes > MOST.bytes) remove(folder);
  }
}

/** `fill` writes the run. It replaces the earlier one whole, so that no reader meets a mix of two. */
export function keepLastRun(suite: Suite, isOk: Map<string, boolean>, fill: (folder: string) => void): void {
  const folder = folderOf(suite);
  const fresh = `${folder}-${randomUUID()}`;
  const run = join(fresh, "run");
  mkdirSync(run, { recursive: true, mode: 0o700 });
  try {
    fill(run);
    const passed = [...new Set([...readAbout(folder).passed, ...isOk.keys()])].filter((slug) => isOk.get(slug) ?? true);
    const bytes = sizeOf(run);
    if (bytes > MOST.bytes) {
      suite.context.notice(
        `This run is not kept for --last, since it is over ${MOST.bytes / MIB} MiB. Keep it with --out.`,
      );
      remove(run);
    }
    writeFileSync(
      join(fresh, ABOUT),
      JSON.stringify({ bytes: bytes > MOST.bytes ? 0 : bytes, passed } satisfies About),
    );
    remove(folder);
    renameSync(fresh, folder);
  } finally {
    remove(fresh);
  }
  prune(dirname(folder));
}

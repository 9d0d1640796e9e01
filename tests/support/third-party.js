// For the scripts that run other people's programs.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const works = ([program, ...args]) => spawnSync(program, args, { stdio: "ignore" }).status === 0;

export function giveUp(why) {
  console.error(why);
  process.exit(2);
}

export function node22() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  const prefix = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "ft-ci", "node-22");
  if (!existsSync(join(prefix, "bin/node"))) {
    if (!works(["micromamba", "--version"])) giveUp("Node 22 is needed. Run this with it, or install micromamba.");
    const from = ["--override-channels", "--channel", "conda-forge"];
    execFileSync("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, ...from, "nodejs=22"]);
  }
  return join(prefix, "bin/node");
}

/** The start of a command that leaves it only loopback, where the system allows that. */
export function findIsolation() {
  const ways = [["--net"], ["--net", "--map-root-user"]];
  const script = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const found = ways.map((way) => ["unshare", ...way, ...script]).find((way) => works([...way, "true"]));
  if (!found) console.error("unshare does not work here, so the programs keep the machine's network.");
  return found ?? [];
}

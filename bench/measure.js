import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ft-bench-")));
process.on("exit", () => process.env.FT_KEEP || rmSync(scratch, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(scratch, "case-"));

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Milliseconds that Node takes on these arguments, in the place's clean environment. It must exit 0. */
export function time(place, args, env = {}) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd: place.root,
    env: { ...place.env, ...env },
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`node ${args.join(" ")} exited ${status}\n${stderr}`);
  return performance.now() - start;
}

/** Medians of the work and of `node -e 0`, taken in turns so that both meet the same machine. */
export function besideBaseline(rounds, preparePlace, args) {
  const samples = Array.from({ length: rounds }, () => {
    const place = preparePlace();
    return { baseline: median([0, 1, 2].map(() => time(place, ["-e", "0"]))), work: time(place, args) };
  });
  const [work, baseline] = ["work", "baseline"].map((key) => median(samples.map((sample) => sample[key])));
  return { work, baseline, ratio: work / baseline };
}

/** Prints a line of the table of results. A missed target makes the exit code 1. */
export function row(work, measured, target, holds) {
  console.log(`| ${work} | ${measured} | ${target} | ${holds ? "yes" : "NO"} |`);
  if (!holds) process.exitCode = 1;
}

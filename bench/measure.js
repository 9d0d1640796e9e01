import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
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

/** One run's milliseconds and peak memory. */
export function timeWithPeak(place, args, env) {
  const [script, peak] = ["peak.cjs", "peak"].map((name) => join(newFolder(), name));
  const note = `require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(script, `process.on("exit", () => ${note});`);
  const ms = time(place, ["--require", script, ...args], env);
  return { ms, mebibytes: Number(readFileSync(peak, "utf8")) / 1024 };
}

export function printHeading() {
  console.log(
    `Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0].model}. Ratios are to \`node -e 0\`.\n`,
  );
  console.log("| Work | Measured | Target | Met |\n| --- | --- | --- | --- |");
}

/** Prints a line of the table of results. A missed target makes the exit code 1. */
export function row(work, measured, target, holds) {
  console.log(`| ${work} | ${measured} | ${target} | ${holds ? "yes" : "NO"} |`);
  if (!holds) process.exitCode = 1;
}

import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FT, placeAt } from "../tests/support/repos.js";
import { measureBesideVitest } from "./beside-vitest.js";
import { deliveredSuite } from "./delivered-suite.js";
import { measureDrivers } from "./drivers.js";
import { measureLongLists } from "./long-list.js";
import { measureMcp } from "./mcp.js";
import { besideBaseline, newFolder, printHeading, row, timeWithPeak } from "./measure.js";
import { measureModelServer } from "./model.js";
import { measureSandbox } from "./sandbox.js";

const VERDICT = [FT, "verdict", "all"];

function ratioRow(work, { ratio, work: ms, baseline }, most) {
  row(work, `${ratio.toFixed(1)} × (${ms.toFixed(0)} ms beside ${baseline.toFixed(0)} ms)`, `${most} ×`, ratio <= most);
}

/** One more, untimed, run that counts the git processes that ft starts and notes its peak memory. */
function observe(place) {
  const tools = placeAt(newFolder(), newFolder());
  const git = execFileSync("sh", ["-c", "command -v git"]).toString().trim();
  tools.write({ git: `#!/bin/sh\necho >> ${tools.root}/calls\nexec ${git} "$@"\n` });
  chmodSync(join(tools.root, "git"), 0o755);
  const { mebibytes } = timeWithPeak(place, VERDICT, { PATH: `${tools.root}:${place.env.PATH}` });
  return { judged: place, processes: readFileSync(join(tools.root, "calls")).length, mebibytes };
}

async function measureSuite(count, rounds) {
  const freshLeader = await deliveredSuite(count);
  const leader = freshLeader();
  const unjudged = besideBaseline(9, () => leader, [FT, "status"]);
  const observed = observe(leader);
  const status = besideBaseline(9, () => observed.judged, [FT, "status"]);
  return { ...observed, unjudged, status, verdict: besideBaseline(rounds, freshLeader, VERDICT) };
}

printHeading();
const nowhere = placeAt(newFolder(), newFolder());
ratioRow(
  "`ft --version`",
  besideBaseline(21, () => nowhere, [FT, "--version"]),
  1.5,
);

const small = await measureSuite(22, 9);
ratioRow("`ft status`, 22 judged rows", small.status, 5);
ratioRow("`ft verdict all`, 22 scenarios", small.verdict, 12);

const large = await measureSuite(1000, 5);
ratioRow("`ft verdict all`, 1,000 scenarios", large.verdict, 40);
row("Its peak memory", `${large.mebibytes.toFixed(0)} MiB`, "250 MiB", large.mebibytes < 250);

const huge = await measureSuite(10_000, 3);
const growth = huge.verdict.work / large.verdict.work;
row(
  "`ft verdict all`, 10,000 scenarios",
  `${growth.toFixed(1)} times 1,000 (${huge.verdict.work.toFixed(0)} ms)`,
  "12 times",
  growth <= 12,
);
ratioRow("`ft status`, 10,000 pending rows", huge.unjudged, 10);
ratioRow("`ft status`, 10,000 judged rows", huge.status, 10);
const counts = [small, large, huge].map(({ processes }) => processes);
row("Git processes for 22, 1,000 and 10,000", counts.join(", "), "no growth", Math.max(...counts) === counts[0]);
measureModelServer();
measureDrivers();
measureSandbox();
await measureMcp();
await measureBesideVitest();

await measureLongLists();

import { fullDiskDrill, killDrill, raceDrill, vanishingRemoteDrill } from "../tests/support/drills.js";
import { newFolder } from "./measure.js";

// A drill throws at the first thing that is lost, so a printed line is a drill that held.
const seed = Number(process.env.FT_SEED ?? 1);

await raceDrill(newFolder(), { executors: 32, scenarios: 200 });
console.log("32 executors racing over 200 scenarios: every report arrived, no conflict, audit clean");

for (const hook of ["pre-receive", "post-receive"]) await vanishingRemoteDrill(newFolder(), hook);
console.log("A remote that vanishes before or after taking each of 4 pushes: 8 recovered");

const refusals = await fullDiskDrill(newFolder(), 4096);
console.log(
  refusals === undefined
    ? "Full disk: not run, since mounting needs root"
    : `Full disk: ${refusals} failed attempts, all recovered`,
);

const landed = await killDrill({ kills: 1000, seed, newFolder });
console.log(
  `Kills, all recovered (seed ${seed}): ${Object.entries(landed)
    .map(([command, count]) => `${count} in ${command}`)
    .join(", ")}`,
);

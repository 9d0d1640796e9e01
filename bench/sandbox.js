// What --sandbox adds to a scenario. `node bench/sandbox.js` measures it alone.
import { fileURLToPath } from "node:url";
import { FT, placeAt, suiteFiles } from "../tests/support/repos.js";
import { median, newFolder, row, time } from "./measure.js";

const COUNT = 20;

/** One scenario at a time, so that no sandbox's start is hidden behind another's. */
export function measureSandbox() {
  const place = placeAt(newFolder(), newFolder());
  place.write(suiteFiles(Array.from({ length: COUNT }, (_, index) => `${index + 10}-answer`)));
  const run = (...flags) => time(place, [FT, "run", "all", "--jobs", "1", ...flags]);
  const added = median(Array.from({ length: 5 }, () => (run("--sandbox") - run()) / COUNT));
  row("`--sandbox` adds to a scenario", `${added.toFixed(0)} ms`, "100 ms", added < 100);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) measureSandbox();

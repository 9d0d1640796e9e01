// The drivers' rows of the benchmarks. `node bench/drivers.js` measures them alone.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FT, placeAt, SUITE, suiteFiles } from "../tests/support/repos.js";
import { median, newFolder, row, time } from "./measure.js";

const STEPS = 20;

/** The median time from one message's request to the next one's. The agent's own work is in it, so it is a ceiling. */
function timeStep(driver, screen) {
  const place = placeAt(newFolder(), newFolder());
  const steps = [{ agent: {} }, ...Array.from({ length: STEPS }, (_, at) => ({ id: `say${at}`, type: `Note ${at}` }))];
  const expected = '```yaml checks\n- { id: A1, path: "$.steps.say0.order[*]", count: 1 }\n```\n';
  place.write({
    ...suiteFiles({ "01-talk": { steps: JSON.stringify(steps), expected } }),
    [`${SUITE}/ft.yaml`]: JSON.stringify({ targets: { agent: { extends: "ft-agent", screen } } }),
    [`${SUITE}/scenarios/01-talk/script.yaml`]: "replies: { main: [{ text: I have noted it., standing: true }] }",
  });
  time(place, [FT, "run", "all", "--driver", driver, "--out", join(place.root, "out")]);
  const { steps: seen } = JSON.parse(place.read("out/01-talk.raw.json"));
  const times = steps.slice(1).map(({ id }) => seen[id].requests.main[0].atMs);
  return median(times.slice(1).map((at, index) => at - times[index]));
}

export function measureDrivers() {
  const cases = [
    ["headless", "headless", {}],
    ["screen", "screen", { pause: "50ms" }],
    ["screen, where nothing shows the turn's end", "screen", { pause: "150ms", busy: "never shown" }],
  ];
  for (const [name, driver, screen] of cases) {
    const ms = timeStep(driver, screen);
    row(`One message, ${name}`, `${ms.toFixed(0)} ms`, "500 ms", ms < 500);
  }
  const place = placeAt(newFolder(), newFolder());
  cpSync(fileURLToPath(new URL("../suites/core", import.meta.url)), join(place.root, SUITE), { recursive: true });
  for (const driver of ["screen", "headless"]) {
    const ms = median([0, 1, 2].map(() => time(place, [FT, "run", "all", "--driver", driver])));
    row(`The core suite on ft-agent, ${driver}`, `${(ms / 1000).toFixed(1)} s`, "15 s", ms < 15_000);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) measureDrivers();

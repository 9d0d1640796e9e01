// The model server's rows of the benchmarks. `node bench/model.js` measures them alone.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FT, placeAt, SUITE, suiteFiles } from "../tests/support/repos.js";
import { median, newFolder, row, time } from "./measure.js";

const BACKENDS = ["anthropic", "openai", "openai-responses", "gemini"];
const CLIENT = fileURLToPath(new URL("model-client.js", import.meta.url));

/** Takes a request in and answers at once: what any server on loopback costs. */
const BASELINE = `require("http").createServer((request, response) => request.resume().on("end", () => response.end()))
  .listen(process.env.PORT, "127.0.0.1")`;

const fence = (info, value) => `\`\`\`${info}\n${JSON.stringify(value)}\n\`\`\`\n`;

/** Has `ft run` play a scenario in which the client takes this many turns. */
function converse(backend, turns, baseline) {
  const place = placeAt(newFolder(), newFolder());
  const command = ["node", CLIENT, "${model.url}", backend, turns, ...(baseline ? ["${steps.serve.url}"] : [])];
  const steps = [...(baseline ? [{ serve: ["node", "-e", BASELINE] }] : []), { id: "talk", run: command }];
  const reply = { text: "I will read the next part.", calls: [{ tool: "read" }], standing: true };
  const check = { id: "A1", path: "$.steps.talk.order[*]", count: turns };
  place.write({
    ...suiteFiles({ "01-talk": {} }),
    [`${SUITE}/scenarios/01-talk/spec.md`]:
      fence("yaml steps", steps) + fence("json", { assertions: [{ id: "A1", desc: "turns" }] }),
    [`${SUITE}/scenarios/01-talk/expected.md`]: `- **A1.** All turns.\n\n${fence("yaml checks", [check, { id: "A1", path: "$.steps.talk.exitCode", equals: 0 }])}`,
    [`${SUITE}/scenarios/01-talk/script.yaml`]: JSON.stringify({ replies: { main: [reply] } }),
  });
  time(place, [FT, "run", "all", "--backend", backend, "--out", join(place.root, "out")]);
  const {
    json: samples,
    requests,
    results,
    scripted,
    order,
  } = JSON.parse(place.read("out/01-talk.raw.json")).steps.talk;
  const total = (key) => samples.reduce((sum, sample) => sum + sample[key], 0);
  const evidence = JSON.stringify({ requests, results, scripted, order }).length;
  return { samples, ms: total("ms"), bytes: total("bytes"), evidence };
}

export function measureModelServer() {
  for (const backend of BACKENDS) {
    const { samples } = converse(backend, 300, true);
    const added = median(samples.map(({ ms }) => ms)) - median(samples.map(({ baseline }) => baseline));
    row(`A scripted reply, \`${backend}\``, `adds ${added.toFixed(2)} ms`, "5 ms", added < 5);
  }
  for (const backend of BACKENDS) {
    const [short, long] = [100, 500].map((turns) => converse(backend, turns));
    const [sent, took, kept] = ["bytes", "ms", "evidence"].map((key) => long[key] / short[key]);
    const measured = [
      `${sent.toFixed(0)} times the bytes (${(long.bytes / 1e6).toFixed(0)} MB)`,
      `${took.toFixed(0)} times the time (${(long.ms / 1000).toFixed(1)} s)`,
      `${kept.toFixed(1)} times the evidence (${(long.evidence / 1e3).toFixed(0)} kB)`,
    ];
    const target = "time grows as the bytes, evidence as the turns, within a fifth";
    row(`500 turns against 100, \`${backend}\``, measured.join(", "), target, took <= sent * 1.2 && kept <= 5 * 1.2);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) measureModelServer();

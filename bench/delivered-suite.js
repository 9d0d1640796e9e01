import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { createRepos, handMadeArtifacts, placeAt, SUITE, suiteFiles } from "../tests/support/repos.js";
import { newFolder } from "./measure.js";

const IDS = ["A1", "A2", "A3", "A4", "A5", "A6", "A7"];

// Every scenario has values of its own, so that nothing can be gained by remembering an earlier one.
const criteria = (n) => `${IDS.map((id) => `- **${id}.** What must hold of the listing in case ${n}.`).join("\n")}

\`\`\`yaml checks
- id: A1
  path: $.steps.list.result.tools[*]
  count: 3
- id: A2
  path: $.steps.list.result.tools[*].name
  set: [search_${n}, get_${n}, list_${n}]
- id: A3
  path: $.steps.list.result.tools[*].annotations.readOnlyHint
  every: { equals: true }
- id: A4
  path: $.steps.list.result.tools[*].description
  every: { startsWith: "[RO] " }
- id: A5
  path: $.steps.ask.stdout
  contains: { from: $.tokens.word }
- id: A6
  path: $.steps.ask.stdout
  matches: "^case ${n}: [a-z0-9]+"
- id: A7
  path: $.steps.ask.exitCode
  equals: 0
\`\`\`
`;

function evidence(n) {
  const tools = ["search", "get", "list"].map((verb) => ({
    name: `${verb}_${n}`,
    description: `[RO] Will ${verb} the records of case ${n}.`,
    inputSchema: { type: "object", properties: { query: { type: "string" } } },
    annotations: { readOnlyHint: true },
  }));
  return {
    tokens: { word: `w${n}x` },
    steps: { list: { result: { tools } }, ask: { exitCode: 0, stdout: `case ${n}: w${n}x\n`, stderr: "" } },
  };
}

const header = (scenario, { id, commit }) => ({
  ft: { format: 1, exactNumbers: true, scenario, handoff: id, commit, backend: "anthropic", tier: "scripted" },
  run: { status: "completed", problems: [] },
});

const ORDINARY = { ids: IDS, criteria, evidence, indent: 2 };

/** Returns a function that gives a fresh leader, one fetch behind a remote on which `count` scenarios are done. */
export async function deliveredSuite(count, { ids, criteria, evidence, indent } = ORDINARY) {
  const slugs = Array.from({ length: count }, (_, n) => `${String(n).padStart(5, "0")}-case`);
  const scenarios = Object.fromEntries(slugs.map((slug, n) => [slug, { ids, expected: criteria(n) }]));
  const { folder, remote, leader, executor } = createRepos({ "README.md": "" }, newFolder());
  // Git would repack in the background, while the folders are copied.
  for (const place of [remote, leader, executor]) place.git("config", "gc.auto", "0");
  leader.push(suiteFiles(scenarios));
  const { handoff } = (await leader.ft("bridge", "all", "--json")).json;
  executor.pull();
  executor.edit(`${SUITE}/STATE.md`, /\| pending/g, "| done");
  executor.edit(`${SUITE}/STATE.md`, "holder: executor", "holder: leading");
  const artifacts = slugs.map((slug, n) =>
    handMadeArtifacts(slug, { ids, raw: JSON.stringify({ ...header(slug, handoff), ...evidence(n) }, null, indent) }),
  );
  executor.push(Object.assign({}, ...artifacts));

  return () => {
    const copy = newFolder();
    execFileSync("cp", ["-a", join(folder, "leader"), join(folder, "remote.git"), copy]);
    const place = placeAt(join(copy, "leader"), join(copy, "home"));
    place.git("remote", "set-url", "origin", `file://${copy}/remote.git`);
    // A copy has new inodes, which git would otherwise re-read on ft's time.
    place.git("status");
    return place;
  };
}

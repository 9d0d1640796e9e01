import { expect, it } from "vitest";
import { runTrial } from "../../../src/commands/local-run/trial.ts";
import { suiteAt } from "../../../src/suite/locate.ts";
import { contextOf, createPlayers } from "../../support/moves.js";
import { deliverByHand, handMadeArtifacts, SUITE, suiteFiles } from "../../support/repos.js";

const ENV_FILES = {
  ".env": "ROOT_KEY=made-up-root\nSHARED=root\n# OLD_KEY=made-up-old\n",
  ".env.production": "PROD_KEY=made-up-prod\nDB_PASSWORD=change-me-1\n",
  "tests/.env": "NEAR_KEY=made-up-near\nSHARED=near\n",
  [`${SUITE}/.env.local`]: "localKey=made-up&local\n",
};
const TEMPLATE = { ".env.example": "DB_PASSWORD=change-me-1\n" };

it("redacts the values of every env file between the root and the suite, and passes those of .env", async () => {
  const cat = `cd \${project}; cat ${Object.keys(ENV_FILES).join(" ")}; echo passed $NEAR_KEY $SHARED`;
  const { leader, executor, remote } = createPlayers({
    ...suiteFiles({ "01-a": { steps: `- {id: ask, run: '${cat}'}` } }),
    ...TEMPLATE,
    ".gitignore": ".env*\n!.env.example\n",
    [`${SUITE}/ft.yaml`]: "env: [NEAR_KEY, SHARED]\n",
  });
  await leader.bridge();
  executor.write(ENV_FILES);
  await executor.exec(["all"], { inPlace: true });
  const { stdout } = JSON.parse(remote.git("show", `main:${SUITE}/reports/01-a.raw.json`)).steps.ask;
  expect(stdout).not.toContain("made-up");
  expect(stdout).toContain("localKey=[ft:redacted localKey]");
  expect(stdout).toContain("DB_PASSWORD=change-me-1");
  expect(stdout).toContain("passed [ft:redacted NEAR_KEY] root");
});

it("gives ft run's copy no untracked env file but a fixture's", async () => {
  const steps = '- {id: ask, run: \'cat .env; cd ${project}; find . -name ".env*" -not -path "*/fixture/*"\'}';
  const { leader } = createPlayers({ ...suiteFiles({ "01-a": { steps } }), ".env.test": "A=1\n" });
  leader.write({ ...ENV_FILES, ...TEMPLATE, [`${SUITE}/scenarios/01-a/fixture/.env`]: "own\n" });
  const showProgress = () => ({ listen() {}, close() {} });
  const { judged } = await runTrial(suiteAt(contextOf(leader), leader.root, SUITE), { words: ["all"], showProgress });
  const { stdout } = JSON.parse(leader.git("-C", judged.root, "show", `HEAD:${SUITE}/reports/01-a.raw.json`)).steps.ask;
  expect(stdout.trim().split("\n").sort()).toEqual(["./.env.example", "./.env.test", "own"]);
});

it("refuses a hand-made file whose secret is escaped", async () => {
  const { leader, executor } = createPlayers(suiteFiles(["01-a"]));
  await leader.bridge();
  executor.pull();
  executor.write({ ...ENV_FILES, ...handMadeArtifacts("01-a", { raw: '{"a": "made-up\\u0026local"}' }) });
  await expect(executor.submit()).rejects.toThrow("01-a.raw.json:1:8 (localKey)");
});

it("pushes no ruling or diagnosis that holds a secret, and keeps a sound ruling's digits", async () => {
  const { leader, executor, remote } = createPlayers({
    ...suiteFiles({ "01-a": { expected: "- **A1.** It has an id.\n" } }),
    [`${SUITE}/ft.yaml`]: "redact: ['cust-\\d+']\n",
  });
  deliverByHand(executor, "01-a", { raw: '{"id": 4611686018427387905}' });
  const tip = remote.git("rev-parse", "main");
  const rulings = (note) =>
    `[{"id": "A1", "status": "OK", "note": "${note}", "evidence": [{"path": "$.id", "equals": 4611686018427387905}]}]`;
  const verdict = (note, actions) => {
    leader.write({ ...ENV_FILES, "actions.md": actions });
    return leader.ft("verdict", "01-a", "--rulings", "-", "--actions", "actions.md", { input: rulings(note) });
  };

  const [inNote, inActions] = [await verdict("made-up\\u0026local", "None."), await verdict("fine", "Ask\ncust-12.")];
  expect([inNote.exitCode, inActions.exitCode]).toEqual([2, 2]);
  expect(inNote.all).toMatch(/stdin:1:\d+ \(localKey\)/);
  expect(inActions.all).toContain("actions.md:2:1 (pattern 1)");
  expect(remote.git("rev-parse", "main")).toBe(tip);

  expect((await verdict("fine", "Ask the customer.")).exitCode).toBe(0);
  expect(remote.git("show", `main:${SUITE}/reports/01-a.verdict.md`)).toContain('"equals": 4611686018427387905');
});

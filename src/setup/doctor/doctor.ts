import { parseConfig } from "../../suite/config.ts";
import { readStateFile, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { parseState } from "../../suite/state.ts";
import { plural } from "../../support/words.ts";
import { type Diagnosis, examine } from "./diagnosis.ts";
import { checkClaude, checkGit, checkPty } from "./machine.ts";
import { checkKey, checkSetup, checkSkill, checkTarget, checkVariables } from "./project.ts";
import { examineRemote } from "./remote.ts";

/** Every check that applies. One that rests on a failed one is left out. */
export async function diagnose(suite: Suite): Promise<Diagnosis[]> {
  const { layout } = suite;
  let config = parseConfig(undefined, layout.config);
  const git = await examine("git", "problem", checkGit);
  const files = await examine("suite", "problem", () => {
    const { rows } = parseState(readStateFile(suite), layout.state);
    config = parseConfig(readSuiteFile(suite, layout.config), layout.config);
    return `${suite.name} has ${plural(rows.size, "row")}`;
  });
  const targets = Object.entries(config.targets);
  const checks = [
    git,
    files,
    git.status === "ok" && files.status === "ok" && examineRemote(suite),
    config.setup.length > 0 && examine("set-up", "problem", () => checkSetup(config)),
    config.env.length > 0 && examine("variables", "warning", () => checkVariables(suite, config)),
    ...targets.map(([name, { command }]) =>
      examine(`target ${name}`, "problem", () => checkTarget(suite, config, command)),
    ),
    examine("pty", targets.length ? "problem" : "warning", checkPty),
    readSuiteFile(suite, layout.recipients) !== undefined && examine("key", "warning", checkKey),
    examine("skill", "warning", () => checkSkill(suite)),
    examine("Claude Code", "warning", checkClaude),
  ];
  return Promise.all(checks.filter((check) => check !== false));
}

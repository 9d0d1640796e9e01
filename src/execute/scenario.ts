import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { createToken } from "../redact/harmless.ts";
import { createRedactor, type Redactor } from "../redact/redact.ts";
import type { RunProblem } from "../suite/envelope.ts";
import { createTempFolder, type TempFolder } from "../support/cleanup.ts";
import { messageOf } from "../support/errors.ts";
import { PACKAGE_ROOT } from "../support/package.ts";
import { CLEAN_UP_MS, withinDeadline } from "./deadlines.ts";
import { type Environment, readDotenv } from "./environment.ts";
import type { Job } from "./job.ts";
import { markProcesses } from "./process-group.ts";
import { type Scenario, type StepEvidence, StepFailure } from "./steps/step-kind.ts";
import { expand, keysOf, type Lookup } from "./variables.ts";

/** What a run has gathered so far. */
export interface Findings {
  tokens: Record<string, string>;
  steps: Record<string, StepEvidence>;
  sections: Record<string, unknown>;
  problems: RunProblem[];
  blocked: boolean;
}

export const noFindings = (): Findings => ({
  tokens: Object.create(null),
  steps: {},
  sections: {},
  problems: [],
  blocked: false,
});

/** The folders that variables name outside any scenario. */
export const jobPaths = (job: Job): Record<string, string> => ({
  project: job.project,
  suite: job.suite,
  ft: PACKAGE_ROOT,
});

/** Every folder whose path differs from run to run, by the name that evidence gives it. */
function stableNames(job: Job, scenario?: Scenario): Record<string, string> {
  const own = scenario && { workspace: scenario.workspace, home: scenario.home };
  const named = Object.entries({ ...jobPaths(job), ...own }).map(([name, path]) => [`\${${name}}`, path]);
  return { ...Object.fromEntries(named), ...(scenario && { "${workspace}/..": dirname(scenario.workspace) }) };
}

export const redactorFor = (job: Job, scenario?: Scenario): Redactor =>
  createRedactor(job.config, [process.env, readDotenv(job.checkout)], stableNames(job, scenario));

function stepValue(name: string, steps: Findings["steps"]): unknown {
  let value: unknown = { steps };
  for (const key of keysOf(name)) {
    const parent = typeof value === "object" && value !== null ? value : {};
    value = Object.hasOwn(parent, key) ? (parent as StepEvidence)[key] : undefined;
    // What an earlier step failed to produce is the doing of the system under test.
    if (value === undefined) throw new StepFailure("crash", `\${${name}} has no value: "${key}" is missing`);
  }
  return value;
}

function removeFolder(folder: TempFolder): void {
  try {
    folder.remove();
  } catch {
    // A scenario may leave read-only folders behind. One that still resists is not worth the evidence.
    spawnSync("sh", ["-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', folder.path]);
  }
}

function passedValue(name: string, { config }: Job, env: Environment): string | undefined {
  if (config.env.includes(name)) return env[name];
  throw new StepFailure("blocked", `a step uses the variable ${name}. Add it to \`env:\` in ft.yaml.`);
}

/** Makes a scenario's throwaway world. `close` runs what was deferred, kills what is left and removes the folders. */
export function openScenario(job: Job, slug: string, baseEnv: Record<string, string>, findings: Findings) {
  const root = createTempFolder("scenario");
  const processes = markProcesses();
  const [workspace, home, temporary] = ["workspace", "home", "tmp"].map((name) => {
    mkdirSync(join(root.path, name));
    return join(root.path, name);
  }) as [string, string, string];
  const paths: Record<string, string> = { ...jobPaths(job), workspace, home };
  const made = new Map<unknown, unknown>();
  const deferred: (() => void | Promise<void>)[] = [];

  const lookup: Lookup = (name) => {
    if (name.startsWith("steps.")) return stepValue(name, findings.steps);
    if (name.startsWith("env.")) return passedValue(name.slice("env.".length), job, scenario.env);
    if (!name.startsWith("tokens.")) return paths[name];
    const token = name.slice("tokens.".length);
    findings.tokens[token] ??= createToken();
    return findings.tokens[token];
  };

  const scenario: Scenario = {
    job,
    slug,
    folder: join(job.suite, "scenarios", slug),
    workspace,
    home,
    env: {
      HOME: home,
      TMPDIR: temporary,
      ...(process.platform === "win32" && { USERPROFILE: home, TEMP: temporary, TMP: temporary }),
      // Git must find neither the machine's settings nor a repository above the workspace.
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CEILING_DIRECTORIES: root.path,
      ...baseEnv,
      ...processes.env,
    },
    lookup,
    expand: (value) => expand(value, lookup),
    shared<T>(create: (scenario: Scenario) => T) {
      if (!made.has(create)) made.set(create, create(scenario));
      return made.get(create) as T;
    },
    defer: (finish) => void deferred.push(finish),
    record(section, value) {
      findings.sections[section] = value;
    },
    report: (message) => void findings.problems.push({ message }),
    block(message) {
      findings.problems.push({ message });
      findings.blocked = true;
    },
    problems: findings.problems,
    tokens: findings.tokens,
  };

  async function close(): Promise<void> {
    for (let finish = deferred.pop(); finish; finish = deferred.pop()) {
      await withinDeadline(CLEAN_UP_MS, finish).catch((error) =>
        scenario.report(`clean-up failed: ${messageOf(error)}`),
      );
    }
    processes.kill();
    removeFolder(root);
  }
  return { scenario, close };
}

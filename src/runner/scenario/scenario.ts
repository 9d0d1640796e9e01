import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RunProblem } from "../../core/formats/evidence.ts";
import { createRedactor, type Redactor } from "../../core/redact/redact.ts";
import { createToken } from "../../core/redact/secret-values.ts";
import type { Environment } from "../../util/context.ts";
import { createTempFolder, type TempFolder } from "../../util/context.ts";
import { messageOf } from "../../util/errors.ts";
import { PACKAGE_ROOT } from "../../util/package.ts";
import { CLEAN_UP_MS, withinDeadline } from "../process/deadlines.ts";
import { readDotenv } from "../process/environment.ts";
import { type StepEvidence, StepFailure } from "../process/failure.ts";
import { markProcesses } from "../process/process-group.ts";
import type { Job } from "./job.ts";
import { expand, keysOf, type Lookup } from "./variables.ts";

/** What a run has gathered so far. */
export interface Observations {
  tokens: Record<string, string>;
  steps: Record<string, StepEvidence>;
  sections: Record<string, unknown>;
  problems: RunProblem[];
  blocked: boolean;
}

export const noObservations = (): Observations => ({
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
  createRedactor(job.config, [job.context.env, readDotenv(job.checkout)], stableNames(job, scenario));

function stepValue(name: string, steps: Observations["steps"]): unknown {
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
export function openScenario(job: Job, slug: string, baseEnv: Record<string, string>, observed: Observations) {
  const root = createTempFolder(job.context, "scenario");
  const processes = markProcesses(job.context);
  const [workspace, home, temporary] = ["workspace", "home", "tmp"].map((name) => {
    mkdirSync(join(root.path, name));
    return join(root.path, name);
  }) as [string, string, string];
  const paths: Record<string, string> = { ...jobPaths(job), workspace, home };
  const made = new Map<unknown, unknown>();
  const deferred: (() => void | Promise<void>)[] = [];

  const lookup: Lookup = (name) => {
    if (name.startsWith("steps.")) return stepValue(name, observed.steps);
    if (name.startsWith("env.")) return passedValue(name.slice("env.".length), job, scenario.env);
    if (!name.startsWith("tokens.")) return paths[name];
    const token = name.slice("tokens.".length);
    observed.tokens[token] ??= createToken();
    return observed.tokens[token];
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
      observed.sections[section] = value;
    },
    report: (message) => void observed.problems.push({ message }),
    block(message) {
      observed.problems.push({ message });
      observed.blocked = true;
    },
    problems: observed.problems,
    tokens: observed.tokens,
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

/** One scenario's world, shared by its steps. */
export interface Scenario {
  job: Job;
  slug: string;
  /** The folder that holds spec.md, script.yaml and fixture/. */
  folder: string;
  /** The throwaway working folder. */
  workspace: string;
  home: string;
  /** The allow-listed environment for any process that a step starts. */
  env: Record<string, string>;
  /** Replaces `${project}`, `${tokens.name}`, `${steps.id.key}` and the like in every string of a value. */
  expand<T>(value: T): T;
  /** The value of one variable, such as `tokens.name`, with its type kept. */
  lookup: Lookup;
  /** What `create` made for this scenario, made on first use: a model server, a terminal. */
  shared<T>(create: (scenario: Scenario) => T): T;
  /** Runs after the last step, newest first, before the evidence is written. */
  defer(finish: () => void | Promise<void>): void;
  /** Adds a top-level section to raw.json. */
  record(section: string, value: unknown): void;
  /** Fails the run (`RUN`) without stopping it. */
  report(problem: string): void;
  /** Leaves the run with no verdict, for a fault that is not the system's, without stopping it. */
  block(problem: string): void;
  /** What has been reported, blocked or has failed so far. */
  problems: readonly RunProblem[];
  /** The tokens made so far, by name. */
  tokens: Readonly<Record<string, string>>;
}

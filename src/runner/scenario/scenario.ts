import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Provenance, RunProblem } from "../../core/formats/evidence.ts";
import { createRedactor, type Redactor } from "../../core/redact/redact.ts";
import { createToken } from "../../core/redact/secret-values.ts";
import { messageOf } from "../../util/errors.ts";
import { localNetwork, type Network } from "../../util/loopback.ts";
import { PACKAGE_ROOT } from "../../util/package.ts";
import { createTempFolder, OWNER_FILE, type TempFolder } from "../../util/temp-folder.ts";
import { secretSources } from "../process/environment.ts";
import { CLEAN_UP_MS, type StepEvidence, StepFailure, withinDeadline } from "../process/failure.ts";
import { Processes, type ProcessOwner } from "../process/processes.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Job } from "./job.ts";
import { asText, expand, keysOf, type Lookup } from "./variables.ts";

/** What a run has gathered so far. */
export interface Observations {
  tokens: Record<string, string>;
  steps: Record<string, StepEvidence>;
  sections: Record<string, unknown>;
  problems: RunProblem[];
  blocked: boolean;
  agentVersion?: string;
  /** Set once the scenario has its sandbox. */
  sandbox?: Provenance["sandbox"];
}

export const noObservations = (): Observations => ({
  tokens: Object.create(null),
  steps: {},
  sections: {},
  problems: [],
  blocked: false,
});

type Task = () => void | Promise<void>;

/** What a scenario's steps share: throwaway folders, processes, variables and the evidence so far. */
export class Scenario {
  /** The folder that holds spec.md, script.yaml and fixture/. */
  readonly folder: string;
  readonly workspace: string;
  readonly home: string;
  /** They start in the workspace, with only the allowed variables. */
  readonly processes: Processes;
  /** For processes that need a folder and an environment of their own. */
  readonly owner: ProcessOwner;
  readonly sandbox: Sandbox | undefined;
  /** Where the scenario's servers listen, and where ft's requests start from. */
  readonly network: Network;
  /** What has been reported, blocked or has failed so far. */
  readonly problems: readonly RunProblem[];
  /** The tokens made so far, by name. */
  readonly tokens: Readonly<Record<string, string>>;
  /** The model server's address and dummy key, once it runs. */
  model?: Record<string, string>;
  /** Where the running agent was started, and in which mode. */
  agentPlace?: { cwd: string; mode?: string | undefined };
  /** The steps whose values have been used as variables. */
  readonly stepsUsed = new Set<string>();
  private readonly root: TempFolder;
  private readonly made = new Map<unknown, unknown>();
  private readonly beforeSignals: Task[] = [];
  private readonly deferred: Task[] = [];

  constructor(
    readonly job: Job,
    readonly slug: string,
    baseEnv: Record<string, string>,
    private readonly observed: Observations,
    confinement?: Confinement,
  ) {
    this.folder = join(job.suite, "scenarios", slug);
    this.problems = observed.problems;
    this.tokens = observed.tokens;
    this.root = createTempFolder(job.context, "scenario");
    this.workspace = join(this.root.path, "workspace");
    this.home = join(this.root.path, "home");
    const temporary = join(this.root.path, "tmp");
    for (const folder of [this.workspace, this.home, temporary]) mkdirSync(folder);
    const env = {
      HOME: this.home,
      TMPDIR: temporary,
      ...(process.platform === "win32" && { USERPROFILE: this.home, TEMP: temporary, TMP: temporary }),
      // Git must find neither the machine's settings nor a repository above the workspace.
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CEILING_DIRECTORIES: this.root.path,
      ...baseEnv,
    };
    // Each folder is mounted by itself, so that no process can put a link in its place for ft to follow.
    const write = [this.root.path, this.workspace, this.home, temporary];
    this.sandbox = confinement?.forScenario(
      { read: [job.project, join(this.root.path, OWNER_FILE)], write },
      this.block,
    );
    this.network = this.sandbox?.network ?? localNetwork;
    this.owner = { context: job.context, launcher: this.sandbox?.launcher ?? job.launcher };
    this.processes = new Processes(this.owner, { cwd: this.workspace, env });
  }

  /** The value of one variable, such as `tokens.name`, with its type kept. */
  lookup: Lookup = (name) => {
    const [scope, key = ""] = keysOf(name);
    if (scope === "steps") this.stepsUsed.add(key);
    if (scope === "steps") return stepValue(name, this.observed.steps);
    if (scope === "model") return this.model?.[key];
    if (scope === "env") return passedValue(key, this);
    if (scope !== "tokens") return foldersOf(this.job, this)[name];
    this.observed.tokens[key] ??= createToken();
    return this.observed.tokens[key];
  };

  /** Replaces `${project}`, `${tokens.name}`, `${steps.id.key}` and the like in every string of a value. */
  expand = <T>(value: T): T => expand(value, this.lookup);

  /** What `create` made for this scenario, made on first use: a model server, a terminal. */
  shared<T>(create: (scenario: Scenario) => T): T {
    if (!this.made.has(create)) this.made.set(create, create(this));
    return this.made.get(create) as T;
  }

  /** Runs after the last step, newest first, just before ft signals the processes that are left. */
  beforeShutDown = (task: Task): void => void this.beforeSignals.push(task);

  /** Runs once every process has ended, newest first, before the evidence is written. */
  defer = (task: Task): void => void this.deferred.push(task);

  /** Adds a top-level section to raw.json. */
  record(section: string, value: unknown): void {
    this.observed.sections[section] = value;
  }

  recordAgentVersion(version: string | undefined): void {
    this.observed.agentVersion = version;
  }

  /** Fails the run (`RUN`) without stopping it. */
  report = (message: string): void => void this.observed.problems.push({ message });

  /** Turns a step that had completed into a crash, which fails the run unless the step allows it. */
  crashLater(evidence: StepEvidence, problem: string, allowed: string | undefined): void {
    if (evidence.outcome !== "completed") return;
    Object.assign(evidence, { outcome: "crash", problem });
    if (allowed !== "crash") this.report(problem);
  }

  /** Leaves the run with no verdict, for a fault that is not the system's, without stopping it. */
  block = (message: string): void => {
    this.report(message);
    this.observed.blocked = true;
  };

  /** Shuts the processes down, runs what was deferred and removes the folders. */
  async close(): Promise<void> {
    // An interrupted run gives no evidence, so there is nothing to wait for.
    if (this.job.context.interrupted.aborted) this.processes.close();
    await this.processes.shutDown(() => this.runTasks(this.beforeSignals));
    await this.sandbox?.close();
    await this.runTasks(this.deferred);
    this.root.remove();
  }

  private async runTasks(tasks: Task[]): Promise<void> {
    for (let task = tasks.pop(); task; task = tasks.pop()) {
      await withinDeadline(CLEAN_UP_MS, task).catch((error) => this.report(`clean-up failed: ${messageOf(error)}`));
    }
  }
}

/** The folders that variables such as `${project}` name. */
export const foldersOf = (job: Job, scenario?: Scenario): Record<string, string> => ({
  project: job.project,
  suite: job.suite,
  ft: PACKAGE_ROOT,
  ...(scenario && { workspace: scenario.workspace, home: scenario.home }),
});

/** Removes secrets, and puts a variable's name in place of each path that differs from run to run. */
export function redactorFor(job: Job, scenario?: Scenario): Redactor {
  const named = Object.entries(foldersOf(job, scenario)).map(([name, path]) => [`\${${name}}`, path]);
  if (scenario) named.push(["${workspace}/..", dirname(scenario.workspace)]);
  // A set-up command may have written an env file in the copy.
  const sources = secretSources(job.context, [job.checkout, job.project], job.suiteName);
  return createRedactor(job.config, sources, Object.fromEntries(named));
}

function stepValue(name: string, steps: Observations["steps"]): unknown {
  let value: unknown = { steps };
  for (const key of keysOf(name)) {
    const parent = typeof value === "object" && value !== null ? value : {};
    value = Object.hasOwn(parent, key) ? (parent as StepEvidence)[key] : undefined;
    // What an earlier step failed to produce is the doing of the system under test.
    if (value === undefined) throw new StepFailure("crash", `\${${name}} has no value: "${key}" is missing`);
  }
  // The system would be sent ft's marker in place of what it gave.
  const [cut] = /\[ft:cut [^\]]*\]/.exec(asText(value)) ?? [];
  if (cut) throw new StepFailure("blocked", `\${${name}} was not kept whole, so it cannot be passed on: ${cut}`);
  return value;
}

function passedValue(name: string, { job, processes }: Scenario): string | undefined {
  if (job.config.env.includes(name)) return processes.env[name];
  throw new StepFailure("blocked", `a step uses the variable ${name}. Add it to \`env:\` in ft.yaml.`);
}

// The library's whole surface. The source is checked against this file, and docs/library.md explains it.

export type Backend = "anthropic" | "openai" | "openai-responses" | "gemini";
export type Driver = "line" | "screen" | "headless";
export type Tier = "stub" | "scripted" | "replay" | "live";
export type Llm = "claude" | "ft-agent";
type OneOrMore<T> = T | readonly T[];

export type Event =
  | { type: "notice"; text: string }
  | { type: "setup"; command: string }
  | { type: "started"; slug: string }
  | { type: "step"; slug: string; step: string }
  /** How the steps ended, which is not the verdict. */
  | { type: "finished"; slug: string; durationMs: number; status: "completed" | "failed" | "blocked" };

export interface Options {
  /** Where the suite is looked for, and where relative paths start. The default is the process's folder. */
  cwd?: string;
  /** The suite's folder. The default is `tests/functional`. */
  dir?: string;
  /** The default is the process's environment. */
  env?: Record<string, string | undefined>;
  /** Stops the work. The promise rejects with its reason, once no process or folder is left. */
  signal?: AbortSignal;
  onEvent?(event: Event): void;
}

export interface Chosen extends Options {
  /** Slugs or numbers. The default is all. */
  scenarios?: readonly string[];
}

interface Settings {
  target?: string;
  backend?: Backend;
  driver?: Driver;
  tier?: Tier;
}

interface Running {
  jobs?: number;
  inPlace?: boolean;
  sandbox?: boolean;
  with?: Llm;
  record?: boolean;
}

export interface RunOptions extends Chosen, Running {
  tag?: OneOrMore<string>;
  failed?: boolean;
  target?: OneOrMore<string>;
  backend?: OneOrMore<Backend>;
  driver?: OneOrMore<Driver>;
  agent?: OneOrMore<string>;
  tier?: Tier;
  judge?: Llm;
  repeat?: number;
  threshold?: string;
  out?: string;
  report?: OneOrMore<"html" | "junit" | "markdown">;
  showSealed?: boolean;
}

export interface Assertion {
  id: string;
  status: "OK" | "FAIL" | "BLOCKED" | "UNRULED" | "SKIPPED";
  note: string;
}

export interface ScenarioResult {
  slug: string;
  status: "pending" | "done" | "OK" | "FAIL";
  /** 0 only for an OK that stands. */
  exitCode: number;
  message: string;
  /** On a FAIL: the first step that went wrong, in a few lines. */
  cause?: string;
  assertions?: Assertion[];
  warnings?: string[];
  hints?: string[];
  /** Why it was set aside. */
  notApplicable?: string;
  stale?: true;
  sealed?: true;
  worksheet?: { criteria: { id: string; desc: string; text: string }[]; text: string; evidence: string[] };
  driver?: Driver;
  agentVersion?: string;
  /** Absent unless the executor's run was confined. */
  sandbox?: { opened: string[] };
  /** The named executor, and its key's fingerprint. */
  signer?: { name: string; key: string };
  reproduction?: {
    result: "same" | "different" | "blocked" | "impossible";
    sandbox?: { opened: string[] };
    differences?: { id: string; executor: string; leader: string }[];
    notCompared?: string[];
  };
}

export interface Verdicts<Row = ScenarioResult> {
  scenarios: Row[];
  nothingApplied?: true;
}

export interface RunResult
  extends Verdicts<
    ScenarioResult & {
      target?: string;
      backend?: Backend;
      agent?: string;
      repeat?: { trials: number; passes: number; needed: number; rate: number };
    }
  > {
  unfinished: { slug: string; command: string }[];
  out?: string;
  reports?: { html?: string; junit?: string; markdown?: string };
}

export interface HandOverOptions extends Chosen, Settings {
  sandbox?: boolean;
  here?: boolean;
  lang?: string;
}

export interface HandOver {
  slugs: string[];
  handoff: { id: string; commit: string } | null;
  prompt: string;
  repeated: boolean;
}

export interface Delivery {
  holder: "leading" | "executor";
  scenarios: { slug: string; status: "done" }[];
  refused: { slug: string; reason: string }[];
}

export interface NextMove {
  turn: "leading" | "executor";
  action: "bridge" | "wait" | "verdict" | "rerun" | "reclaim" | "push" | "none";
  command: string | null;
  reason: string;
  slugs: string[];
}

export interface Finding {
  file: string;
  line?: number;
  slug?: string;
  id?: string;
  kind?: string;
  message: string;
}

export interface Lint {
  findings: Finding[];
  unchecked: { slug: string; reason: string }[];
  /** These three come with `prove`. */
  proved?: number;
  warnings?: Finding[];
  unproved?: { slug: string; id: string; reason: string }[];
}

/** What a command would exit with and print. A FAIL is a result, and no error. */
export declare class FtError extends Error {
  private constructor();
  readonly exitCode: number;
  readonly nextStep: string;
}

export declare function run(options?: RunOptions): Promise<RunResult>;
export declare function lint(
  options?: Chosen & Settings & { prove?: boolean; evidence?: string; last?: boolean },
): Promise<Lint>;
export declare function next(options?: Chosen): Promise<NextMove>;
export declare function bridge(options?: HandOverOptions): Promise<HandOver>;
export declare function rerun(options?: HandOverOptions & { stale?: boolean }): Promise<HandOver>;
export declare function reclaim(
  options?: Options & { here?: boolean },
): Promise<{ holder: "leading"; voided: string[] }>;
export declare function exec(
  options?: Chosen & Settings & Running & { agent?: string; shard?: string },
): Promise<Delivery>;
export declare function submit(options?: Chosen): Promise<Delivery>;
export declare function verdict(
  options?: Chosen & {
    keepGoing?: boolean;
    rulings?: string;
    judge?: Llm;
    actions?: string;
    showSealed?: boolean;
    /** All of them, or a random sample of so many. */
    reproduce?: boolean | number;
  },
): Promise<Verdicts>;

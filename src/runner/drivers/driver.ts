import type { Target } from "../../core/formats/target.ts";
import type { Processes, Program } from "../process/processes.ts";
import type { ScenarioModel } from "../scenario/model.ts";

export const AGENT_STATES = ["prompt", "question", "busy", "exited"] as const;
export type AgentState = (typeof AGENT_STATES)[number];

/** A message, the answer to a question, a key such as `ctrl+c`, or a signal. An answer or a key may be a meaning. */
export type Input = { text: string } | { answer: string } | { key: string } | { signal: NodeJS.Signals };

/** A way to talk to an agent. `Session` does the waiting and builds the evidence, the same for every driver. */
export interface Driver {
  readonly state: AgentState;
  /** Set once the process has ended. Under the headless driver that is the end of each message. */
  readonly exitCode: number | undefined;
  /** The model's words and the typed ones may stand anywhere in its output, restyled, and not only on lines of their own. */
  readonly showsGivenWords?: boolean;
  /** What the agent asks, while the state is `question`. */
  readonly question: string;
  /** Why the state is still `busy`, where the driver can tell. */
  readonly waitingFor?: string | undefined;
  /** Why the driver cannot go on, through no fault of the agent. It blocks the run. */
  readonly obstacle?: string | undefined;
  /** Returns at once, and the state is `busy` until the agent has reacted. Throws `StepFailure` for an unfit input. */
  send(input: Input): void;
  /** What the agent has shown since the output was last taken. */
  peekOutput(): string;
  /** The same, without a closing prompt, for a step that ended in `state`. The next output starts here. */
  takeOutput(state: AgentState): string;
  /** The last lines that a person would see, to explain a failure. */
  lastScreen(): string;
  /** What a person would see now, for the evidence. */
  picture?(): { screen: string; title?: string };
  /** Asks the agent to exit, since one that is killed may not have saved its conversation yet. */
  letSave?(signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

export interface DriverInput {
  processes: Processes;
  program: Program;
  target: Target;
  model: ScenarioModel;
  /** The agent is to go on with its last conversation. */
  resume: boolean;
}

/** Starts the agent. The driver calls `model.timeline.changed()` whenever its state or output may have changed. */
export type StartDriver = (given: DriverInput) => Promise<Driver>;

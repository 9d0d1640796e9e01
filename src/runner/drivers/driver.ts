import type { Target } from "../../core/formats/target.ts";
import type { Processes, Program } from "../process/processes.ts";
import type { ScenarioModel } from "../scenario/model.ts";

export const AGENT_STATES = ["prompt", "question", "busy", "exited"] as const;
export type AgentState = (typeof AGENT_STATES)[number];

/** A message, the answer to a question, a key such as `ctrl+c`, or a signal. */
export type Input = { text: string } | { answer: string } | { key: string } | { signal: NodeJS.Signals };

/** A way to talk to an agent. `Session` does the waiting and builds the evidence, the same for every driver. */
export interface Driver {
  readonly state: AgentState;
  readonly exitCode: number | undefined;
  /** What the agent asks, while the state is `question`. */
  readonly question: string;
  /** Returns at once, and the state is `busy` until the agent has reacted. An agent that has exited is sent nothing. */
  send(input: Input): void;
  /** What the agent has shown since the output was last taken. */
  peekOutput(): string;
  /** The same, without a closing prompt, for a step that ended in `state`. The next output starts here. */
  takeOutput(state: AgentState): string;
  /** The last lines that a person would see, to explain a failure. */
  lastScreen(): string;
  close(): Promise<void>;
}

/** Starts the agent. The driver calls `model.timeline.changed()` whenever its state or output may have changed. */
export type StartDriver = (given: {
  processes: Processes;
  program: Program;
  target: Target;
  model: ScenarioModel;
}) => Promise<Driver>;

export const NAMED_KEYS: Record<string, string> = {
  enter: "\r",
  tab: "\t",
  escape: "\x1b",
  backspace: "\x7f",
  space: " ",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
};

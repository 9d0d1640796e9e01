import type { Message } from "../model/types.ts";
import type { Emit } from "./events.ts";
import type { Session } from "./session.ts";
import type { Toolbox } from "./toolbox.ts";

/** What a model has in view. Clearing and compaction replace it whole, so nothing in it can go stale. */
export class Context {
  /** The size of the last request and its reply. */
  tokens = 0;
  /** Text that waits to join the next request. */
  readonly notes: string[] = [];
  /** The memory files that it holds. */
  readonly recalled = new Set<string>();

  constructor(readonly history: Message[] = []) {}
}

/** One conversation with a model: the main one, or a sub-agent's. */
export interface Agent {
  readonly session: Session;
  readonly tools: Toolbox;
  readonly emit: Emit;
  /** A digest of each file as this agent last saw it, by real path. */
  readonly seenFiles: Map<string, string>;
  context: Context;
  systemPrompt(): Promise<string>;
}

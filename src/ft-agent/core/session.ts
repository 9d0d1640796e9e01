import type { ToolCall, ToolResult } from "../model/messages.ts";
import { type Limits, Meter, Model, type Prices } from "../model/model.ts";
import type { Backend, Provider, Reply, Usage } from "../model/provider.ts";
import { Permissions } from "../permissions/permissions.ts";
import { type Action, type Mode, Rules } from "../permissions/rules.ts";
import { type Knowledge, loadKnowledge } from "../project/knowledge.ts";
import type { Settings } from "../project/settings.ts";
import type { Paths } from "../support/files.ts";

/** Everything that the agent reports. The terminal and the NDJSON stream each render these events. */
export type AgentEvent = (
  | { type: "turn-start"; tools: string[] }
  | { type: "request" }
  | { type: "text"; text: string }
  | { type: "reply"; reply: Reply }
  | { type: "call"; id: string; name: string; label: string }
  | { type: "approval"; action: Action }
  | { type: "result"; call: ToolCall; result: ToolResult; refused: boolean }
  | { type: "sub-agent-start"; name: string; description: string }
  | { type: "sub-agent-end"; name: string; outcome: "completed" | "stopped" }
  | { type: "mcp"; server: string; status: "connected" | "failed"; detail: string }
  | { type: "notice" | "warning" | "error" | "print"; text: string }
  | { type: "turn-end"; usage: Usage; cost: number }
) & {
  /** On a sub-agent's events: the id of the call that started it. */
  parent?: string;
};

export type Emit = (event: AgentEvent) => void;

/** Puts a question to the person. Gives nothing once their input has ended. */
export type Ask = (question: string, signal: AbortSignal) => Promise<string | undefined>;

export interface Config {
  paths: Paths;
  settings: Settings;
  backend: Backend;
  mode: Mode;
  /** The only tools to offer; all of them if absent. */
  tools: string[] | undefined;
  limits: Limits;
  prices: Prices;
  contextTokens: number;
  maxRetries: number;
}

/** What the command line gives a session, and tests replace. */
interface Ports {
  loadProvider(backend: Backend): Promise<Provider>;
  emit: Emit;
  /** Absent when nobody is there to answer. */
  ask?: Ask;
}

/** What the main agent and its sub-agents share. */
export class Session {
  readonly paths: Paths;
  readonly emit: Emit;
  readonly ask: Ask | undefined;
  readonly meter: Meter;
  readonly model: Model;
  readonly permissions: Permissions;
  #knowledge: Promise<Knowledge> | undefined;

  constructor(
    readonly config: Config,
    { loadProvider, emit, ask }: Ports,
  ) {
    const { paths, settings, backend, mode, limits, prices, maxRetries } = config;
    this.paths = paths;
    this.emit = emit;
    this.ask = ask;
    this.meter = new Meter(prices, limits);
    this.model = new Model({ backend, loadProvider, meter: this.meter, maxRetries, notify: this.notify });
    this.permissions = new Permissions(this, new Rules(settings, paths), mode === "plan" ? "default" : mode);
    if (mode === "plan") this.permissions.startPlanning("user");
  }

  readonly notify = (text: string): void => this.emit({ type: "notice", text });
  readonly warn = (text: string): void => this.emit({ type: "warning", text });
  readonly print = (text: string): void => this.emit({ type: "print", text });

  knowledge(): Promise<Knowledge> {
    this.#knowledge ??= loadKnowledge(this.paths, this.warn).catch((error) => {
      this.#knowledge = undefined;
      throw error;
    });
    return this.#knowledge;
  }

  startConversation(): void {
    this.#knowledge = undefined;
    this.meter.startConversation();
    this.permissions.transcript = [];
  }
}

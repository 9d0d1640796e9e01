import { type Limits, Meter, type Prices } from "../model/meter.ts";
import { Model } from "../model/model.ts";
import type { Backend, Provider } from "../model/types.ts";
import type { Mode } from "../permissions/action.ts";
import { Permissions } from "../permissions/permissions.ts";
import { Rules } from "../permissions/rules.ts";
import { type Knowledge, loadKnowledge } from "../project/knowledge.ts";
import type { Paths } from "../project/paths.ts";
import type { Settings } from "../project/settings.ts";
import type { Ask, Emit } from "./events.ts";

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

/** The session's links to the world outside. */
export interface Ports {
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

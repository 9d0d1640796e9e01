import type { Tool } from "../core/agent.ts";
import type { Session } from "../core/session.ts";
import type { McpServer } from "../project/settings.ts";
import { messageOf } from "../support/errors.ts";
import type { Connection } from "./mcp-connection.ts";

/** The configured MCP servers. They start with the first turn, and one that fails costs only its own tools. */
export class McpServers {
  /** No entry: not tried yet. An empty entry: it failed. */
  readonly #connections = new Map<string, Connection | undefined>();

  constructor(private readonly session: Session) {}

  async tools(signal: AbortSignal): Promise<Tool[]> {
    const { settings, tools: limit } = this.session.config;
    if (limit && !limit.some((name) => name.startsWith("mcp__"))) return [];
    const servers = Object.entries(settings.mcpServers);
    const untried = servers.filter(([name]) => !this.#connections.has(name));
    await Promise.all(untried.map(([name, server]) => this.#connect(name, server, signal)));
    signal.throwIfAborted();
    return servers.flatMap(([name]) => this.#connections.get(name)?.tools ?? []);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#connections.values()].map((connection) => connection?.close()));
  }

  async #connect(name: string, server: McpServer, signal: AbortSignal): Promise<void> {
    const { emit, paths } = this.session;
    const { connect } = await import("./mcp-connection.ts");
    try {
      const connection = await connect(name, server, paths.cwd, signal);
      this.#connections.set(name, connection);
      const detail = `Connected to '${name}' — ${connection.tools.length} tools`;
      emit({ type: "mcp", server: name, status: "connected", detail });
    } catch (error) {
      // Throwing here would not wait for the other servers to be stopped.
      if (signal.aborted) return;
      this.#connections.set(name, undefined);
      const detail = `Failed to connect to '${name}': ${messageOf(error)}`;
      emit({ type: "mcp", server: name, status: "failed", detail });
    }
  }
}

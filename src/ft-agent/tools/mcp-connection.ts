import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { CallToolResult, Tool as RemoteTool, Transport } from "@modelcontextprotocol/client";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import * as z from "zod";
import { parseInput, type Tool } from "../core/agent.ts";
import type { McpServer } from "../project/settings.ts";
import { rootCause, ToolError } from "../support/errors.ts";
import { signalIfRunning } from "../support/processes.ts";
import { paragraphs, wireName } from "../support/text.ts";
import { VERSION } from "../support/version.ts";

/** The time to end after the end of input, and again after SIGTERM. */
const GRACE_MS = 1000;

/** A process and its descendants; only itself where there is no `ps`. */
async function familyOf(pid: number): Promise<Set<number>> {
  const table = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid="]).catch(() => ({ stdout: "" }));
  const rows = [...table.stdout.matchAll(/(\d+) +(\d+)/g)];
  const family = new Set([pid]);
  for (const member of family)
    for (const [, child, parent] of rows) if (Number(parent) === member) family.add(Number(child));
  return family;
}

/**
 * The SDK signals only the process that it started, which is often a launcher, and a second `close` does not wait
 * for the first. Either would leave a server running after the agent.
 */
class ServerProcess extends StdioClientTransport {
  #closed: Promise<void> | undefined;

  override close(): Promise<void> {
    this.#closed ??= this.#stop(this.pid, super.close());
    return this.#closed;
  }

  async #stop(pid: number | null, ended: Promise<void>): Promise<void> {
    let family: Set<number> | undefined;
    for (const signal of ["SIGTERM", "SIGKILL"]) {
      if (!pid || (await Promise.race([ended.then(() => true), sleep(GRACE_MS, false)]))) return;
      family ??= await familyOf(pid);
      for (const member of family) signalIfRunning(member, signal);
    }
  }
}

const CONNECT_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 300_000;
const STDERR_KEPT = 1000;

export interface Connection {
  tools: Tool[];
  close(): Promise<void>;
}

/** Fills in `${NAME}` and `${NAME:-default}`, which keep secrets out of a committed file. */
const expand = (text: string): string =>
  text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (all, name, fallback) => process.env[name] ?? fallback ?? all);

const expandValues = (record: Record<string, string>) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, expand(value)]));

function openTransport({ command, args, env, url, headers }: McpServer, cwd: string, onStderr: (text: string) => void) {
  if (url) {
    return new StreamableHTTPClientTransport(new URL(expand(url)), { requestInit: { headers: expandValues(headers) } });
  }
  if (!command) throw new Error('its entry has neither a "command" nor a "url"');
  const launch = { command: expand(command), args: args.map(expand), env: expandValues(env), cwd };
  const transport = new ServerProcess({ ...launch, stderr: "pipe" });
  transport.stderr?.on("data", (chunk) => onStderr(String(chunk)));
  return transport;
}

function resultText({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent) return JSON.stringify(structuredContent);
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return part.uri;
    return part.type === "resource" && "text" in part.resource ? part.resource.text : `[${part.type} not shown]`;
  });
  return parts.join("\n");
}

function adapt(client: Client, server: string, remote: RemoteTool): Tool {
  const name = wireName(`mcp__${server}__${remote.name}`.replaceAll("*", "_"));
  // OpenAI refuses an object with no `properties`, and both APIs refuse `oneOf` and the like at the top level.
  const { oneOf, anyOf, allOf, ...schema } = remote.inputSchema;
  const forms = JSON.stringify({ oneOf, anyOf, allOf });
  const description = paragraphs(remote.description, forms !== "{}" && `The arguments must fit: ${forms}`);
  return {
    name,
    effect: "external",
    spec: async () => ({ name, description, input_schema: { properties: {}, ...schema } }),
    prepare(input) {
      const params = { name: remote.name, arguments: parseInput(name, z.looseObject({}), input) };
      return {
        subject: JSON.stringify(input),
        async run({ signal }) {
          const result = await client.callTool(params, { signal, timeout: CALL_TIMEOUT_MS });
          if (result.isError) throw new ToolError(resultText(result));
          return resultText(result);
        },
      };
    },
  };
}

/** Opens with `initialize`. If the server speaks only the newest revision, it tries again with `negotiate`. */
export async function connect(name: string, server: McpServer, cwd: string, signal: AbortSignal, negotiate = false) {
  const mode = negotiate ? "auto" : "legacy";
  let stderr = "";
  const transport: Transport = openTransport(server, cwd, (text) => {
    stderr = (stderr + text).slice(-STDERR_KEPT);
  });
  const client = new Client({ name: "ft-agent", version: VERSION }, { versionNegotiation: { mode } });
  const options = { signal, timeout: CONNECT_TIMEOUT_MS };
  try {
    await client.connect(transport, options);
    // For a server that declares no tools, `listTools` would print a line into the agent's own output.
    const { tools } = client.getServerCapabilities()?.tools
      ? await client.listTools(undefined, options)
      : await client.request({ method: "tools/list" }, options).catch(() => ({ tools: [] }));
    return { tools: tools.map((tool) => adapt(client, name, tool)), close: () => client.close() };
  } catch (error) {
    await transport.close();
    if (!negotiate && /unsupported protocol version/i.test(rootCause(error))) {
      return connect(name, server, cwd, signal, true);
    }
    throw new Error(paragraphs(rootCause(error).replace(/\s*\n\s*/g, " "), stderr.trim()));
  }
}

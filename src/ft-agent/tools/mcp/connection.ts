import {
  type CallToolResult,
  Client,
  type Tool as RemoteTool,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import * as z from "zod";
import type { McpServer } from "../../project/settings.ts";
import { rootCause, ToolError } from "../../support/errors.ts";
import { paragraphs, wireName } from "../../support/text.ts";
import { VERSION } from "../../version.ts";
import { parseInput, type Tool } from "../tool.ts";
import { ServerProcess } from "./server-process.ts";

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
  // OpenAI refuses an object with no `properties`, and both APIs refuse alternatives at the top.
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

interface Attempt {
  cwd: string;
  signal: AbortSignal;
  /** `legacy` opens with `initialize`, which every server knows but those of the newest revision alone. */
  mode?: "legacy" | "auto";
}

export async function connect(
  name: string,
  server: McpServer,
  { cwd, signal, mode = "legacy" }: Attempt,
): Promise<Connection> {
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
    if (mode === "legacy" && /unsupported protocol version/i.test(rootCause(error))) {
      return connect(name, server, { cwd, signal, mode: "auto" });
    }
    throw new Error(paragraphs(rootCause(error).replace(/\s*\n\s*/g, " "), stderr.trim()));
  }
}

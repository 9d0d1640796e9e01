// What the conformance tool starts as "the client": an ft scenario that does what the tool's scenario asks for.

import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FT, placeAt, suiteFiles } from "../support/repos.js";

const { MCP_CONFORMANCE_SCENARIO: name, MCP_CONFORMANCE_CONTEXT, MCP_CONFORMANCE_PROTOCOL_VERSION } = process.env;
const {
  client_id: clientId,
  client_secret: clientSecret,
  toolCalls = [],
} = JSON.parse(MCP_CONFORMANCE_CONTEXT ?? "{}");
const confirm = { accept: { confirmed: true } };

const REQUESTS = {
  tools_call: [{ tool: "add_numbers", arguments: { a: 2, b: 3 } }],
  "elicitation-sep1034-client-defaults": [{ tool: "test_client_elicitation_defaults", elicitation: "accept" }],
  "sse-retry": [{ tool: "test_reconnection" }],
  "request-metadata": [{ method: "tools/list", roots: [] }],
  "json-schema-ref-no-deref": [{ method: "tools/list" }],
  "sep-2322-client-request-state": [
    { tool: "test_mrtr_echo_state", elicitation: confirm },
    { tool: "test_mrtr_unrelated" },
    { tool: "test_mrtr_no_state", elicitation: confirm },
    { tool: "test_mrtr_no_result_type" },
  ],
  "http-standard-headers": [
    { offer: true },
    { tool: "test_headers" },
    { tool: "my-hyphenated-tool" },
    { method: "resources/read", params: { uri: "file:///path/to/file%20name.txt" } },
    { method: "prompts/get", params: { name: "test_prompt" } },
  ],
  "http-custom-headers": toolCalls.map((call) => ({ tool: call.name, arguments: call.arguments })),
  "http-invalid-tool-headers": [{ tool: "valid_tool", arguments: { region: "north" } }],
};

const oauth = name.startsWith("auth/") && {
  clientId: name === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : clientId,
  clientSecret,
  grant: name.includes("client-credentials") ? "client_credentials" : undefined,
};
const protocol = MCP_CONFORMANCE_PROTOCOL_VERSION === "2026-07-28" ? MCP_CONFORMANCE_PROTOCOL_VERSION : undefined;
const requests = oauth ? [{ tool: "test-tool" }, { tool: "test-tool" }] : (REQUESTS[name] ?? []);
const steps = [{ url: process.argv.at(-1), oauth, protocol }, ...requests].map((mcp) => ({ mcp }));
const expected = "```yaml checks\n- { id: A1, path: $.steps.mcp.server, schema: { type: object } }\n```\n";

const folder = mkdtempSync(join(tmpdir(), "client-"));
const place = placeAt(join(folder, "project"), join(folder, "home"));
place.write(suiteFiles({ "01-client": { steps: JSON.stringify(steps), expected } }));
process.exitCode = spawnSync(process.execPath, [FT, "run"], {
  cwd: place.root,
  env: place.env,
  stdio: "inherit",
}).status;

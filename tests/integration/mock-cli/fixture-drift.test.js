import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, it, vi } from "vitest";
import { clientEnv, scriptOf, startClaude, transcriptOf } from "../../support/claude-client.js";
import { serveScript } from "../../support/model-server.js";
import { scratchFolder } from "../../support/run-job.js";

const FIXTURES = "fixtures/claude-code";
const echo = { id: "toolu_1", tool: "Bash", input: { command: "echo harbour" } };
const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "echo no shell today >&2; exit 2" }] }] };
const everything = resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const mcpServers = { demo: { command: process.execPath, args: [everything, "stdio"] } };

/** How to make the real client do what each fixture shows. */
const RECIPES = {
  "simple-query": { replies: [{ text: "A week has seven days." }] },
  "tool-use": { replies: [{ text: "I will print the word.", calls: [echo] }, { text: "It printed harbour." }] },
  error: { replies: [{ error: { status: 500, message: "the model is down" } }] },
  thinking: { replies: [{ thinking: "Six sevens make 42.", text: "42" }] },
  interrupt: { replies: [{ text: "late", hold: { until: "step never", atMost: "3m" } }], interrupt: true },
  hook: {
    replies: [{ calls: [echo] }, { text: "A hook stopped the command." }],
    args: ["--include-hook-events", `--settings=${JSON.stringify({ hooks })}`],
  },
  "mcp-call": {
    replies: [
      { calls: [{ id: "toolu_1", tool: "mcp__demo__echo", input: { message: "harbour" } }] },
      { text: "The server answered." },
    ],
    args: [`--mcp-config=${JSON.stringify({ mcpServers })}`, "--allowedTools=mcp__demo"],
  },
};

async function realStream({ replies, args = [], interrupt }) {
  const model = await serveScript(scriptOf(replies));
  const options = { cwd: scratchFolder(), env: clientEnv(model) };
  const client = startClaude(["--input-format=stream-json", "--tools=Bash", ...args], options);
  const send = (message) => client.stdin.write(`${JSON.stringify(message)}\n`);
  send({ type: "user", message: { role: "user", content: "Go." } });
  if (interrupt) {
    await vi.waitUntil(() => model.exchanges.length > 0, { timeout: 120_000 });
    send({ type: "control_request", request_id: "req_1", request: { subtype: "interrupt" } });
  }
  client.stdin.end();
  return (await client).stdout;
}

const kindOf = ({ type, subtype }) => [type, subtype].filter(Boolean).join("/");

/** The client repeats its estimate of thinking tokens for each piece that it receives. */
const messagesOf = (stream) =>
  stream
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(
      (message, index, all) => message.subtype !== "thinking_tokens" || all[index - 1].subtype !== message.subtype,
    );

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "list" : typeof value);

/** The places where the fixture has a field that the real message lacks, or has with another type. */
function drift(fixture, real, path = "$") {
  if (typeOf(fixture) !== typeOf(real)) return [`${path}: ${typeOf(fixture)}, but really ${typeOf(real)}`];
  if (typeof fixture !== "object" || fixture === null) return [];
  return Object.keys(fixture).flatMap((key) => drift(fixture[key], real[key], `${path}.${key}`));
}

/** What a reader of the stream concludes, without the client's own wording. */
function meaningOf(stream) {
  const { session, text, thinking, toolCalls, hooks, interrupted, result } = transcriptOf(stream);
  const calls = toolCalls.map((call) => (call.isError ? { ...call, result: undefined } : call));
  const ending = [result.ok, result.turns];
  return { version: session.version, servers: session.mcpServers, text, thinking, calls, hooks, interrupted, ending };
}

it("has a recipe for every fixture", () => {
  expect(readdirSync(FIXTURES).sort()).toEqual(
    Object.keys(RECIPES)
      .map((name) => `${name}.ndjson`)
      .sort(),
  );
});

it.each(Object.keys(RECIPES))("the real client emits what the fixture %s shows", async (name) => {
  const fixture = readFileSync(`${FIXTURES}/${name}.ndjson`, "utf8");
  const real = await realStream(RECIPES[name]);
  expect(messagesOf(real).map(kindOf)).toEqual(messagesOf(fixture).map(kindOf));
  expect(drift(messagesOf(fixture), messagesOf(real))).toEqual([]);
  expect(meaningOf(real)).toEqual(meaningOf(fixture));
});

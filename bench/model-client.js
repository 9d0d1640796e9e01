// The system under test of bench/model.js. It prints its measurements as JSON.
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";

const [url, backend, turns, baselineUrl] = process.argv.slice(2);
const RESULT = "A line of a file, as a tool would give it back. ".repeat(20);
const schema = { type: "object" };
const user = { role: "user", content: "Read on." };

/** For each API: the path, the body for a history, its first entry, and the entries that a call and its result add. */
const [path, bodyOf, opening, turnOf] = {
  anthropic: [
    "/v1/messages",
    (messages) => ({
      model: "m",
      max_tokens: 99,
      stream: true,
      tools: [{ name: "read", input_schema: schema }],
      messages,
    }),
    user,
    (id) => [
      { role: "assistant", content: [{ type: "tool_use", id, name: "read", input: {} }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: RESULT }] },
    ],
  ],
  openai: [
    "/v1/chat/completions",
    (messages) => ({ model: "m", stream: true, tools: [{ type: "function", function: { name: "read" } }], messages }),
    user,
    (id) => [
      { role: "assistant", tool_calls: [{ id, type: "function", function: { name: "read", arguments: "{}" } }] },
      { role: "tool", tool_call_id: id, content: RESULT },
    ],
  ],
  "openai-responses": [
    "/v1/responses",
    (input) => ({ model: "m", stream: true, tools: [{ type: "function", name: "read" }], input }),
    user,
    (call_id) => [
      { type: "function_call", call_id, name: "read", arguments: "{}" },
      { type: "function_call_output", call_id, output: RESULT },
    ],
  ],
  gemini: [
    "/v1beta/models/m:streamGenerateContent?alt=sse",
    (contents) => ({ tools: [{ functionDeclarations: [{ name: "read" }] }], contents }),
    { role: "user", parts: [{ text: user.content }] },
    (id) => [
      { role: "model", parts: [{ functionCall: { id, name: "read", args: {} } }] },
      { role: "user", parts: [{ functionResponse: { id, name: "read", response: { output: RESULT } } }] },
    ],
  ],
}[backend];

const agent = new Agent({ keepAlive: true });

async function time(base, body) {
  const start = performance.now();
  const response = await new Promise((resolve) => request(base + path, { method: "POST", agent }, resolve).end(body));
  const reply = await text(response);
  if (response.statusCode !== 200) throw new Error(reply);
  return performance.now() - start;
}

const history = [opening];
const samples = [];
for (let turn = 1; turn <= Number(turns); turn++) {
  const body = JSON.stringify(bodyOf(history));
  samples.push({
    bytes: body.length,
    ms: await time(url, body),
    baseline: baselineUrl && (await time(baselineUrl, body)),
  });
  // Beside a baseline, conversations stay short.
  if (baselineUrl && turn % 10 === 0) history.length = 1;
  else history.push(...turnOf(`call_${turn}`));
}
console.log(JSON.stringify(samples));
agent.destroy();

import { afterEach, describe, expect, test, vi } from "vitest";
import { loadProvider } from "../../../src/ft-agent/model/backend.ts";
import { say } from "../../../src/ft-agent/model/messages.ts";
import { Meter, Model } from "../../../src/ft-agent/model/model.ts";
import { json, serveHttp } from "../../support/live-model.js";
import { serveReplies } from "../../support/model-server.js";

// Loading a provider tunes V8 for a short run, which is not for the process that runs the tests.
vi.mock("node:v8", () => ({ setFlagsFromString() {} }));

afterEach(() => vi.unstubAllEnvs());

const tools = [{ name: "lookup", description: "", input_schema: { type: "object" } }];

function modelAt({ url }, { kind = "openai", model = "gpt-5.4", thinking = false } = {}) {
  const backend = { kind, model, thinking, apiKey: "none", baseUrl: kind === "openai" ? `${url}/v1` : url };
  const { signal } = new AbortController();
  const meter = new Meter({ input: 1, output: 1 }, {});
  const client = new Model({ backend, loadProvider, meter, maxRetries: 2, notify() {} });
  return {
    turn: (messages = [say("user", "a")]) =>
      client.converse({ system: "s", messages, tools, signal }, { onText() {}, onCall() {} }),
    side: () => client.sideQuery({ system: "s", messages: [say("user", "a")], maxTokens: 99, signal }),
  };
}

const bodiesOf = ({ exchanges }) => exchanges.map(({ request }) => JSON.parse(request.raw.body));

describe.each([
  ["anthropic", { kind: "anthropic" }],
  ["openai", {}],
  ["openai-responses", { model: "gpt-5.6" }],
])("on %s", (backend, options) => {
  test("a reply that falls short is never taken for a whole one", async () => {
    const stops = ["max_tokens", "context_window", "refusal", "content_filter", "max_tokens"];
    const server = await serveReplies(...stops.map((stop) => ({ text: "Half", stop })), { text: "Whole" });
    const model = modelAt(server, options);
    expect((await model.turn()).shortfall).toBe("outputLimit");
    expect((await model.turn()).shortfall).toBe(backend === "anthropic" ? "contextWindow" : "outputLimit");
    await expect(model.turn()).rejects.toThrow("refused");
    await expect(model.turn()).rejects.toThrow(/refused|content filter/);
    await expect(model.side()).rejects.toThrow("cut off");
    expect([await model.side(), server.exchanges[0].request.backend, server.problems]).toEqual(["Whole", backend, []]);
  });

  test("the server's advice on retrying is followed", async () => {
    // Were `retry-after` followed, the wait would be a minute.
    const soon = { status: 409, headers: { "retry-after-ms": 1, "retry-after": 600 } };
    const server = await serveReplies(
      { error: soon },
      { text: "ok" },
      { error: { status: 500, headers: { "x-should-retry": false } } },
    );
    const model = modelAt(server, options);
    expect(await model.side()).toBe("ok");
    await expect(model.side()).rejects.toThrow("500");
    expect(server.exchanges).toHaveLength(3);
  });
});

test("thinking with tools goes to the Responses API, and the reasoning comes back", async () => {
  const server = await serveReplies({ thinking: "hm", calls: [{ id: "c", tool: "lookup" }] }, { text: "ok", times: 2 });
  const model = modelAt(server, { thinking: true });
  const { content } = await model.turn();
  const result = { type: "tool_result", tool_use_id: "c", content: "found", is_error: false };
  const history = [say("user", "a"), { role: "assistant", content }, { role: "user", content: [result] }];
  await model.turn(history);
  await modelAt(server, { kind: "anthropic" }).turn(history);
  expect(bodiesOf(server)[0]).toMatchObject({ reasoning: { effort: "high" }, store: false });
  const [, second, third] = server.exchanges.map(({ request }) => request.messages[1]);
  expect([second.thinking, second.signatures, third.signatures, server.problems]).toEqual(["hm", 1, undefined, []]);
});

test("the output limit has the name that the model takes, whatever the host", async () => {
  const error = { status: 400, message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." };
  const server = await serveReplies({ text: "ok" }, { error }, { text: "ok", times: 2 });
  await modelAt(server).side();
  const other = modelAt(server, { model: "my-deployment" });
  await other.side();
  await other.side();
  expect(bodiesOf(server).map((body) => Object.keys(body).at(-1))).toEqual([
    "max_completion_tokens",
    "max_tokens",
    "max_completion_tokens",
    "max_completion_tokens",
  ]);
});

test("requests go through HTTP_PROXY, unless NO_PROXY names the host", async () => {
  const [exempt, other] = [await serveReplies({ text: "direct" }), await serveReplies()];
  const proxy = await serveHttp(json({ choices: [{ message: { content: "proxied" } }] }));
  vi.stubEnv("http_proxy", proxy.url);
  vi.stubEnv("no_proxy", new URL(exempt.url).host);
  expect([await modelAt(other).side(), await modelAt(exempt).side()]).toEqual(["proxied", "direct"]);
});

import { describe, expect, test, vi } from "vitest";
import { parseScript, STOPS } from "../../../src/core/formats/script.ts";
import { BACKENDS } from "../../../src/core/formats/settings.ts";
import { ask, EVERY_WAY, post } from "../../support/model-clients.js";
import { serveReplies } from "../../support/model-server.js";

/** In the order of BACKENDS. */
const WORDS = {
  end_turn: ["end_turn", "stop", "completed", "STOP"],
  tool_use: ["tool_use", "tool_calls", "completed", "STOP"],
  max_tokens: ["max_tokens", "length", "max_output_tokens", "MAX_TOKENS"],
  stop_sequence: ["stop_sequence", "stop", "completed", "STOP"],
  refusal: ["refusal", "stop", "completed", "PROHIBITED_CONTENT"],
  content_filter: ["refusal", "content_filter", "content_filter", "SAFETY"],
  pause_turn: ["pause_turn", "stop", "completed", "CONTINUATION"],
  context_window: ["model_context_window_exceeded", "length", "max_output_tokens", "MAX_TOKENS"],
  malformed_call: ["schema_enforcement_failed", "tool_calls", "completed", "MALFORMED_FUNCTION_CALL"],
};

describe.each(EVERY_WAY)("on $backend, streamed: $stream", ({ backend, stream }) => {
  test("each reason to stop has the provider's word, and the evidence has ft's", async () => {
    const server = await serveReplies(...STOPS.map((stop) => ({ text: "Half", stop })), {
      text: "Half",
      stopAs: { [backend]: "odd" },
    });
    for (const stop of STOPS) {
      expect((await ask(backend, server, { stream })).stop).toBe(WORDS[stop][BACKENDS.indexOf(backend)]);
    }
    expect((await ask(backend, server, { stream })).stop).toBe("odd");
    expect(server.journal.take().scripted).toMatchObject([...STOPS.map((stop) => ({ stop })), { stopAs: "odd" }]);
  });

  test("a reply may be empty", async () => {
    expect(await ask(backend, await serveReplies({}), { stream })).toMatchObject({ text: "", calls: [] });
  });

  test("an error in mid-stream follows the content, and is an HTTP error for a whole reply", async () => {
    const reply = { text: "H", error: { status: 529, message: "Overloaded", midStream: true }, times: 2 };
    const server = await serveReplies(reply);
    await expect(ask(backend, server, { stream })).rejects.toThrow("Overloaded");
    const response = await post(backend, server, {}, { stream });
    expect([response.status, /"H".*Overloaded/s.test(await response.text())]).toEqual(
      stream ? [200, true] : [529, false],
    );
    expect(server.problems).toEqual([]);
  });

  test("a stalled reply never ends, and the evidence shows that the client gave up", async () => {
    const server = await serveReplies({ text: "H", stall: true });
    const giveUp = new AbortController();
    const response = await post(backend, server, {}, { stream, signal: giveUp.signal });
    if (stream) expect(Buffer.from((await response.body.getReader().read()).value).toString()).toContain('"H"');
    expect(server.exchanges[0].open).toBe(true);
    giveUp.abort();
    await vi.waitUntil(() => !server.exchanges[0].open, { interval: 1, timeout: 60_000 });
    const { requests, scripted } = server.journal.take();
    expect([requests.main[0].hungUp, scripted[0].stop, server.problems]).toEqual([true, undefined, []]);
  });
});

test("arguments that are not JSON come as each provider would give them", async () => {
  const half = '{"word": "her';
  const server = await serveReplies({ calls: [{ tool: "lookup", arguments: half }], times: 9 });
  for (const backend of ["openai", "openai-responses"]) {
    for (const stream of [false, true]) expect((await ask(backend, server, { stream })).calls[0].input).toBe(half);
  }
  expect((await ask("anthropic", server)).calls[0].input).toEqual({});
  const events = await (await post("anthropic", server, {}, { stream: true })).text();
  const pieces = [...events.matchAll(/^data: (.*)/gm)].map(([, data]) => JSON.parse(data).delta?.partial_json ?? "");
  expect(pieces.join("")).toBe(half);
  expect(await ask("gemini", server)).toMatchObject({ calls: [], stop: "MALFORMED_FUNCTION_CALL" });
});

test("a refusal on OpenAI's APIs is a field of its own", async () => {
  const server = await serveReplies({ text: "No.", stop: "refusal", times: 2 });
  expect((await (await post("openai", server)).json()).choices[0].message).toMatchObject({
    content: null,
    refusal: "No.",
  });
  expect((await (await post("openai-responses", server)).json()).output[0].content).toEqual([
    { type: "refusal", refusal: "No." },
  ]);
});

test.each([
  ["anthropic", { type: "rate_limit_error" }, { type: "overloaded_error" }, { message: /^prompt is too long/ }],
  ["openai", { code: "rate_limit_exceeded" }, { type: "server_error" }, { code: /^context_length_exceeded$/ }],
  [
    "openai-responses",
    { code: "rate_limit_exceeded" },
    { type: "server_error" },
    { code: /^context_length_exceeded$/ },
  ],
  ["gemini", { details: [{ retryDelay: "1.5s" }] }, { status: "UNAVAILABLE" }, { message: /input token count/ }],
])("errors on %s have the provider's shape", async (backend, limited, overloaded, tooLong) => {
  const server = await serveReplies(
    { error: { status: 429, retryAfter: "1.5s", headers: { "x-should-retry": true } } },
    { error: { status: 529 } },
    { error: { reason: "context_length" } },
  );
  const responses = [await post(backend, server), await post(backend, server), await post(backend, server)];
  expect(responses.map(({ status }) => status)).toEqual([429, 529, 400]);
  const headers = ["retry-after", "retry-after-ms", "x-should-retry"].map((name) => responses[0].headers.get(name));
  expect(headers).toEqual(["2", "1500", "true"]);
  const errors = await Promise.all(responses.map(async (response) => (await response.json()).error));
  const [[key, pattern]] = Object.entries(tooLong);
  expect(errors).toMatchObject([limited, overloaded, { [key]: expect.stringMatching(pattern) }]);
});

test("a slow reply takes at least the time that it is given, and still arrives whole", async () => {
  const server = await serveReplies({ text: "abc", delay: "30ms", pace: "10ms", stall: "30ms" }, { text: "next" });
  expect((await ask("gemini", server, { stream: true })).text).toBe("abc");
  await ask("gemini", server);
  expect(server.journal.take().requests.main[1].gapMs).toBeGreaterThanOrEqual(80);
});

test.each([
  ["{ calls: [{ tool: a, input: {}, arguments: x }] }", "not both"],
  ["{ error: {} }", "give a `status`, or a `reason`"],
  ["{ stop: length }", "max_tokens"],
  ['{ error: { status: 429, headers: { a: "b\\nc" } } }', "one line"],
])("the reply %s is refused", (reply, why) => {
  expect(() => parseScript(Buffer.from(`replies: { main: [${reply}] }`), "script.yaml")).toThrow(why);
});

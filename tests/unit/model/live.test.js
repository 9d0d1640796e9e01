import { once } from "node:events";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BACKENDS } from "../../../src/core/formats/settings.ts";
import { ResponseReader } from "../../../src/model/protocols/response-reader.ts";
import { loadProtocols } from "../../../src/model/registry.ts";
import { events, eventText, json, KEY, serveHttp, serveLive, serveReplay } from "../../support/live-model.js";
import { ask, post } from "../../support/model-clients.js";
import { serveReplies, serveScript } from "../../support/model-server.js";

const message = (text) => ({ type: "message", content: [{ type: "text", text }], stop_reason: "end_turn" });
const refusal = (text, status = 400, headers = {}) => json({ error: { message: text } }, status, headers);
const saying = (...texts) => ({ messages: texts.map((content) => ({ role: "user", content })) });
const opening = (text) => [
  { type: "message_start", message: { type: "message", content: [], usage: {} } },
  { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
  { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } },
];
const CLOSING = [{ type: "message_delta", delta: { stop_reason: "end_turn" }, usage: {} }, { type: "message_stop" }];

async function readUntil(response, sought) {
  const reader = response.body.getReader();
  let text = "";
  while (!text.includes(sought)) text += Buffer.from((await reader.read()).value).toString();
  return reader;
}

describe.each(BACKENDS)("a stream on %s", (backend) => {
  test("reaches the client before it has ended", async () => {
    const provider = await serveReplies({ text: "H", hold: { until: "step go", at: "end", atMost: "2m" } });
    const live = await serveLive(provider);
    const reader = await readUntil(await post(backend, live, {}, { stream: true }), '"H"');
    provider.timeline.add("step go");
    while (!(await reader.read()).done);
    expect([provider.exchanges[0].held, live.journal.take().scripted]).toMatchObject(["met", [{ text: "H" }]]);
  });

  test("that the client left is replayed as far as it came", async () => {
    const live = await serveLive(await serveReplies({ text: "H", stall: true }));
    async function leave(server) {
      await (await readUntil(await post(backend, server, {}, { stream: true }), '"H"')).cancel();
      await vi.waitUntil(() => !server.exchanges[0].open, { interval: 1, timeout: 60_000 });
    }
    await leave(live);
    const { text, unfaithful } = await live.stop();
    const replay = await serveReplay(text);
    await leave(replay);
    expect([unfaithful, live.blocks, replay.problems, replay.exchanges[0].hungUp]).toEqual([[], [], [], true]);
  });

  test("that ends in an error blocks the run, in the provider's words", async () => {
    const error = { status: 529, message: "Far too busy", midStream: true };
    const live = await serveLive(await serveReplies({ text: "H", error }));
    await expect(ask(backend, live, { stream: true })).rejects.toThrow("Far too busy");
    await live.stop();
    expect([live.problems, live.blocks]).toEqual([[], [expect.stringContaining("Far too busy")]]);
  });

  test("that is cut is cut for the client too, and blocks the run", async () => {
    const live = await serveLive(await serveReplies({ text: "H", cut: true }));
    await expect(ask(backend, live, { stream: true })).rejects.toThrow();
    await live.stop();
    expect(live.blocks).toEqual([expect.stringContaining("no usable response")]);
  });
});

test("the headers that steer a retry come back, and no others", async () => {
  const headers = { "retry-after": "6", "retry-after-ms": "6000", "x-should-retry": "true", "request-id": "r1" };
  const live = await serveLive(await serveHttp(refusal("slow", 429, { ...headers, "set-cookie": "a=b" })));
  const returned = Object.fromEntries((await post("anthropic", live)).headers);
  expect([returned, returned["set-cookie"]]).toMatchObject([headers, undefined]);
});

test("the provider gets the account's headers and the chosen model, and nothing of the client's key", async () => {
  const provider = await serveHttp(refusal("no", 500));
  const variables = {
    ANTHROPIC_API_KEY: "",
    ANTHROPIC_AUTH_TOKEN: "token",
    ANTHROPIC_CUSTOM_HEADERS: "X-Team: a: b\nX-Other: c",
    OPENAI_ORG_ID: "org",
    OPENAI_PROJECT_ID: "project",
  };
  const live = await serveLive(provider, { variables, model: "cheap" });
  await post("anthropic", live, {}, { headers: { "x-api-key": "dummy" } });
  await post("openai-responses", live, {}, { body: '{"model":"m","input":"a","seed":9007199254740993}' });
  const url = `${live.url}/v1beta/models/m:streamGenerateContent?key=dummy&alt=sse`;
  await fetch(url, { method: "POST", body: '{"contents":{"parts":{"text":"a"}}}' });
  expect(provider.seen).toMatchObject([
    { url: "/v1/messages", headers: { authorization: "Bearer token", "x-team": "a: b", "x-other": "c" } },
    {
      url: "/v1/responses",
      headers: { "openai-organization": "org", "openai-project": "project" },
      body: '{"model":"cheap","input":"a","seed":9007199254740993}',
    },
    { url: "/v1beta/models/cheap:streamGenerateContent?alt=sse", headers: { "x-goog-api-key": KEY } },
  ]);
  expect(JSON.stringify(provider.seen)).not.toContain("dummy");
});

test("a key that a stream quotes across two chunks does not reach the client", async () => {
  const text = eventText([...opening(KEY), ...CLOSING]);
  const cut = text.indexOf(KEY) + 5;
  let finish;
  const provider = await serveHttp((response) => {
    response.write(text.slice(0, cut));
    finish = () => response.end(text.slice(cut));
  });
  const response = await post("anthropic", await serveLive(provider), {}, { stream: true });
  finish();
  expect(await response.text()).toContain('"text":"[ft:redacted API key]"');
});

describe("a proxy", () => {
  test("carries the request, unless NO_PROXY names the host", async () => {
    const [provider, proxy] = [await serveHttp(json(message("direct"))), await serveHttp(json(message("proxied")))];
    const through = async (variables) => (await ask("anthropic", await serveLive(provider, { variables }))).text;
    expect(await through({ HTTP_PROXY: proxy.url })).toBe("proxied");
    expect(proxy.seen[0].url).toBe(`${provider.url}/v1/messages`);
    expect(await through({ http_proxy: proxy.url, NO_PROXY: "other,127.0.0.1" })).toBe("direct");
  });

  test("is asked for a tunnel to an HTTPS provider, and its refusal blocks the run", async () => {
    const provider = await serveHttp(json(message("direct")));
    const asked = [];
    const proxy = createServer().on("connect", ({ url }, socket) => {
      asked.push(url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => proxy.close());
    const variables = { HTTPS_PROXY: `127.0.0.1:${proxy.address().port}` };
    const live = await serveLive({ url: provider.url.replace("http", "https") }, { variables });
    expect((await post("anthropic", live)).status).toBe(502);
    await live.stop();
    expect([asked, live.blocks]).toEqual([[new URL(provider.url).host], [expect.stringContaining("403")]]);
  });
});

describe("blame", () => {
  /** Sends a request for each response, with the given changes to its body. */
  async function run(responses, changes, options) {
    const live = await serveLive(await serveHttp(...responses), options);
    for (const change of changes) await (await post("anthropic", live, change)).text();
    const recording = await live.stop();
    return { ...recording, verdict: [...live.problems.map(() => "failed"), ...live.blocks.map(() => "blocked")] };
  }
  const ok = json(message("ok"));

  test.each([
    ["an empty balance", [refusal("Your credit balance is too low")], [{}], ["blocked"]],
    ["a web page", [(response) => response.end("<html>")], [{}], ["blocked"]],
    ["a redirect", [refusal("moved", 307, { location: "/elsewhere" })], [{}], ["blocked"]],
    ["a refusal that other settings get past", [refusal("no thinking"), ok], [{ temperature: 2 }, {}], []],
    ["a prompt that is then shortened", [refusal("prompt is too long"), ok], [saying("a", "b"), saying("summary")], []],
    ["a refusal after which something else is asked", [refusal("no"), ok], [saying("a"), saying("b")], ["failed"]],
    ["a refused side request", [refusal("no"), ok], [{ system: "Write a title." }, {}], ["failed"]],
  ])("for %s", async (_, responses, changes, verdict) => {
    expect((await run(responses, changes)).verdict).toEqual(verdict);
  });

  test("goes to ft's change of model, unless no model would take the request", async () => {
    const options = { model: "cheap" };
    expect((await run([refusal("adaptive thinking is not supported")], [{}], options)).verdict).toEqual(["blocked"]);
    expect((await run([refusal("empty")], [saying("")], options)).verdict).toEqual(["failed"]);
  });

  test("a refusal that the client got past is replayed, and a passing fault is not", async () => {
    const changes = [saying("a", "b"), saying("summary")];
    const { text } = await run([refusal("prompt is too long"), refusal("busy", 529), ok], [...changes, changes[1]]);
    const replay = await serveReplay(text);
    const [first, second] = [await post("anthropic", replay, changes[0]), await post("anthropic", replay, changes[1])];
    expect([first.status, await first.json()]).toEqual([400, { error: { message: "prompt is too long" } }]);
    await replay.finish();
    expect([second.status, replay.problems]).toEqual([200, []]);
  });
});

test.each([
  [
    "a delta of the type new_delta",
    [...opening("a"), { type: "content_block_delta", index: 0, delta: { type: "new_delta" } }],
  ],
  ["an event of the type new_event", [...opening("a"), { type: "new_event" }]],
  ["the path of your home folder", opening(`${homedir()}/a`)],
  ["a secret", opening(`sk-ant-${"a".repeat(30)}`)],
])("a reply that held %s reaches the client, but is not recorded", async (why, list) => {
  const live = await serveLive(await serveHttp(events([...list, ...CLOSING])));
  expect(await (await post("anthropic", live, {}, { stream: true })).text()).toBe(eventText([...list, ...CLOSING]));
  expect((await live.stop()).unfaithful).toEqual([expect.stringContaining(why)]);
});

test("nor is an error whose words a replay would change", async () => {
  const live = await serveLive(await serveHttp(refusal(`no ${homedir()}/a`), json(message("ok"))));
  for (const _ of [1, 2]) await post("anthropic", live);
  expect((await live.stop()).unfaithful).toEqual([expect.stringMatching(/home folder.*use files under/)]);
});

test("a key that a response header quotes does not reach the client", async () => {
  const live = await serveLive(await serveHttp(refusal("no", 401, { "request-id": KEY })));
  expect((await post("anthropic", live)).headers.get("request-id")).toBe("[ft:redacted API key]");
});

describe.each(BACKENDS)("a 64-bit integer in a call on %s", (backend) => {
  test.each([false, true])("keeps its digits from a script to a replay, streamed: %s", async (stream) => {
    const script = "replies: { main: [{ unoffered: true, calls: [{ tool: t, input: { n: 9007199254740993 } }] }] }";
    const live = await serveLive(await serveScript(script));
    await (await post(backend, live, {}, { stream })).text();
    const { text, unfaithful } = await live.stop();
    const replayed = await post(backend, await serveReplay(text), {}, { stream });
    const reader = new ResponseReader((await loadProtocols())[backend], { messages: [] });
    reader.push(await replayed.text());
    const calls = [{ input: { n: 9007199254740993n } }];
    expect([unfaithful, live.journal.take().scripted, reader.read()]).toMatchObject([[], [{ calls }], { calls }]);
  });
});

test("a session's id that a response echoes may still be another in a replay", async () => {
  const [recorded, replayed] = ["a", "b"].map((digit) => digit.repeat(32));
  const live = await serveLive(await serveHttp(json({ ...message("ok"), session: recorded })));
  for (const text of ["hello", recorded]) await post("anthropic", live, saying(text));
  const replay = await serveReplay((await live.stop()).text);
  for (const text of ["hello", replayed]) await post("anthropic", replay, saying(text));
  await replay.finish();
  expect(replay.problems).toEqual([]);
});

test("a list as the content of a chat completion is read and replayed", async () => {
  const content = [
    { type: "thinking", thinking: [] },
    { type: "text", text: "ok" },
  ];
  const body = { choices: [{ finish_reason: "stop", message: { role: "assistant", content } }] };
  const live = await serveLive(await serveHttp(json(body)));
  await post("openai", live);
  expect(live.journal.take().scripted).toMatchObject([{ text: "ok", otherBlocks: ["thinking"] }]);
  expect(await (await post("openai", await serveReplay((await live.stop()).text))).json()).toEqual(body);
});

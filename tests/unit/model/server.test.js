import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BACKENDS } from "../../../src/core/formats/settings.ts";
import { createStubResponder } from "../../../src/model/responders/scripted.ts";
import { History } from "../../../src/model/traffic/history.ts";
import { ask, BARE, post } from "../../support/model-clients.js";
import { serve, serveReplies, serveScript } from "../../support/model-server.js";

const serveStub = (options) => serve(() => createStubResponder("ok"), options);

const shapeOf = (backend, status) =>
  ({
    anthropic: { type: "error", error: { type: expect.stringMatching(/_error$|too_large/) } },
    gemini: { error: { code: status, status: expect.stringMatching(/^[A-Z_]+$/) } },
  })[backend] ?? { error: { type: "invalid_request_error", param: null } };

describe("a path that ft does not serve", () => {
  test("blocks the run once, and is recorded without its query", async () => {
    const server = await serveStub();
    for (const _ of [1, 2]) await fetch(`${server.url}/v1/embeddings?key=secret`, { method: "POST", body: "{}" });
    expect(server.blocks).toEqual([expect.stringMatching(/POST \/v1\/embeddings: .*harmless/)]);
    expect(server.unanswered.list).toMatchObject([{ method: "POST", path: "/v1/embeddings", status: 404, times: 2 }]);
  });

  test("is only recorded if it is listed as harmless", async () => {
    const server = await serveScript("harmless: [/v1/models, GET /api/*]");
    for (const path of ["/v1/models?limit=1", "/api/a/b", "/v1/models/x"]) await fetch(server.url + path);
    await fetch(`${server.url}/api/a`, { method: "DELETE" });
    expect(server.unanswered.list.map(({ harmless }) => harmless)).toEqual([true, true, undefined, undefined]);
    expect(server.blocks).toHaveLength(2);
  });

  test("needs no listing if it is Claude Code's greeting", async () => {
    const server = await serveStub();
    await fetch(`${server.url}/api/hello`, { method: "HEAD" });
    expect([server.blocks, server.unanswered.list]).toMatchObject([[], [{ path: "/api/hello", harmless: true }]]);
  });

  test("still blocks after more harmless ones than are listed", async () => {
    const server = await serveScript("harmless: /api/*");
    for (let at = 0; at < 110; at++) await fetch(`${server.url}/api/${at}`, { method: "HEAD" });
    await fetch(`${server.url}/other`);
    expect([server.blocks.length, server.unanswered.list.length]).toEqual([1, 101]);
  });

  test.each([
    ["gemini", {}],
    ["anthropic", { "x-api-key": "k" }],
    ["openai", { authorization: "Bearer k" }],
  ])("gets an error in the shape of %s from the headers %j in a run on gemini", async (backend, headers) => {
    const { url } = await serveStub({ backend: "gemini" });
    expect(await (await fetch(`${url}/nothing`, { headers })).json()).toMatchObject(shapeOf(backend, 404));
  });
});

describe.each(BACKENDS)("on %s", (backend) => {
  const [path, good] = BARE[backend](false);
  const deep = `${JSON.stringify(good).slice(0, -1)},"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;

  test("a malformed request gets the provider's error, is recorded, and fails the run", async () => {
    const server = await serveStub();
    for (const body of ["", "{", "null", "[]", "{}", deep, Buffer.from([0xff, 0xfe])]) {
      const response = await post(backend, server, {}, { body });
      expect([response.status, await response.json()]).toMatchObject([400, shapeOf(backend, 400)]);
    }
    expect(server.unanswered.list.map(({ times }) => times).reduce((a, b) => a + b)).toBe(7);
    expect(server.problems[0]).toContain(`POST ${path} was refused: the request is malformed`);
    expect((await ask(backend, server)).text).toBe("ok");
  });

  test("so does one that is too large, but it blocks the run if only ft finds it so", async () => {
    const server = await serveStub();
    const megabyte = gzipSync(Buffer.alloc(1024 * 1024, " "));
    const body = Buffer.concat(Array(101).fill(megabyte));
    const response = await post(backend, server, {}, { body, headers: { "content-encoding": "gzip" } });
    expect([response.status, await response.json()]).toMatchObject([413, shapeOf(backend, 413)]);
    const blame = backend.startsWith("openai") ? [0, 1] : [1, 0];
    expect([server.unanswered.list[0].status, server.problems.length, server.blocks.length]).toEqual([413, ...blame]);
  });

  test("no value in any field makes ft itself fail", async () => {
    const server = await serveStub();
    const keys = "role type content text parts name id tools input output messages contents functionCall __proto__";
    const word = fc.constantFrom("user", "model", "assistant", "tool_use", "function_call", "constructor", "", 1, null);
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        word,
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(fc.constantFrom(...keys.split(" ")), tie("value"), { maxKeys: 3 }),
      ),
    }));
    const field = fc.constantFrom("messages", "input", "contents", "tools", "system");
    for (const [key, given] of fc.sample(fc.tuple(field, value), { seed: 12, numRuns: 60 })) {
      expect([200, 400, 404]).toContain((await post(backend, server, { [key]: [given] })).status);
    }
    expect([server.blocks, server.journal.take().order.length]).toEqual([[], server.exchanges.length]);
  });
});

test("a body that is too large as sent is taken in, and refused", async () => {
  const server = await serveStub();
  const response = await post("anthropic", server, {}, { body: Buffer.alloc(33 * 1024 * 1024, " ") });
  expect([response.status, (await response.json()).error.type]).toEqual([413, "request_too_large"]);
});

test("bytes that are not HTTP are recorded too", async () => {
  const server = await serveStub();
  const socket = connect(new URL(server.url).port, "127.0.0.1");
  socket.write("NOT HTTP\r\n\r\n");
  expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*invalid_request_error/s);
  expect(server.problems).toEqual([expect.stringContaining("malformed as HTTP")]);
});

test.each([
  ["CONNECT 127.0.0.1:1 HTTP/1.1\r\nhost: a", 404, "blocks"],
  ["POST /v1/other HTTP/1.1\r\nhost: a\r\nexpect: nonsense", 404, "blocks"],
  ["POST /v1/messages HTTP/1.1", 400, "problems"],
])("%j, which Node would answer by itself, is recorded", async (head, status, blame) => {
  const server = await serveStub();
  const socket = connect(new URL(server.url).port, "127.0.0.1");
  socket.write(`${head}\r\nconnection: close\r\n\r\n`);
  expect(await text(socket)).toMatch(new RegExp(`^HTTP/1.1 ${status} .*"type":"error"`, "s"));
  const [method, path] = head.split(" ");
  expect([server.unanswered.list, server[blame].length]).toMatchObject([[{ method, path, status }], 1]);
});

describe("kinds", () => {
  const KINDS = `
kinds:
  title: { schema: headline }
  structured: { schema: true }
  suggestion: [Suggest, { user: ^SUGGEST, tools: false }]
  small: { model: mini$ }
  side: { tools: false }`;
  const schema = (key) => ({ type: "object", properties: { [key]: {} } });

  test.each([
    ["anthropic", (schema) => ({ output_config: { format: { type: "json_schema", schema } } })],
    ["openai", (schema) => ({ response_format: { type: "json_schema", json_schema: { name: "a", schema } } })],
    ["openai-responses", (schema) => ({ text: { format: { type: "json_schema", name: "a", schema } } })],
    ["gemini", (schema) => ({ generationConfig: { responseJsonSchema: schema } })],
  ])("are told on %s by the response schema, and by whether tools are offered", async (backend, asking) => {
    const server = await serveScript(KINDS);
    for (const extra of [asking(schema("headline")), asking(schema("score")), {}]) await post(backend, server, extra);
    await ask(backend, server).catch(() => {});
    const { order, requests } = server.journal.take();
    expect([order, requests.title[0].schema]).toEqual([["title", "structured", "side", "main"], schema("headline")]);
  });

  test("are told by the last user message and the model, where all traits of a marker must hold", async () => {
    const server = await serveScript(KINDS);
    const saying = (...texts) => ({ messages: texts.map((content) => ({ role: "user", content })) });
    await post("openai", server, saying("a", "SUGGEST"));
    await post("openai", server, saying("SUGGEST", "a"));
    await post("openai", server, { ...saying("SUGGEST"), model: "a-mini", functions: [{ name: "a" }] });
    expect(server.journal.take().order).toEqual(["suggestion", "side", "small"]);
  });
});

test("a reply that calls a tool fails the run if the request offers none, unless that is meant", async () => {
  const calls = [{ tool: "lookup" }];
  const server = await serveReplies({ calls, unoffered: true }, { calls }, { calls });
  await post("openai", server);
  expect(server.problems).toEqual([]);
  await post("openai", server);
  await post("openai", server, { functions: [{ name: "lookup" }], tool_choice: "none" });
  expect(server.problems).toEqual(Array(2).fill(expect.stringMatching(/calls lookup, .*offers no tools.*kind/)));
});

test("the server keeps one copy of a conversation, and no bodies", async () => {
  const server = await serveStub({ keepBodies: false });
  const first = { role: "user", content: "a" };
  await post("openai", server, { messages: [first] });
  await post("openai", server, { messages: [first, first] });
  const [one, other] = server.exchanges.map(({ request }) => request);
  expect(other.messages[0]).toBe(one.messages[0]);
  expect(one.raw.body).toBe("");
});

test("a history is full at 2,000 requests", () => {
  const history = new History();
  const add = () => history.add({ request: { kind: "main", system: "", tools: [], messages: [] } });
  for (let count = 1; count < 2000; count++) add();
  expect([history.full, add(), history.full]).toEqual([undefined, 2000, expect.stringContaining("at most 2000")]);
});

import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { configSchema } from "../../../src/core/formats/config.ts";
import { BACKENDS } from "../../../src/core/formats/settings.ts";
import { createRedactor } from "../../../src/core/redact/redact.ts";
import { ResponseReader } from "../../../src/model/protocols/response-reader.ts";
import { loadProtocols } from "../../../src/model/registry.ts";
import { createForwardingResponder } from "../../../src/model/responders/forward.ts";
import { Generaliser } from "../../../src/model/responders/generalise.ts";
import { withRecording } from "../../../src/model/responders/recorder.ts";
import { parseRecording, renderRecording, shorten } from "../../../src/model/responders/recording.ts";
import { createReplayResponder } from "../../../src/model/responders/replay.ts";
import { startProvider } from "../../support/stand-in-provider.js";

const protocols = await loadProtocols();
const usage = { input: 3, output: 2, cacheRead: 1 };
const signal = new AbortController().signal;
const saying = (text) => ({ text, calls: [], usage });

function asking(content, extra) {
  const body = JSON.stringify({ model: "m", max_tokens: 9, messages: [{ role: "user", content }], ...extra });
  const raw = { path: "/v1/messages", headers: {}, body };
  const read = protocols.anthropic.readRequest(JSON.parse(body), raw.path);
  return { step: "s", request: { ...read, backend: "anthropic", kind: "main", raw } };
}

function readResponse(protocol, text) {
  const reader = new ResponseReader(protocol, { messages: [] });
  reader.push(text);
  const { body, ...reply } = reader.read();
  if (reply.cut) throw new Error("no ending");
  return reply;
}

test("each backend has a module that the compiler holds to the interface, and no module is unlisted", () => {
  const folder = "src/model/protocols";
  const folders = readdirSync(folder).filter((name) => !name.endsWith(".ts"));
  expect(folders.sort()).toEqual(BACKENDS.toSorted());
  for (const name of BACKENDS) {
    expect(readFileSync(`${folder}/${name}/index.ts`, "utf8")).toContain("export const protocol: WireProtocol = {");
  }
});

describe.each(BACKENDS)("a response from %s", (backend) => {
  const calls = ["a", "b"].map((id) => ({ id, tool: "read", input: { path: `é${id}` } }));
  const reply = { text: "one\ntwo", thinking: "hm", calls, usage };
  const protocol = protocols[backend];
  const request = { model: "m", tools: [], raw: { path: "?alt=sse" } };
  const { content, ending } = protocol.toStream(protocol.writeReply(reply, request, 1), request);

  test("reads the same whole and streamed", () => {
    expect(readResponse(protocol, JSON.stringify(protocol.writeReply(reply, request, 1)))).toEqual(reply);
    expect(readResponse(protocol, [...content, ...ending].join("").replaceAll("\n", "\r\n"))).toEqual(reply);
  });

  test("is refused when it is unfinished, or is a web page", () => {
    expect(() => readResponse(protocol, content.join(""))).toThrow("no ending");
    expect(() => readResponse(protocol, "<html>")).toThrow("no ending");
  });
});

test("calls that a local server gives one index, or object arguments, stay apart", () => {
  const chunk = (id, input) => ({
    delta: { tool_calls: [{ index: 0, id, function: { name: "read", arguments: input } }] },
  });
  const choices = [chunk("a", '{"n":1}'), chunk("b", { n: 2 }), { finish_reason: "stop" }];
  const body = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join("");
  expect(readResponse(protocols.openai, body).calls.map(({ id, input }) => id + input.n)).toEqual(["a1", "b2"]);
});

describe("forwarding", () => {
  async function forward(statuses, { closed } = {}) {
    const queue = [...statuses];
    const provider = await startProvider(() => {
      const status = queue.shift();
      return status === 200 ? saying("hi") : { ...saying(), error: { status, message: "no" } };
    });
    if (closed) await provider.close();
    const heard = [];
    const responder = createForwardingResponder({
      live: { maxRequests: 9 },
      variables: { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: provider.url },
      report: () => heard.push("failed"),
      block: () => heard.push("blocked"),
    });
    for (const _ of statuses) await responder.respond(asking("hello"), signal);
    await responder.finish();
    return heard;
  }

  test("blames the provider, the system or nobody", async () => {
    expect(await forward([429, 200])).toEqual([]);
    expect(await forward([429, 529])).toEqual(["blocked"]);
    expect(await forward([400])).toEqual(["failed"]);
    expect(await forward([200], { closed: true })).toEqual(["blocked"]);
  });
});

describe("replay", () => {
  function generaliser(workspace) {
    const redact = createRedactor(configSchema.parse({}), [{ A_KEY: "very-secret" }], { "${workspace}": workspace });
    return new Generaliser({ redact, tokens: {}, lookup: (name) => ({ workspace })[name], vary: ["took \\d+"] });
  }

  /** Records pairs of request and reply, by way of the file's text. */
  async function record(pairs) {
    const replies = new Map(pairs);
    const respond = (exchange) => {
      if (!replies.get(exchange)) throw new Error("hung up");
      return {
        ...replies.get(exchange),
        body: protocols.anthropic.writeReply(replies.get(exchange), exchange.request, 1),
      };
    };
    let text;
    const recorder = withRecording({ respond }, generaliser("/old"), ({ exchanges }) => {
      text = renderRecording([{ backend: "anthropic", exchanges: shorten(exchanges) }]);
    });
    for (const [exchange] of pairs) await recorder.respond(exchange, signal).catch(() => {});
    await recorder.finish();
    const problems = [];
    const [run] = parseRecording(Buffer.from(text), "replay.yaml");
    const responder = createReplayResponder(run, generaliser("/new"), (one) => problems.push(one));
    return { text, responder, problems };
  }

  test("gives this run's ports and paths, and keeps the model's own text", async () => {
    const prompt = (root, one, other, took) => `${root}/a 127.0.0.1:${one} localhost:${other} took ${took} very-secret`;
    const own = "`${workspace}` $${port.1} on 2030-01-02";
    const { text, responder } = await record([
      [asking(prompt("/old", 4001, 4002, 5)), saying(`/old/b localhost:4002 ${own}`)],
    ]);
    expect(text).not.toMatch(/very-secret|400\d|\/old/);
    const reply = await responder.respond(asking(prompt("/new", 5001, 5002, 77)), signal);
    expect(reply.text).toBe(`/new/b localhost:5002 ${own}`);
  });

  const [ID, ROUNDED, OTHER] = ["1234567890123456789", "1234567890123456800", "9876543210987654321"];

  test("takes another id, but not two where the recording had one", async () => {
    const { responder } = await record([[asking(`get ${ID}: got ${ID}`), saying(`It is ${ID}`)]]);
    const missed = responder.respond(asking(`get ${ID}: got ${ROUNDED}`), signal);
    await expect(missed).rejects.toThrow(/\n- .*got \$\{id.1}\n\+ .*got \$\{id.2}/);
    expect((await responder.respond(asking(`get ${OTHER}: got ${OTHER}`), signal)).text).toBe(`It is ${OTHER}`);
  });

  test.each([ID, BigInt(ID)])("wants an id that the model made up back as it was given (%o)", async (id) => {
    const calling = { calls: [{ id: "c", tool: "get", input: { id } }], usage };
    const { responder } = await record([
      [asking("a"), calling],
      [asking(`got ${ID}`), saying("B")],
    ]);
    expect((await responder.respond(asking("a"), signal)).calls).toEqual(calling.calls);
    await expect(responder.respond(asking(`got ${ROUNDED}`), signal)).rejects.toThrow(`got ${ID}`);
    expect((await responder.respond(asking(`got ${ID}`), signal)).text).toBe("B");
  });

  test("answers in any order, each request once", async () => {
    const { responder } = await record(["a", "b"].map((word) => [asking(word), saying(word.toUpperCase())]));
    expect((await responder.respond(asking("b"), signal)).text).toBe("B");
    await expect(responder.respond(asking("b"), signal)).rejects.toThrow(/request 2 .*already answered/);
  });

  test("fails on a request that never came, unless the client had hung up on it", async () => {
    const { responder, problems } = await record([[asking("a"), saying("A")], [asking("b")]]);
    responder.finish();
    expect(problems).toEqual(["replay.yaml: the system never sent request 1 (step s)"]);
  });

  test("misses on a changed tool, and shows the place in a long line", async () => {
    const offering = (word) => asking("a", { tools: [{ name: "t", description: `${"long ".repeat(200)}${word}` }] });
    const { responder } = await record([[offering("reads"), saying("A")]]);
    await expect(responder.respond(offering("deletes"), signal)).rejects.toThrow(/\n- ….*reads.*\n\+ ….*deletes/);
  });

  test("refuses a later format", () => {
    expect(() => parseRecording(Buffer.from("format: 3\nruns: []"), "replay.yaml")).toThrow(
      /replay.yaml:1: .*format 1/,
    );
  });
});

test("any text comes back from a recording's file as it went in", () => {
  const unit = fc.constantFrom(..." \n\t\ra#:-'\"\\\0\u0085\u2028\ufeff\ud83d", "<<<<<<< ", "=======", "---");
  const property = fc.property(fc.array(fc.string({ unit })), (texts) => {
    const response = { texts, ...Object.fromEntries(texts.map((text) => [text, text])) };
    const runs = [
      { backend: "openai", exchanges: [{ step: "s", request: { kind: "k", kept: 0, messages: [] }, response }] },
    ];
    expect(parseRecording(Buffer.from(renderRecording(runs)), "replay.yaml")).toEqual(runs);
  });
  fc.assert(property, { seed: 12, numRuns: Number(process.env.FT_REPLIES ?? 100) });
});

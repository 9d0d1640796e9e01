import { existsSync, readFileSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { BACKENDS } from "../../../../src/core/formats/settings.ts";
import { runReading, withRecording } from "../../../support/reading-scenario.js";
import { runSteps, scratchFolder } from "../../../support/run-job.js";
import { readAndRepeat, startProvider } from "../../../support/stand-in-provider.js";

const KEY = "the-real-key-0123456789";

afterEach(() => vi.unstubAllEnvs());

/** Whatever the machine's own settings, no request of these tests leaves loopback. */
function pointAt({ url }, key = KEY) {
  vi.stubEnv("ANTHROPIC_BASE_URL", url);
  vi.stubEnv("OPENAI_BASE_URL", `${url}/v1`);
  vi.stubEnv("GOOGLE_GEMINI_BASE_URL", url);
  for (const name of ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"]) vi.stubEnv(name, key || undefined);
  for (const name of ["ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"]) vi.stubEnv(name, undefined);
  vi.stubEnv("no_proxy", "*");
}

async function useProvider(answer, key) {
  const provider = await startProvider(answer);
  pointAt(provider, key);
  return provider;
}

const refusal = (status, message) => ({ calls: [], usage: {}, error: { status, message } });

describe.each(BACKENDS)("on %s", (backend) => {
  test("a streamed live run is recorded, and replays in a fresh workspace with the provider gone", async () => {
    const provider = await useProvider();
    const env = { AGENT_STREAM: "1" };
    const live = await runReading({ tier: "live", backend, env, record: true, live: { model: "cheap" } });
    expect(live.raw.run).toEqual({ status: "completed", problems: [] });
    expect(live.raw.steps.ask.replies).toMatchObject([
      { thinking: "I need the file.", calls: [{ tool: "read_file", input: { path: "${workspace}/note.txt" } }] },
      { text: `It says: The word is ${live.raw.tokens.word}.` },
    ]);
    const { model, raw } = provider.exchanges[0].request;
    expect([model, raw.headers["x-api-key"] ?? raw.headers["x-goog-api-key"] ?? raw.headers.authorization]).toEqual([
      "cheap",
      expect.stringContaining(KEY),
    ]);
    expect(Number(/key length (\d+)/.exec(live.raw.steps.ask.output)[1])).toBeLessThan(KEY.length);

    const recording = readFileSync(live.recordingPath, "utf8");
    expect(recording).toContain("text: The word is ${tokens.word}.");
    expect(recording.match(/Be brief/g)).toHaveLength(1);
    expect(recording).not.toMatch(/ftk[0-9a-f]|ft-scenario/);
    expect(recording + JSON.stringify(live.artifacts)).not.toContain(KEY);

    await provider.close();
    pointAt(provider, "");
    const { raw: replayed } = await runReading({ tier: "replay", backend, env, files: withRecording(recording) });
    expect(replayed.run).toEqual({ status: "completed", problems: [] });
    expect(replayed.tokens.word).not.toBe(live.raw.tokens.word);
    expect(replayed.steps.ask.results.call_1.text).toBe(`The word is ${replayed.tokens.word}.`);
    expect(replayed.steps.ask.replies[1].text).toContain(replayed.tokens.word);
  });
});

test("a changed request is a miss, and the key may come from .env", async () => {
  await useProvider(readAndRepeat, "");
  const live = await runReading({
    tier: "live",
    record: true,
    files: { ".env": `\uFEFFANTHROPIC_API_KEY="${KEY}"\r\n` },
  });
  const files = withRecording(readFileSync(live.recordingPath, "utf8"));
  const { raw } = await runReading({ tier: "replay", files, env: { AGENT_RULE: "Be rude." } });
  expect(raw.run.status).toBe("failed");
  expect(raw.run.problems[0].message).toMatch(
    /nearest is request 1 \(step ask\).*\n- system: Be brief.\n\+ system: Be rude.$/,
  );
  const other = await runReading({ tier: "replay", files, backend: "openai" });
  expect(other.raw.run).toMatchObject({
    status: "blocked",
    problems: [{ message: expect.stringContaining("--record") }],
  });
});

test("the cap stops a scenario's requests, and a failed run is not recorded", async () => {
  const provider = await useProvider();
  const { raw, recordingPath } = await runReading({ tier: "live", record: true, live: { maxRequests: 1 } });
  expect(provider.exchanges).toHaveLength(1);
  expect(raw.run.status).toBe("failed");
  expect(raw.run.problems[0].message).toContain("live.maxRequests");
  expect([raw.recording.saved, existsSync(recordingPath)]).toEqual([false, false]);
});

test("a reply that a replay could not give back blocks the recording", async () => {
  await useProvider(() => ({ text: `Use sk-ant-${"a".repeat(30)}`, calls: [], usage: {} }));
  const { raw, recordingPath } = await runReading({ tier: "live", record: true });
  expect(raw.run).toMatchObject({
    status: "blocked",
    problems: [{ message: expect.stringMatching(/not saved.*secret/) }],
  });
  expect([raw.recording.saved, existsSync(recordingPath)]).toEqual([false, false]);
});

test("a refused key blocks the run, and its echo reaches nobody", async () => {
  const provider = await useProvider(() => refusal(401, `${KEY} is not valid`));
  const { raw } = await runReading({ tier: "live" });
  expect(provider.exchanges).toHaveLength(1);
  expect(raw.run.status).toBe("blocked");
  // This marker is the forwarder's own, so it shows what the agent was given.
  expect(JSON.stringify(raw.steps.ask)).toContain("[ft:redacted API key] is not valid");
  expect(JSON.stringify(raw)).not.toMatch(/real-key|redacted \w+_API_KEY/);
});

test.each([
  ["no key", "", {}, /needs ANTHROPIC_API_KEY/],
  ["a key that env: would pass on", KEY, { env: ["ANTHROPIC_API_KEY"] }, /would show ANTHROPIC_API_KEY/],
  ["a .env that was copied with the code", KEY, { files: { ".env": `ANTHROPIC_API_KEY=${KEY}` } }, /\.gitignore/],
])("%s blocks the run before any request", async (_, key, { env, files }, message) => {
  const provider = await useProvider(readAndRepeat, key);
  const { run } = await runSteps([{ agent: {} }], {
    tier: "live",
    files,
    checkout: scratchFolder(),
    config: { env, targets: { a: { command: "true" } } },
  });
  expect(run).toMatchObject({ status: "blocked", problems: [{ message: expect.stringMatching(message) }] });
  expect(provider.exchanges).toEqual([]);
});

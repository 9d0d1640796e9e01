import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hostEnvironment } from "../../src/runner/process/environment.ts";
import { PACKAGE_ROOT } from "../../src/util/package.ts";
import { testContext } from "../support/context.js";
import { runReading, withRecording } from "../support/reading-scenario.js";

const host = hostEnvironment(testContext(), PACKAGE_ROOT);

test.for([
  ["anthropic", "ANTHROPIC_API_KEY", host.FT_LIVE_ANTHROPIC_MODEL ?? "claude-haiku-4-5"],
  ["openai", "OPENAI_API_KEY", host.FT_LIVE_OPENAI_MODEL ?? "gpt-4o-mini"],
  ["openai-responses", "OPENAI_API_KEY", host.FT_LIVE_OPENAI_MODEL ?? "gpt-4o-mini"],
  ["gemini", "GEMINI_API_KEY", host.FT_LIVE_GEMINI_MODEL ?? "gemini-flash-latest"],
])("%s: the model reads a file through a tool, and the run replays", async ([backend, key, model], { skip }) => {
  skip(!host[key], `skipped: set ${key} in the environment or in .env to run it`);
  const options = { backend, env: { AGENT_STREAM: "1" }, checkout: PACKAGE_ROOT };
  const expectTheWord = ({ run, steps, tokens }) => {
    expect(run).toEqual({ status: "completed", problems: [] });
    expect(steps.ask.replies.at(-1).text).toContain(tokens.word);
  };

  const live = await runReading({ ...options, tier: "live", record: true, live: { model, maxRequests: 4 } });
  expectTheWord(live.raw);
  const files = withRecording(readFileSync(live.recordingPath, "utf8"));
  expectTheWord((await runReading({ ...options, tier: "replay", files })).raw);
});

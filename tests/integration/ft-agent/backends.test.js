import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { scriptedAgent } from "../../support/agent-process.js";

const NDJSON = ["-p", "--output-format", "stream-json"];
const linesOf = ({ stdout }) => stdout.split("\n").map((line) => JSON.parse(line));
const read = { id: "r", tool: "read_file", input: { file_path: "a.txt" } };
const write = { id: "w", tool: "write_file", input: { file_path: "b.txt", content: "two" } };

describe.each(["anthropic", "openai"])("on %s", (backend) => {
  test("a headless run retries, uses tools and reports in NDJSON", async () => {
    const shell = { id: "s", tool: "run_shell", input: { command: "touch c.txt" } };
    const main = [
      { error: { status: 429 } },
      { text: "Looking.", calls: [read, write, shell] },
      { text: "Finished.", usage: { input: 1000, output: 90 } },
    ];
    const agent = await scriptedAgent({ backend, files: { "a.txt": "one" }, main });
    const run = await agent.run([...NDJSON, "--dont-ask", "--allowed-tools", "write_file(b.txt)"], { input: "do\nit" });
    const lines = linesOf(run);
    expect(lines.map((line) => line.message?.content[0].type ?? line.subtype).join(" ")).toBe(
      "init text tool_use tool_use tool_use tool_result tool_result tool_result text success",
    );
    expect(lines.at(-1)).toMatchObject({
      is_error: false,
      result: "Finished.",
      num_turns: 2,
      total_cost_usd: 0.0048,
      usage: { input_tokens: 1100, output_tokens: 100 },
      permission_denials: [{ tool_name: "run_shell", tool_use_id: "s" }],
    });
    expect(
      agent
        .requests()[2]
        .messages.map((message) => message.text)
        .slice(0, 3),
    ).toEqual(["do\nit", "Looking.", "   1 | one"]);
    expect([run.exitCode, agent.read("b.txt"), agent.has("c.txt"), agent.model.problems]).toEqual([
      0,
      "two",
      false,
      [],
    ]);
    expect(run.stderr).toContain("Retry 1/3: HTTP 429");
  });

  test("a fetch starts while the reply still streams", async () => {
    const pages = createServer((_request, response) => {
      agent.model.timeline.add("visited /page");
      response.end("PAGE");
    });
    await new Promise((resolve) => pages.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => pages.close());
    const calls = [{ tool: "web_fetch", input: { url: `http://127.0.0.1:${pages.address().port}/page` } }];
    const main = [{ calls, hold: { until: "visited /page", at: "end", atMost: "60s" } }, { text: "ok" }];
    const agent = await scriptedAgent({ backend, main });
    await agent.run(["fetch"]);
    expect([agent.model.exchanges[0].held, agent.requests()[1].messages.at(-1).text]).toEqual(["met", "PAGE"]);
  });

  test("a reply that is cut off is a failure, and its calls do not run", async () => {
    const agent = await scriptedAgent({ backend, main: [{ calls: [write], cut: true }] });
    const run = await agent.run([...NDJSON, "--yolo", "go"]);
    expect([run.exitCode, linesOf(run).at(-1).is_error, agent.has("b.txt")]).toEqual([1, true, false]);
  });

  test("an unreachable server gets a clear message", async () => {
    const agent = await scriptedAgent({ backend });
    await agent.model.close();
    const { exitCode, stderr } = await agent.run(["hi"], { FT_AGENT_MAX_RETRIES: "0" });
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/^Error: No reply from the model server at http:.*ECONNREFUSED.*\nCheck .*_BASE_URL.*$/);
  });
});

test("many side queries in one reply leave stderr clean", async () => {
  const main = [{ calls: Array(12).fill({ tool: "run_shell", input: { command: "true" } }) }, { text: "ok" }];
  const classifier = [{ text: "<block>no</block>", times: 12 }];
  const agent = await scriptedAgent({ backend: "openai", main, classifier });
  expect(await agent.run(["-p", "--auto", "go"])).toMatchObject({ stdout: "ok", stderr: "" });
  expect(agent.requests()).toHaveLength(14);
});

test("signed reasoning goes back to the server", async () => {
  const agent = await scriptedAgent({ main: [{ thinking: "hmm", calls: [read] }, { text: "ok" }] });
  await agent.run(["--thinking", "go"]);
  const [block] = JSON.parse(agent.requests()[1].raw.body).messages[1].content;
  expect(block).toEqual({ type: "thinking", thinking: "hmm", signature: expect.stringMatching(/./) });
});

test("reasoning goes back only to the kind of server that gave it", async () => {
  const main = [{ thinking: "hmm", calls: [read] }, { text: "ok" }, { text: "yes" }];
  const agent = await scriptedAgent({ backend: "openai", main });
  await agent.run(["go"]);
  await agent.run(["--resume", "well?"], {
    OPENAI_API_KEY: "",
    ANTHROPIC_API_KEY: "none",
    ANTHROPIC_BASE_URL: agent.model.url,
  });
  expect(JSON.parse(agent.requests()[1].raw.body).messages[2].reasoning_content).toBe("hmm");
  expect(agent.requests()[2].raw.body).not.toContain("hmm");
});

test("a run that cannot start still ends in a result", async () => {
  const run = await (await scriptedAgent()).run([...NDJSON, "go"], { ANTHROPIC_API_KEY: "" });
  expect([run.exitCode, linesOf(run)]).toMatchObject([
    1,
    [{ is_error: true, result: expect.stringMatching(/API key/) }],
  ]);
});

test("a spent budget is an error for a program that reads the run", async () => {
  const agent = await scriptedAgent({ main: [{ calls: [read] }] });
  const run = await agent.run([...NDJSON, "--max-turns", "1", "go"]);
  expect([run.exitCode, linesOf(run).at(-1)]).toMatchObject([1, { subtype: "error_max_turns", is_error: true }]);
});

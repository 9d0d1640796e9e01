import { afterEach, expect, test, vi } from "vitest";
import { runSteps } from "../../../support/run-job.js";

afterEach(() => vi.unstubAllEnvs());

const scripted = (script) => ({ "suite/scenarios/01-a/script.yaml": JSON.stringify(script) });
const node = (code) => ["node", "--input-type=module", "-e", code];

/** Code for a function that asks Gemini at the address which the expression `base` gives. */
const asker = (base) => `const ask = async (text) => {
  const body = JSON.stringify({ contents: [{ parts: [{ text }] }] });
  const response = await fetch(${base} + "/v1beta/models/m:generateContent", { method: "POST", body });
  return (await response.json()).candidates[0].content.parts[0].text;
};`;

test("a run step uses the scripted model with no target, and has its requests as evidence", async () => {
  vi.stubEnv("HTTPS_PROXY", "http://127.0.0.1:9");
  const code = `${asker("process.env.GOOGLE_GEMINI_BASE_URL")}
    console.log(await ask("\${tokens.word}"), process.env.GEMINI_API_KEY === "\${model.key}", process.env.NO_PROXY);`;
  const { run, steps, tokens, model } = await runSteps(
    [{ id: "app", run: { command: node(code), model: true } }, { run: "true" }],
    {
      backend: "gemini",
      config: { env: ["HTTPS_PROXY"] },
      files: scripted({ steps: { app: { main: [{ text: "Hello." }] } } }),
    },
  );
  expect([run, model]).toEqual([
    { status: "completed", problems: [] },
    { tools: {}, backends: ["gemini"], unanswered: [] },
  ]);
  expect(steps.app).toMatchObject({ stdout: "Hello. true 127.0.0.1\n", requests: { main: [{ user: tokens.word }] } });
  expect(steps.run).not.toHaveProperty("requests");
});

test("a served application's requests belong to the step during which they come", async () => {
  const app = `import { createServer } from "node:http"; import { readFileSync } from "node:fs";
    ${asker('readFileSync("url.txt", "utf8")')}
    createServer(async ({ url }, response) => response.end(await ask(url))).listen(process.env.PORT, "127.0.0.1");`;
  const visit = (id) => ({ id, run: node(`console.log(await (await fetch("\${steps.serve.url}/${id}")).text())`) });
  const { run, steps } = await runSteps(
    [{ write: { "url.txt": "${model.url}" } }, { serve: node(app) }, visit("one"), visit("two")],
    {
      files: scripted({ steps: { two: { main: [{ text: "Second." }] } }, replies: { main: [{ text: "Any." }] } }),
    },
  );
  expect(run).toEqual({ status: "completed", problems: [] });
  expect([steps.one, steps.two]).toMatchObject([
    { stdout: "Any.\n", requests: { main: [{ user: "/one" }] } },
    { stdout: "Second.\n", requests: { main: [{ user: "/two" }] } },
  ]);
});

test.each([
  ["blocks the run and is named", [], "blocked", [{ message: expect.stringContaining("GET /v1/models") }]],
  ["is only recorded if the target calls it harmless", ["/v1/models"], "completed", []],
])(
  "a target gets the server's address in its files and environment; an unknown path %s",
  async (_, harmless, status, problems) => {
    const code = `import { readFileSync } from "node:fs";
    const { url } = JSON.parse(readFileSync(process.env.HOME + "/.app/config.json"));
    console.log((await fetch(url + "/v1/models")).status, url === process.env.APP_URL);`;
    const files = { "~/.app/config.json": { url: "${model.url}" } };
    const target = { command: node(code), env: { APP_URL: "${model.url}" }, files, harmless, startTimeout: "2m" };
    const { run, steps, model } = await runSteps([{ agent: { until: "exit" } }], { config: { targets: { target } } });
    expect([run, steps.agent.output]).toEqual([{ status, problems }, "404 true"]);
    expect(model.unanswered).toMatchObject([{ step: "agent", method: "GET", path: "/v1/models" }]);
  },
);

test("an MCP server that a step starts can be pointed at the model too", async () => {
  const command = ["node", "${ft}/node_modules/@modelcontextprotocol/server-everything/dist/index.js"];
  const { steps } = await runSteps([{ mcp: { command, model: true, tool: "get-env" } }], {
    backend: "openai-responses",
  });
  expect(JSON.parse(steps.mcp.result.content[0].text).OPENAI_BASE_URL).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/v1$/);
});

import { expect, test } from "vitest";
import { runSteps } from "../../support/run-job.js";

const COMPLETED = { status: "completed", problems: [] };
const at = (path) => `\${steps.api.url}${path}`;
const script = (code) => ({ run: [process.execPath, "--input-type=module", "-e", code, at("")] });
const problemsOf = ({ problems }) => problems.map(({ message }) => message);

test("a fake answers by route and in turn, and records each request as it was sent", async () => {
  const fake = {
    "POST /v1/Items(1)": [{ status: 429, headers: { "retry-after": "3" } }, { json: { word: "${tokens.word}" } }],
    "GET /files/*.txt": { body: "größer" },
    "GET /files/**": { status: 302, headers: { location: "/elsewhere" } },
  };
  const form = { "content-type": "application/x-www-form-urlencoded" };
  const { run, steps, tokens } = await runSteps([
    { id: "api", fake },
    { id: "limited", http: { url: at("/v1/Items(1)?a=1&a=2&__proto__=x"), query: { b: "x y&" }, json: null } },
    { id: "served", http: { url: at("/v1/Items(1)"), json: { status: "${steps.limited.status}" } } },
    { id: "again", http: { url: at("/v1/Items(1)"), body: "a=1+2&b=%26", headers: form } },
    { id: "text", http: at("/files/a.txt") },
    { id: "deep", http: at("/files/b/a.txt") },
  ]);
  expect(run).toEqual(COMPLETED);
  expect(steps.limited).toMatchObject({ status: 429, headers: { "retry-after": "3" }, body: "" });
  for (const step of [steps.served, steps.again])
    expect(step).toMatchObject({ status: 200, headers: { "content-type": "application/json" }, json: tokens });
  expect(steps.text.body).toBe("größer");
  expect(steps.text).not.toHaveProperty("json");
  expect(steps.deep).toMatchObject({ status: 302, headers: { location: "/elsewhere" } });
  expect(steps.api.received).toMatchObject([
    { method: "POST", path: "/v1/Items(1)", query: { a: ["1", "2"], b: "x y&" }, json: null, status: 429 },
    { json: { status: 429 }, headers: { "content-type": "application/json" }, status: 200 },
    { form: { a: "1 2", b: "&" } },
    { method: "GET", body: "" },
    { path: "/files/b/a.txt" },
  ]);
  expect(Object.keys(steps.api.received[0].query)).toContain("__proto__");
});

test("a request with no route fails the run, and is named once", async () => {
  const call = { http: { url: at("/a"), method: "DELETE" } };
  const { run, steps } = await runSteps([{ id: "api", fake: { "GET /a": {} } }, call, call]);
  expect(run.status).toBe("failed");
  expect(problemsOf(run)).toEqual(["the fake of step api has no route for DELETE /a"]);
  expect(steps.api.received.map(({ status }) => status)).toEqual([501, 501]);
});

test("a body that is too long, broken or left unfinished is marked, and a large integer keeps its digits", async () => {
  const { run, steps } = await runSteps([
    { id: "api", fake: { "POST /": { body: '{"id": 9007199254740993}' } } },
    script(`import { connect } from "node:net";
      const url = new URL(process.argv[1]);
      for (const body of ['"' + "word ".repeat(300000) + '"', '{"a": ']) await fetch(url, { method: "POST", body });
      connect(url.port, url.hostname).resume().end('POST / HTTP/1.1\\r\\nHost: a\\r\\nContent-Length: 9\\r\\n\\r\\n12');`),
    { id: "first", http: { url: at("/"), body: "" } },
    { http: { url: at("/"), json: ["${steps.first.json.id}"] } },
  ]);
  expect(run).toEqual(COMPLETED);
  const [long, broken, unfinished, , exact] = steps.api.received;
  expect(long.body).toMatch(/word \[ft:cut at 1 MiB\]$/);
  expect(unfinished.body).toBe("12[ft:cut at the end of the connection]");
  for (const { json } of [long, broken, unfinished]) expect(json).toBe("[ft:cut at a body that is not whole JSON]");
  expect(exact.body).toBe("[9007199254740993]");
});

test("a flood of requests is cut in the evidence", async () => {
  const flood = `for (let n = 0; n < 12; n++) await fetch(process.argv[1], { method: "PUT", body: "a ".repeat(500000) })`;
  const { steps } = await runSteps([{ id: "api", fake: { "PUT /": {} } }, script(flood)]);
  expect(steps.api.received).toHaveLength(10);
  expect(steps.api.received.at(-1)).toBe("[ft:cut at 8 MiB]");
});

test("a delayed reply outlasts a step's deadline, and does not hold the scenario up", async () => {
  const { run, steps } = await runSteps([
    { id: "api", fake: { "GET /": { delay: "1h" } } },
    { id: "slow", http: at("/"), timeout: "500ms", outcome: "timeout" },
  ]);
  expect(run).toEqual(COMPLETED);
  expect(steps.slow).toMatchObject({ outcome: "timeout", problem: expect.stringContaining("gave no answer") });
});

test("a connection that drops is a crash, which keeps what had come", async () => {
  const server = `require("http").createServer((request, response) => request.url === "/half"
    ? response.write("so far", () => response.socket.end()) : response.destroy()).listen(process.env.PORT, "127.0.0.1")`;
  const { steps } = await runSteps([
    { id: "api", serve: [process.execPath, "-e", server] },
    { id: "half", http: at("/half"), outcome: "crash" },
    { id: "none", http: at("/"), outcome: "crash" },
    { id: "odd", http: "localhost:80" },
  ]);
  expect(steps.half).toMatchObject({
    outcome: "crash",
    status: 200,
    body: "so far[ft:cut at the end of the connection]",
  });
  expect(steps.none).toMatchObject({ outcome: "crash", problem: expect.stringContaining("gave no answer") });
  expect(steps.odd).toMatchObject({ outcome: "blocked", problem: '"localhost:80" is not an HTTP URL' });
});

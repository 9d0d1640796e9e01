import { homedir } from "node:os";
import { expect, test } from "vitest";
import { mergeEnvironments, readAgentCommand } from "../../../../src/runner/drivers/agent-command.ts";
import { scratchFolder } from "../../../support/run-job.js";

const FILES = ["dist/cli.js", "cli.js", "python/mini/__main__.py", "own/__main__.py", ".venv/bin/python", "sub/cli.js"];

function read(command, below = "") {
  const root = scratchFolder(Object.fromEntries(FILES.map((path) => [path, ""])));
  const lookup = (name) => (name === "project" ? "/export" : undefined);
  const program = readAgentCommand(command, [root + below, root], lookup, process.env);
  return JSON.parse(JSON.stringify(program).replaceAll(root, "ROOT"));
}

test.each([
  ["node dist/cli.js --model a/b", ["node", "ROOT/dist/cli.js", "--model", "a/b"], {}],
  ["node cli.js", ["node", "ROOT/cli.js"], {}],
  ["node ${project}/dist/cli.js", ["node", "/export/dist/cli.js"], {}],
  ["node ~/.", ["node", homedir()], {}],
  ["python -m installed", ["python", "-m", "installed"], {}],
  [".venv/bin/python -m own", ["ROOT/.venv/bin/python", "-m", "own"], { PYTHONPATH: "ROOT" }],
  ["PYTHONPATH=python python -m mini", ["python", "-m", "mini"], { PYTHONPATH: "ROOT/python" }],
  ["env URL=http://host:1/v1 agent", ["agent"], { URL: "http://host:1/v1" }],
  ["cd /srv && ./agent", ["/bin/sh", "-c", 'cd /srv && ./agent "$@"', "sh"], {}],
])("%s", (command, argv, env) => {
  expect(read(command)).toEqual({ argv, env });
});

test("the folder where the command was typed comes before the checkout", () => {
  expect(read("node cli.js dist/cli.js", "/sub").argv).toEqual(["node", "ROOT/sub/cli.js", "ROOT/dist/cli.js"]);
});

test("search paths add up, and other variables are replaced", () => {
  expect(mergeEnvironments({ PYTHONPATH: "a", MODE: "a" }, { PYTHONPATH: "b", MODE: "b" })).toEqual({
    PYTHONPATH: "b:a",
    MODE: "b",
  });
});

import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { CLAUDE } from "../../../support/claude-client.js";
import { placeAt, SUITE, scratchFolder } from "../../../support/repos.js";

function copyOfExample() {
  const place = placeAt(scratchFolder(), scratchFolder());
  cpSync("examples/claude-code", join(place.root, SUITE), { recursive: true });
  place.git("init", "--quiet");
  return place;
}

it("passes the Claude Code example with no key", async () => {
  const place = copyOfExample();
  const { json, all } = await place.ft("run", "all", "--json", { env: { FT_CLAUDE: CLAUDE } });
  expect(
    json?.scenarios.map(({ status }) => status),
    all,
  ).toEqual(Array(5).fill("OK"));
});

it("fails each scenario of that example once the thing that it tests is broken", async () => {
  const place = copyOfExample();
  const faults = {
    "01-skill/fixture/.claude/skills/release-notes/SKILL.md": ["Edit(NOTES.md)", "Edit(*.md)"],
    "02-hook/fixture/.claude/guard.mjs": ["exitCode = 2", "exitCode = 1"],
    "03-mcp-server/fixture/stock-server.mjs": ["isError", "is_error"],
    "04-deny-rule/fixture/.claude/settings.json": ["./private", "./privat"],
    "05-resumed-session/spec.md": [/, resume: .*"/, ""],
  };
  for (const [path, [from, to]] of Object.entries(faults)) place.edit(`${SUITE}/scenarios/${path}`, from, to);
  const { json } = await place.ft("run", "all", "--json", { env: { FT_CLAUDE: CLAUDE } });
  const failed = json.scenarios.map(({ assertions }) => assertions.filter(({ status }) => status === "FAIL"));
  expect(failed.map((assertions) => assertions.map(({ id }) => id).join())).toEqual([
    "A3",
    "A1,A2,A3",
    "A4",
    "A1",
    "A1",
  ]);
});

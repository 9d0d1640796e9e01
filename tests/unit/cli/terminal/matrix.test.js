import { expect, it } from "vitest";
import { formatMatrix } from "../../../../src/cli/terminal/matrix.ts";

const AGENTS = ["claude", "codex", "gemini", "opencode", "pi", "qwen", "ft-agent", "mini-claude"];
const SLUGS = Array.from({ length: 30 }, (_, index) => `${index + 10}-a-scenario-of-some-size`);

function resultOf(slug, agent, driver) {
  const row = { slug, status: "done", exitCode: 4, message: "Why.", agentVersion: `${agent.length}.0` };
  if (slug < "12" && driver === "headless") return { ...row, notApplicable: "it needs dialogs" };
  if (slug.startsWith("12") && `${agent}${driver}`.match(/^pi|qwens/)) return { ...row, notApplicable: "it needs mcp" };
  return /^1[34]/.test(slug) && agent === "codex" ? row : { ...row, status: "OK", exitCode: 0 };
}

const columns = AGENTS.flatMap((agent) =>
  ["screen", "headless"].map((driver) => ({
    label: `${agent} / ${driver}`,
    results: SLUGS.map((slug) => resultOf(slug, agent, driver)),
  })),
);
const widthOf = (text) => Math.max(...text.split("\n").map(({ length }) => length));

it("fits 16 columns in one table of 120, agent over driver, and gives each reason once", () => {
  const text = formatMatrix(columns, 120);
  const [agents, drivers] = text.split("\n");
  expect(widthOf(text)).toBeLessThanOrEqual(120);
  expect(agents.trim().split(/ +/)).toEqual(AGENTS);
  for (const agent of AGENTS) expect(drivers.slice(agents.indexOf(agent))).toMatch(/^scr +hdl/);
  expect(text).toMatch(/^OK +30 +28 +28 +26 /m);
  expect(text).toContain("scr = screen, hdl = headless, BLKD = BLOCKED");
  expect(text).toContain("Versions: claude 6.0, codex 5.0,");
  expect(text).toContain(`  it needs dialogs\n      ${SLUGS[0]}, ${SLUGS[1]} on headless\n`);
  expect(text).toContain(`  it needs mcp\n      ${SLUGS[2]} on pi, qwen / screen\n`);
  expect(text).toContain(`BLOCKED  ${SLUGS[3]}  Why.\n  Likewise: ${SLUGS[4]}\n`);
  expect(text.match(/it needs/g)).toHaveLength(2);
});

it("keeps whole words where they fit, and splits the table where nothing does", () => {
  expect(formatMatrix(columns, 200)).not.toContain("hdl");
  const narrow = formatMatrix(columns, 80);
  expect(widthOf(narrow)).toBeLessThanOrEqual(80);
  expect(narrow.match(/screen +headless/g)).toHaveLength(8);
});

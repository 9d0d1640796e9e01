import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../../../src/core/formats/config.ts";
import { BUILT_IN_TARGETS, MODES } from "../../../src/core/formats/target.ts";
import { planSetup } from "../../../src/runner/drivers/setup.ts";
import { findMisfits } from "../../../src/runner/scenario/neutral-tools.ts";
import { chooseSettings, findTarget } from "../../../src/suite/targets.ts";

const configOf = (text = "") => parseConfig(Buffer.from(text), "ft.yaml");
const targetOf = (text) => findTarget(configOf(`targets:\n  mine: ${text}`), "mine");
const builtIn = (name) => findTarget(configOf(), name);

test("the built-in targets are the files of targets/", () => {
  expect(readdirSync("targets").sort()).toEqual(BUILT_IN_TARGETS.map((name) => `${name}.yaml`).sort());
});

describe.each(BUILT_IN_TARGETS)("%s", (name) => {
  test("needs no entry in ft.yaml, and has both drivers", () => {
    const target = builtIn(name);
    expect(chooseSettings(configOf(), { target: name })).toMatchObject({ target: name, backend: target.backend[0] });
    expect(target.screen.ready).not.toHaveLength(0);
    expect(target.headless).toBeDefined();
  });

  test("has templates that can all be filled in", async () => {
    const target = builtIn(name);
    expect(findMisfits(target, [], { cwd: "/work" }).filter((misfit) => !misfit.endsWith("not offered"))).toEqual([]);
    const asked = {
      ...(target.allow && { allow: ["git status"] }),
      ...(target.deny && { deny: ["rm"] }),
      ...(target.mcp && { mcp: { shop: ["node", "server.js"] } }),
    };
    for (const mode of MODES.filter((one) => target.modes?.[one])) {
      expect(JSON.stringify(await planSetup(target, "screen", { ...asked, mode }))).not.toMatch(/\{\{ |\{% /);
    }
  });
});

describe("extends", () => {
  test("merges mappings key by key, and replaces lists and whole tools", () => {
    const base = structuredClone(builtIn("claude"));
    const target = targetOf(`
    extends: claude
    args: [--mine]
    env: { MINE: "1" }
    screen: { keys: { deny: n } }
    tools: { read: { tool: Open, input: { name: "{{ path }}" } } }`);
    expect(target).toEqual({
      ...base,
      extends: "claude",
      args: ["--mine"],
      env: { ...base.env, MINE: "1" },
      screen: { ...base.screen, keys: { ...base.screen.keys, deny: ["n"] } },
      tools: { ...base.tools, read: { tool: "Open", input: { name: "{{ path }}" } } },
    });
    expect(builtIn("claude")).toEqual(base);
  });

  test("is not implied by a built-in name, so an older ft.yaml keeps its meaning", () => {
    const config = configOf("targets: { claude: { command: my-claude } }");
    expect(findTarget(config, "claude").screen).toBeUndefined();
    expect(chooseSettings(config, {})).toEqual({ target: "claude", backend: "anthropic", tier: "scripted" });
  });
});

test.each([
  ["{ command: a, headless: {} }", "headless"],
  ["{ command: a, headless: {}, screen: {} }", "screen"],
  ["{ extends: codex, driver: headless }", "headless"],
])("the default driver of %s is %s", (target, driver) => {
  expect(chooseSettings(configOf(`targets: { mine: ${target} }`), {}).driver).toBe(driver);
});

test("the parts that a step asks for add up in the agent's files", async () => {
  const target = targetOf(`
    command: a
    files: { ~/a.json: { rules: [base] }, ~/b.toml: first }
    allow: { args: [--allow, "{{ words }}"], files: { ~/a.json: { rules: ["{{ command }}"] } } }
    mcp: { files: { ~/b.toml: "{{ name }} = {{ args | json }}" } }
    instructions: RULES.md`);
  const asked = { allow: ["git status", "ls"], mcp: { shop: ["node", "s.js"] }, instructions: "Be brief." };
  expect(await planSetup(target, "line", asked)).toMatchObject({
    args: ["--allow", "git", "status", "--allow", "ls"],
    files: {
      "~/a.json": { rules: ["base", "git status", "ls"] },
      "~/b.toml": 'first\nshop = ["s.js"]',
      "RULES.md": "Be brief.",
    },
  });
  await expect(planSetup(target, "line", { deny: ["rm"] })).rejects.toMatchObject({
    outcome: "blocked",
    message: expect.stringContaining("`needs: deny`"),
  });
});

function errorOf(action) {
  try {
    action();
  } catch ({ message, nextStep, exitCode }) {
    return { text: `${message}\n${nextStep}`, exitCode };
  }
}

test.each([
  ["{ args: [a] }", /mine\.command.*is missing/],
  ["{ extends: codx }", /mine\.extends.*codex/s],
  ["{ command: a, headles: {} }", /headles: unknown key\nDid you mean "headless"/],
  ["{ command: a, screen: { ready: '(' } }", /mine\.screen\.ready/],
  ["{ command: a, screen: { busy: {} } }", /mine\.screen\.busy.*at least one of screen, title and cursor/],
  ["{ command: a, screen: { keys: { approve: return } } }", /keys\.approve.*enter/s],
  ["{ command: a, tools: { bash: { tool: a, input: {} } } }", /tools\.bash: unknown key\n.*shell/],
  ["{ command: a, modes: { readonly: {} } }", /Did you mean "read-only"/],
  ["{ command: a, tools: { read: { tool: a } } }", /tools\.read\.input/],
  ["{ command: a, capabilities: { retries: [] } }", /capabilities\.retries/],
])("%s is refused, with its line", (target, why) => {
  const { text, exitCode } = errorOf(() => targetOf(target));
  expect(exitCode).toBe(2);
  expect(text).toMatch(/^ft\.yaml:2: /);
  expect(text).toMatch(why);
});

test("an unknown name gets the nearest one, and the choices", () => {
  const { text } = errorOf(() => chooseSettings(configOf("targets: { mine: { command: a } }"), { target: "codx" }));
  expect(text).toMatch(/no target "codx"\n.*codex.*Choose one of: mine, claude, codex/);
});

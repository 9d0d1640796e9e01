import { describe, expect, test } from "vitest";
import { parseConfig } from "../../../../src/core/formats/config.ts";
import { parseScript } from "../../../../src/core/formats/script.ts";
import { findNearMiss } from "../../../../src/core/formats/variables.ts";
import { parseSteps } from "../../../../src/runner/steps/parse-steps.ts";

const config = (text) => parseConfig(Buffer.from(text), "ft.yaml");
const script = (text) => parseScript(Buffer.from(text), "script.yaml");
const steps = (text) => parseSteps({ text, file: "spec.md", line: 11 });
const optionsOf = (text) => steps(text)[0].options;

function refusal(read, text) {
  try {
    read(text);
  } catch (error) {
    return `${error.message} | ${error.nextStep}`;
  }
  return "accepted";
}

describe.each(["3.10", "0755", "1e3", "0x10", "~", "null", "True", "+1", ".inf", "12e4567", "12345678901234567890"])(
  "%s, where text is wanted",
  (typed) => {
    test.each([
      ["- run: @", { command: typed }],
      ["- run: [echo, @]", { command: ["echo", typed] }],
      [
        "- run: {command: a, cwd: @, stdin: @, env: {V: @, @: b}}",
        { cwd: typed, stdin: typed, env: { V: typed, [typed]: "b" } },
      ],
      ["- mcp: {url: u, headers: {V: @}}", { headers: { V: typed } }],
      ["- write: {@: @}", { [typed]: typed }],
      ["- files: @", [typed]],
      ["- type: @", { text: typed }],
      ["- type: {text: @, answers: [@], until: {output: x}}", { text: typed, answers: [typed] }],
      ["- agent: {args: [@], env: {V: @}}", { args: [typed], env: { V: typed } }],
      [
        "- claude: {prompt: @, args: [@], mcp: {a: [n, @]}}",
        { prompt: typed, args: [typed], mcp: { a: { args: [typed] } } },
      ],
      [
        "- claude: {prompt: p, mcp: {a: {args: [@], env: {V: @}}}}",
        { mcp: { a: { args: [typed], env: { V: typed } } } },
      ],
    ])("is kept in %s", (text, options) => {
      expect(optionsOf(text.replaceAll("@", typed))).toMatchObject(options);
    });

    test("is kept in ft.yaml and in a script", () => {
      const text = "setup: [@, [make, @]]\ntargets: {a: {command: [py, @], env: {V: @}}}".replaceAll("@", typed);
      expect(config(text)).toMatchObject({
        setup: [typed, ["make", typed]],
        targets: { a: { command: ["py", typed], env: { V: typed } } },
      });
      expect(script(`replies: {main: [{text: ${typed}}]}`).replies.main[0].text).toBe(typed);
    });
  },
);

test("arguments keep their types, even where an alias shares them with text", () => {
  const text =
    "- mcp: {command: a, env: &same {v: 3.10, n: ~, big: 0xffffffffffffffff, h: .5}, tool: t, arguments: *same}";
  expect(optionsOf(text).env).toEqual({ v: "3.10", n: "~", big: "0xffffffffffffffff", h: ".5" });
  expect(optionsOf(text).arguments).toEqual({ v: 3.1, n: null, big: 2n ** 64n - 1n, h: 0.5 });
});

test.each(["1e999", "1e-999", ".nan", "-.inf", "0.1234567890123456789012345"])("%s is refused as a number", (typed) => {
  expect(refusal(steps, `- mcp:\n    tool: t\n    arguments: {a: [${typed}]}`)).toContain(
    `spec.md:13: [0].mcp.arguments.a[0]: the number ${typed} cannot be kept exactly`,
  );
  expect(refusal(steps, `- write: {a.json: {n: ${typed}}}`)).toContain("cannot be kept exactly");
});

test.each([
  [config, "timeout: 2m\nlive:\n", /^ft.yaml:2: live: has no value \| Give it a mapping, or remove the line/],
  [config, "setup:\nenv: []", /:1: setup: has no value \| Give it a list/],
  [config, 'live:\n  maxRequests: "40"', /:2: live.maxRequests: .*the quotes make "40" text \| Remove the quotes/],
  [config, "live:\n  maxRequests: 1,000", /expected a number, found "1,000"/],
  [config, "live: {maxRequests: 99999999999999999999}", /is too large/],
  [config, "timeout:\u00a02m", /:1: a no-break space \(U\+00A0\)/],
  [config, "env: []\ntimeout:\u00a02m\nsetup: []", /:2: a no-break space/],
  [config, "env: []\ntimeout\u00a0: 2m", /:2: a no-break space/],
  [config, "live:\n\u00a0\u00a0model: a", /:2: a no-break space/],
  [config, "targets: {a: {command: b, env: {V:\u00a01}}}", /a no-break space/],
  [config, "timeout: 2m\u200b", /invisible space \(U\+200B\)/],
  [config, "live:\n\tmodel: a", /:2: invalid YAML: a tab indents this line \| Indent with spaces/],
  [config, "env: []\ntimeout:2m\nsetup: []", /:2: there is no space after "timeout:"/],
  [config, "```yaml\ntimeout: 2m\n```", /:1: a Markdown fence/],
  [config, "timout: 2m", /:1: timout: unknown key \| Did you mean "timeout"\?/],
  [config, "setup_timeout: 2m", /Did you mean "setupTimeout"\?/],
  [config, "targets:\n  a:\n    comand:\n      - b", /:3: targets.a.comand: unknown key \| Did you mean "command"\?/],
  [config, "targets:\n  a: {prompt: b}", /:2: targets.a.command: is missing/],
  [config, "setup: npm ci", /expected a list, found "npm ci" \| Put it in \[ \]/],
  [config, "redact: [“cust-\\d+”]", /smart quotes/],
  [config, "targets:\n  a:\n    command: ‘node a.js’", /:3: smart quotes/],
  [
    config,
    "targets:\n  a:\n    command: ['${Project}/a']",
    /:3: \$\{Project\} is not one of ft's .* Did you mean \$\{project\}\?/,
  ],
  [script, "replies:\n  main:\n", /^script.yaml:2: replies.main: has no value/],
  [script, "replies:\n  main:\n    - times: '2'", /:3: .*the quotes make "2" text/],
  [script, "format: '1'", /the quotes make "1" text/],
  [script, "replies:\n  main:\n    - txet: a", /:3: .*unknown key \| Did you mean "text"\?/],
  [script, "replies:\n  main:\n    - expect: {lacks: “secret”}", /:3: smart quotes/],
  [script, "replies:\n  main:\n    - expect:\n        lacks:", /:4: .*lacks: has no value/],
  [script, "replies:\n  main:\n    - text: “a\\nb”", /:3: smart quotes/],
  [steps, "- run: a\n- run:\u00a0b", /^spec.md:12: a no-break space/],
  [steps, "-\u00a0run: a", /:11: a no-break space/],
  [steps, "- id: a\n\trun: b", /:12: invalid YAML: a tab/],
  [steps, "- run: a\n– run: b", /:12: .*not a hyphen/],
  [steps, "- run: [echo, “a, b”]", /smart quotes/],
  [steps, "- run: [node, “${project}/a.js”]", /smart quotes/],
  [steps, "- run:", /run: has no value/],
  [steps, "- run: a\n  always: yes", /:12: \[0\].always: expected true or false, found "yes"/],
  [steps, '- run: a\n  always: "true"', /Remove the quotes/],
  [steps, "- run: a\n  tiers: [scriptd]", /Did you mean "scripted"\?/],
  [steps, "- type:\n    text: a\n    answer: [y]", /:13: .*unknown key \| Did you mean "answers"\?/],
  [steps, "- wait: {until: {requests: '2'}}", /the quotes make "2" text/],
  [steps, "- type: fix issue #12", /` #` starts a comment/],
  [steps, "- run: [echo, a: b]", /expected text, found a mapping \| Put a text that holds `: ` in quotes/],
  [steps, "- run: |\n    echo a\n    echo ${token.x}", /:13: \$\{token.x\} .* Did you mean \$\{tokens.x\}\?/],
])("names the cause: %#", (read, text, message) => {
  expect(refusal(read, text)).toMatch(message);
});

test("typography that is meant stays", () => {
  expect(optionsOf("- mcp: {tool: edit, arguments: {old: “Hi”}}").arguments).toEqual({ old: "“Hi”" });
  expect(optionsOf("- type: “Bonjour\u00a0!”  # a greeting").text).toBe("“Bonjour\u00a0!”");
  expect(optionsOf(`- run: [echo, "“a”", "\u00a0", it’s]`).command).toEqual(["echo", "“a”", "\u00a0", "it’s"]);
  expect(optionsOf("- write:\n    Makefile: |\n      a:\n      \tb").Makefile).toBe("a:\n\tb\n");
});

describe("near misses", () => {
  test.each([
    ["${step.a.stdout}", "${steps.a.stdout}"],
    ["${setps.a.json[0]}", "${steps.a.json[0]}"],
    ["${$.steps.a.url}", "${steps.a.url}"],
    ["${{ steps.a.url }}", "${steps.a.url}"],
    ["${token.x}", "${tokens.x}"],
    ["${TOKENS.x}", "${tokens.x}"],
    ["${ tokens.x }", "${tokens.x}"],
    ["${tokens['x']}", "${tokens.x}"],
    ["${tokens.a.b}", "${tokens.a_b}"],
    ["${tokens.x", "${tokens.x}"],
    ["{{tokens.x}}", "${tokens.x}"],
    ["$tokens.x", "${tokens.x}"],
    ["${Project}", "${project}"],
    ["${ project }", "${project}"],
    ["${worksapce}", "${workspace}"],
    ["${Env.KEY}", "${env.KEY}"],
    ["${env:KEY}", "${env.KEY}"],
    ["${model.baseUrl}", "${model.url}"],
    ["${models.key}", "${model.key}"],
  ])("%s is taken for %s", (written, meant) => {
    expect(findNearMiss(`curl \${project} "token=${written}" done`)).toEqual({ written, meant });
  });

  test.each([
    "${project} ${tokens.x} ${steps.a.json[0].id} ${env.KEY} ${model.url} ${model.key} $${token.x}",
    "${HOME} ${PORT} ${PROJECT} ${token} ${host} ${env:-dev} ${project_dir} ${1} ${#steps[@]} ${steps[0]} ${tokens[i]}",
    "console.log(`${step.name}: ${token.type} ${ port }`)",
    "for Project in a b; do echo ${Project}; done",
    'steps.each { step = it; println "${step.name}" }',
    "${project.version} ${model.name} ${stats.size} ${item.id} ${process.env.HOME}",
    "${{ steps.build.outputs.dir }} ${{ env.CI }} {{ project }}",
  ])("%s holds none", (text) => {
    expect(findNearMiss(text)).toBeUndefined();
  });
});

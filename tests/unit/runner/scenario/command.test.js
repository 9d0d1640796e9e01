import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toArgv } from "../../../../src/runner/scenario/command.ts";

function shell(script, value) {
  const [program, ...args] = toArgv(script, (name) => (name === "tokens.a" ? value : undefined));
  return execFileSync(program, args, { encoding: "utf8", env: { PATH: process.env.PATH, OWN: "own" } });
}

const AWKWARD = `it's "$(echo run)" \`echo run\` $OWN \\ * ;\nEND\n  \${tokens.a}`;

test.each([
  "printf %s ${tokens.a}",
  'printf %s "${tokens.a}"',
  "printf %s '${tokens.a}'",
  'printf %s "$(printf %s ${tokens.a})"',
  'printf %s "$( (printf %s "${tokens.a}") )"',
  'printf %s "`printf %s ${tokens.a}`"',
  "# it's a comment\nprintf %s ${tokens.a}",
  ": \\' \"'\" $((1 << 2))\nprintf %s ${tokens.a}",
  "cat >/dev/null <<END\nit's\nEND\nprintf %s ${tokens.a}",
])("a value stays text in %j", (script) => {
  expect(shell(script, AWKWARD)).toBe(AWKWARD);
});

test("a value stays text in a here-document, whose own quoting is kept", () => {
  expect(shell("cat <<END\n$OWN ${tokens.a}\nEND", AWKWARD)).toBe(`own ${AWKWARD}\n`);
  expect(shell("cat <<'END'\n$OWN `x` \\ $${home} ${tokens.a}\nEND\n", AWKWARD)).toBe(
    `$OWN \`x\` \\ \${home} ${AWKWARD}\n`,
  );
});

test("any value comes through unchanged", () => {
  const value = fc.string({ unit: fc.constantFrom(..."'\"\\$`(){};&|<>*?#~ \né-") });
  const script = "printf '%s|' ${tokens.a} \"${tokens.a}\" '${tokens.a}'";
  fc.assert(
    fc.property(value, (text) => shell(script, text) === `${text}|`.repeat(3)),
    { seed: 1, numRuns: 40 },
  );
});

test("shell variables keep working, and the escape gives the shell one of ft's names", () => {
  expect(shell("home=mine; echo $OWN ${OWN} ${UNSET:-default} $${home}")).toBe("own own default mine\n");
});

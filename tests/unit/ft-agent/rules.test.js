import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decide } from "../../../src/ft-agent/permissions/permissions.ts";
import { parseRule, Rules } from "../../../src/ft-agent/permissions/rules.ts";
import { splitList } from "../../../src/ft-agent/support/text.ts";
import { makeProject } from "../../support/stub-agent.js";

const shell = (subject) => ({ tool: "run_shell", effect: "shell", subject });
const write = (subject) => ({ tool: "write_file", effect: "write", subject });
const rulesOf = ({ allow = [], deny = [] }, { paths } = makeProject()) =>
  new Rules({ allow: allow.map(parseRule), deny: deny.map(parseRule) }, paths);

test.each([
  ["git status", true],
  ["git status -s 2>&1 | wc -l", true],
  ["git status 'a && b'", true],
  ["git status && git push", false],
  ["git status; git push", false],
  ["git status\ngit push", false],
  ["git status & git push", false],
  ["git status #\ngit push", false],
  ["git status $(git push)", false],
  ['git status "`git push`"', false],
  ["git status > notes.txt", false],
  ["git statusx", false],
  ["PAGER=x git status", false],
])("allow rules for git status and wc: %j is %s", (command, allowed) => {
  expect(rulesOf({ allow: ["run_shell(git status *)", "Bash(wc:*)"] }).allows(shell(command))).toBe(allowed);
});

test.each([
  ["dump --all \\\n  > out/a.json 2>> out/log", true],
  ["dump > 'out/with space'", true],
  ["dump > elsewhere", false],
  ["dump > out/../../a", false],
  ["dump > out/locked", false],
  ["dump > out/$NAME", false],
  ["cd .. && dump > out/a", false],
  ["dump \\\\\nrm a", false],
])("a redirect needs a rule for its file: %j is %s", (command, allowed) => {
  const allow = ["run_shell(dump:*)", "run_shell(cd:*)", "write_file(./out/**)"];
  expect(rulesOf({ allow, deny: ["edit_file(out/locked)"] }).allows(shell(command))).toBe(allowed);
});

test("an exact rule and a prefix rule both stop at the end of the command", () => {
  for (const rule of ["run_shell(git status)", "run_shell(git status*)"]) {
    const allows = (command) => rulesOf({ allow: [rule] }).allows(shell(command));
    expect([allows("git status"), allows("git status && git push")]).toEqual([true, false]);
  }
});

test("a line that is allowed runs no other command in a real shell", () => {
  const project = makeProject();
  const rules = rulesOf({ allow: ["run_shell(true *)"] }, project);
  const pieces = [" ", " ", "true", " marker ", ";", "&", "|", "\n", "'", '"', "\\", "#", "`", "$", "(", ")", " 2>&1"];
  const lines = fc
    .array(fc.constantFrom(...pieces), { maxLength: 8, size: "max" })
    .map((parts) => `true ${parts.join("")}`);
  const allowed = fc
    .sample(lines, { seed: 4, numRuns: 6000 })
    .filter((line) => line.includes("marker") && rules.allows(shell(line)));
  expect(allowed.length).toBeGreaterThan(50);
  const runsMarker = (line) => spawnSync("sh", ["-c", `marker() { echo RAN >&2; }\n${line}`]).stderr.includes("RAN");
  expect([...new Set(allowed)].filter(runsMarker)).toEqual([]);
});

test.each([
  "git push",
  "ls && git   push origin",
  "ls # note\ngit push",
  'echo "$(git push)"',
  "A=1 /usr/bin/git push",
  "timeout 5 git 'push'",
  "sh -c 'cd x; git push'",
  "(git push)",
  "echo ${ ; git push",
  ">/dev/null git push",
  "git 2>/dev/null push",
  "git -C . --no-pager push",
  "env sh -c 'true; git push'",
  "eval 'git push origin a/b'",
  "until git push; do :; done",
  "find . -exec git push ';'",
  "cat <(git push)",
])("a deny rule for git push holds for %j", (command) => {
  expect(rulesOf({ deny: ["Bash(git push:*)"] }).denies(shell(command))).toBe(true);
});

test.each([
  ["Bash(git push * --force)", shell("git push origin --force"), true],
  ["Bash(git push * --force)", shell("git push --force-with-lease"), false],
  ["Bash(*--force*)", shell("git push --force origin"), true],
  ["Read(.env)", shell("cat sub/.env"), true],
  ["Read(.env)", shell("sh -c 'wc < sub/.env'"), true],
  ["Read(.env)", shell("echo sub/.env >> .gitignore"), false],
  ["Read(/sub/**)", shell("grep -r key sub"), true],
  ["Read(sub/)", shell("cat sub/.env"), true],
  ["Edit(*.lock)", shell("echo x > sub/a.lock"), true],
  ["Edit(*.lock)", shell("cat sub/a.lock"), false],
  ["Edit(./a.lock)", write("sub/a.lock"), false],
  ["mcp__db__drop.table", { tool: "mcp__db__drop_table", effect: "external", subject: "{}" }, true],
  ["WebFetch(domain:*.A.test)", { tool: "web_fetch", effect: "fetch", subject: "http://www.a.test./" }, true],
  ["WebFetch(http://a.test/x*)", { tool: "web_fetch", effect: "fetch", subject: "http://A.test/y/../x" }, true],
])("the deny rule %s on %j is %s", (rule, action, denied) => {
  expect(rulesOf({ deny: [rule] }, makeProject({ "sub/.env": "", "sub/a.lock": "" })).denies(action)).toBe(denied);
});

test("a rule pasted with a no-break space still holds", () => {
  expect(rulesOf({ deny: ["run_shell(rm\u00a0*)"] }).denies(shell("rm a"))).toBe(true);
});

test("a deny rule leaves mere mentions alone", () => {
  expect(rulesOf({ deny: ["run_shell(git push*)"] }).denies(shell("git commit -m 'git push later'"))).toBe(false);
});

test("path rules go by where the file really is", () => {
  const project = makeProject({ "secret/key": "", "src/a": "" });
  symlinkSync("../secret", project.paths.resolve("src/link"));
  symlinkSync("../../outside", project.paths.resolve("src/dangling"));
  const rules = rulesOf({ allow: ["write_file(src/*)"], deny: ["Edit(secret/**)", "Read(**/*.pem)"] }, project);
  const paths = ["src/x/y", "src/../other", "src/link/key", "src/dangling", "srcx"];
  expect(paths.filter((path) => rules.allows(write(path)))).toEqual(["src/x/y"]);
  expect(paths.filter((path) => rules.denies(write(path)))).toEqual(["src/link/key"]);
  expect(["a.pem", "./x/.b.pem", "a.txt"].map((path) => rules.hides(path))).toEqual([true, true, false]);
});

test("a server's name stands for its tools, and a list splits outside parentheses", () => {
  const allows = (tool) => rulesOf({ allow: ["mcp__db"] }).allows({ tool, effect: "external", subject: "{}" });
  expect([allows("mcp__db__query"), allows("mcp__db2__query")]).toEqual([true, false]);
  expect(splitList("a, b(x, y) c(f(1)),d")).toEqual(["a", "b(x, y)", "c(f(1))", "d"]);
});

test.each([
  ["default", "ask ask ask allow ask"],
  ["acceptEdits", "allow ask ask allow ask"],
  ["dontAsk", "deny deny deny allow deny"],
  ["plan", "deny deny deny deny deny"],
  ["auto", "classify classify classify classify classify"],
  ["bypassPermissions", "allow allow allow allow allow"],
])("%s mode", (mode, expected) => {
  const project = makeProject();
  const situation = {
    mode: mode === "plan" ? "bypassPermissions" : mode,
    paths: project.paths,
    planFile: mode === "plan" ? "/plan.md" : undefined,
    rules: rulesOf({ deny: ["Bash(rm *)"] }, project),
  };
  const actions = [write("a"), write("../a"), write(".claude/settings.json"), shell("git log | head"), shell("make")];
  expect(actions.map((action) => decide(action, situation).kind).join(" ")).toBe(expected);
  expect(decide(shell("rm a"), situation)).toEqual({ kind: "deny", why: "Denied by permission rule for run_shell" });
});

import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa, execaSync } from "execa";
import { onTestFinished } from "vitest";

export const FT = fileURLToPath(new URL("../../bin/ft.js", import.meta.url));
export const SUITE = "tests/functional";

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ft-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A folder, usually a clone, with git and the built ft at hand. It sees none of the machine's configuration. */
export function placeAt(root, home) {
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: join(home, "tmp"),
    GIT_CONFIG_NOSYSTEM: "1",
    LANG: "C.UTF-8",
  };
  mkdirSync(env.TMPDIR, { recursive: true });
  mkdirSync(root, { recursive: true });
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const place = {
    root,
    env,
    git: (...args) => execaSync("git", [...identity, ...args], { cwd: root, env, extendEnv: false }).stdout,
    /** Arguments, then optionally execa's options. Resolves whatever the exit code; `json` is set under --json. */
    async ft(...args) {
      const result = await place.start(...args);
      return Object.assign(result, {
        json: args.includes("--json") && result.stdout ? JSON.parse(result.stdout) : undefined,
      });
    },
    /** The running process, for tests that signal it. */
    start(...args) {
      const options = typeof args.at(-1) === "object" ? args.pop() : {};
      const settings = {
        cwd: root,
        reject: false,
        all: true,
        extendEnv: false,
        ...options,
        env: { ...env, ...options.env },
      };
      return execa(process.execPath, [FT, ...args], settings);
    },
    read: (path) => readFileSync(join(root, path), "utf8"),
    /** Null removes a file. */
    write(files) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        if (content === null) rmSync(join(root, path), { recursive: true });
        else writeFileSync(join(root, path), content);
      }
    },
    edit: (path, from, to) => place.write({ [path]: place.read(path).replace(from, to) }),
    commit(files = {}, message = "Work") {
      place.write(files);
      place.git("add", "--all");
      place.git("commit", "--quiet", "--allow-empty", "--message", message);
    },
    push(files, message) {
      place.commit(files, message);
      place.git("push", "--quiet", "origin", "HEAD");
    },
    pull: () => place.git("pull", "--quiet", "--rebase"),
  };
  return place;
}

/** A bare remote that holds `files` on main, and a clone for each side. */
export function createRepos(files, folder = scratchFolder()) {
  const home = join(folder, "home");
  const remote = placeAt(join(folder, "remote.git"), home);
  remote.git("init", "--quiet", "--bare", "--template=", "--initial-branch=main");
  const clone = (name, ...flags) => {
    const place = placeAt(join(folder, name), home);
    place.git("clone", "--quiet", "--template=", ...flags, `file://${remote.root}`, ".");
    return place;
  };
  const leader = clone("leader");
  leader.push(files, "Add the suite");
  return { folder, remote, leader, executor: clone("executor"), clone };
}

const fence = (info, text) => `\`\`\`${info}\n${text}\n\`\`\`\n`;
const assertionFence = (ids, fields) =>
  fence("json", JSON.stringify({ assertions: ids.map((id) => ({ id, desc: "a value", ...fields })) }, null, 2));

export function stateFile(rows, holder = "leading") {
  const table = Object.entries(rows).map(([slug, status]) => `| ${slug} | ${status} | - |\n`);
  return `---\nbranch: main\nholder: ${holder}\n---\n\n| Scenario | Status | Last update |\n| --- | --- | --- |\n${table.join("")}`;
}

/** By default a scenario that prints answer.txt and expects 42. `steps: null` leaves it to a person. */
export function scenarioFiles(slug, { ids = ["A1"], steps, expected } = {}) {
  const run = steps === undefined ? '- id: ask\n  run: [cat, "${project}/answer.txt"]' : steps;
  const checks = fence("yaml checks", "- id: A1\n  path: $.steps.ask.json\n  equals: 42\n  hint: answer.txt");
  return {
    [`${SUITE}/scenarios/${slug}/spec.md`]: `# ${slug}\n\n${run ? fence("yaml steps", run) : ""}\n${assertionFence(ids)}`,
    [`${SUITE}/scenarios/${slug}/expected.md`]: expected ?? `- **A1.** The answer is zebra-forty-two.\n\n${checks}`,
  };
}

/** A project whose scenarios, given as slugs or as `{slug: options}`, are all pending. */
export function suiteFiles(scenarios = ["01-answer"]) {
  const entries = Array.isArray(scenarios) ? scenarios.map((slug) => [slug, {}]) : Object.entries(scenarios);
  return {
    "answer.txt": "42\n",
    [`${SUITE}/STATE.md`]: stateFile(Object.fromEntries(entries.map(([slug]) => [slug, "pending"]))),
    ...Object.assign({}, ...entries.map(([slug, options]) => scenarioFiles(slug, options))),
  };
}

/** What an executor writes with an editor. By default it meets the default scenario's check. */
export const handMadeArtifacts = (
  slug,
  { raw = { steps: { ask: { json: 42 } } }, ids = ["A1"], pass = true } = {},
) => ({
  [`${SUITE}/reports/${slug}.raw.json`]: typeof raw === "string" || Buffer.isBuffer(raw) ? raw : JSON.stringify(raw),
  [`${SUITE}/reports/${slug}.report.md`]: `# Report — ${slug}\n\nIt ran.\n\n${assertionFence(ids, { pass, actual: "as seen" })}`,
});

/** Edits STATE.md as a person would. */
export function editStateByHand(place, statuses, holder) {
  const path = `${SUITE}/STATE.md`;
  for (const [slug, status] of Object.entries(statuses))
    place.edit(path, new RegExp(`(\\| ${slug} +\\| )\\w+`), `$1${status}`);
  if (holder) place.edit(path, /holder: \w+/, `holder: ${holder}`);
}

/** The executor's whole move with git and an editor. `holder: null` forgets to return the turn. */
export function deliverByHand(executor, slug, { holder = "leading", files, ...artifacts } = {}) {
  executor.pull();
  editStateByHand(executor, { [slug]: "done" }, holder);
  executor.push(files ?? handMadeArtifacts(slug, artifacts), `Run ${slug}`);
}

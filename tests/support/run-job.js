import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { parseConfig } from "../../src/core/formats/config.ts";
import { localLauncher } from "../../src/runner/process/launcher.ts";
import { runJob } from "../../src/runner/run-job.ts";
import { testContext } from "./context.js";

export function scratchFolder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ft-test-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export const specWith = (steps) =>
  `# A scenario\n\n\`\`\`yaml steps\n${stringify(steps)}\`\`\`\n\n\`\`\`json\n{"assertions": [{"id": "A1", "desc": "a value"}]}\n\`\`\`\n`;

/** A job over a new project whose suite folder, `suite/`, has one scenario for each entry of `specs`. */
export function createJob(specs, { files = {}, config = {}, tier = "scripted", backend = "anthropic", ...rest } = {}) {
  const specFiles = Object.entries(specs).map(([slug, spec]) => [
    `suite/scenarios/${slug}/spec.md`,
    Array.isArray(spec) ? specWith(spec) : spec,
  ]);
  const project = scratchFolder({ ...Object.fromEntries(specFiles), ...files });
  return {
    context: testContext(),
    launcher: localLauncher,
    project,
    checkout: project,
    suite: join(project, "suite"),
    suiteName: "suite",
    config: parseConfig(Buffer.from(stringify(config)), "ft.yaml"),
    slugs: Object.keys(specs),
    settings: { backend, tier, target: Object.keys(config.targets ?? {})[0] },
    inPlace: false,
    ...rest,
  };
}

export const rawOf = ({ slug, files }) => JSON.parse(files[`${slug}.raw.json`]);

/** Runs one scenario and gives its raw.json. */
export async function runSteps(steps, options) {
  const [artifacts] = await runJob(createJob({ "01-a": steps }, options), () => {});
  return rawOf(artifacts);
}

/** A killed process that nobody has reaped yet counts as gone. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

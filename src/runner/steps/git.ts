import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { leadsOutside } from "../../util/files.ts";
import { StepFailure } from "../process/failure.ts";
import { defineStep } from "../scenario/step-kind.ts";

const schema = z.preprocess(
  (value) => value ?? {},
  z.strictObject({
    branch: z
      .string()
      .regex(/^\w[\w./-]*$/, "not a branch name")
      .default("main"),
    message: z.string().min(1).default("Initial commit"),
  }),
);

// In HOME, so that it also holds in any clone that the scenario makes.
const SETTINGS = `
[user]
name = ft
email = ft@example.invalid
[maintenance]
auto = false
[gc]
auto = 0
`;

export const gitStep = defineStep({
  schema,
  evidence: z.object({ branch: z.string(), commit: z.string(), remote: z.string() }),
  async run({ branch, message }, { scenario, signal }) {
    const { workspace, home, processes } = scenario;
    const git = async (...args: string[]) => {
      const ended = await processes.run({ argv: ["git", ...args] }, signal);
      if (ended.exitCode === 0) return ended.stdout.trim();
      throw new StepFailure("blocked", `git ${args[0]} failed: ${ended.stderr.trim()}`, ended);
    };
    const remote = join(workspace, "..", "origin.git");
    const settings = join(home, ".gitconfig");
    if (leadsOutside(settings, home)) throw new StepFailure("blocked", "~/.gitconfig is a link that leads outside");
    appendFileSync(settings, SETTINGS);
    await git("init", "--quiet", "--bare", `--initial-branch=${branch}`, remote);
    await git("init", "--quiet", `--initial-branch=${branch}`);
    await git("add", "--all");
    await git("commit", "--quiet", "--allow-empty", `--message=${message}`);
    await git("remote", "add", "origin", remote);
    await git("push", "--quiet", "--set-upstream", "origin", branch);
    return { branch, commit: await git("rev-parse", "HEAD"), remote };
  },
});

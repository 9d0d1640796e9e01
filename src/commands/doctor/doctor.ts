import { parseConfig } from "../../core/formats/config.ts";
import { parseState } from "../../core/formats/state.ts";
import type { Target } from "../../core/formats/target.ts";
import { fetchTip, remoteAddress } from "../../git/checkout.ts";
import { git, gitText } from "../../git/run.ts";
import { openSide, takeSnapshot } from "../../remote/snapshot.ts";
import { readStateFile, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { findTarget } from "../../suite/targets.ts";
import { environmentFailed, FtError, messageOf } from "../../util/errors.ts";
import { plural } from "../../util/text.ts";
import { checkClaude, checkGit, checkPty } from "./machine.ts";
import { checkKey, checkSetup, checkSkill, checkTarget, checkVariables } from "./project.ts";

export interface Diagnosis {
  name: string;
  /** `warning`: only some uses of ft need it. */
  status: "ok" | "warning" | "problem";
  message: string;
  /** How to mend it. */
  nextStep?: string;
}

/** Runs one check, which returns what it found or throws what is wrong. */
export async function examine(
  name: string,
  ifItFails: Diagnosis["status"],
  check: () => string | Promise<string>,
): Promise<Diagnosis> {
  try {
    return { name, status: "ok", message: await check() };
  } catch (error) {
    if (!(error instanceof FtError)) throw error;
    return { name, status: ifItFails, message: error.message, nextStep: error.nextStep };
  }
}

/** A remote that is not set up yet is a warning, since `ft run` needs none. One that does not answer is a problem. */
export async function examineRemote(suite: Suite): Promise<Diagnosis> {
  const opening = openSide(suite);
  const named = await examine("remote", "warning", async () => remoteAddress((await opening).checkout));
  if (named.status !== "ok") return named;
  const side = await opening;
  const { remote, branch } = side.checkout;
  const reached = await examine("remote", "problem", async () => {
    const tip = await fetchTip(side.checkout);
    const dryRun = ["push", "--dry-run", "--no-verify", "--no-follow-tags", remote, `${tip}:refs/heads/${branch}`];
    if (!tip) return "";
    await git(side.checkout, dryRun).catch((error) => {
      throw environmentFailed(messageOf(error), `Both sides push: get \`git push ${remote}\` to work.`);
    });
    return "";
  });
  if (reached.status !== "ok") return reached;
  return examine("remote", "warning", async () => {
    await takeSnapshot(side);
    return `${named.message} has the suite on ${branch}, and accepts a dry-run push`;
  });
}

/** Every check that applies. One that rests on a failed one is left out. */
export async function diagnose(suite: Suite): Promise<Diagnosis[]> {
  const { layout, context } = suite;
  let config = parseConfig(undefined, layout.config);
  const git = await examine("git", "problem", () => checkGit(context));
  // Git refuses a repository that another user owns, and every command but this one would then fail.
  const readable = () => gitText(suite, ["rev-parse", "--show-toplevel"]);
  const repository = git.status === "ok" && suite.inRepository && (await examine("repository", "problem", readable));
  const refusedByGit = repository && repository.status !== "ok" && repository;
  const files = await examine("suite", "problem", () => {
    const { rows } = parseState(readStateFile(suite), layout.state);
    config = parseConfig(readSuiteFile(suite, layout.config), layout.config);
    return `${suite.name} has ${plural(rows.size, "row")}`;
  });
  const targets = Object.keys(config.targets).map((name) => [name, findTarget(config, name) as Target] as const);
  const checks = [
    git,
    refusedByGit,
    files,
    git.status === "ok" && !refusedByGit && files.status === "ok" && examineRemote(suite),
    config.setup.length > 0 && examine("set-up", "problem", () => checkSetup(context, config)),
    config.env.length > 0 && examine("variables", "warning", () => checkVariables(suite, config)),
    ...targets.map(([name, { command }]) =>
      examine(`target ${name}`, "problem", () => checkTarget(suite, config, command)),
    ),
    examine("pty", targets.length ? "problem" : "warning", () => checkPty(context)),
    readSuiteFile(suite, layout.recipients) !== undefined && examine("key", "warning", () => checkKey(context)),
    examine("skill", "warning", () => checkSkill(suite)),
    examine("Claude Code", "warning", () => checkClaude(context)),
  ];
  return Promise.all(checks.filter((check) => check !== false));
}

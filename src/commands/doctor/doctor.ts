import { type Config, parseConfig } from "../../core/formats/config.ts";
import { parseState } from "../../core/formats/state.ts";
import { fetchTip, remoteAddress } from "../../git/checkout.ts";
import { git, gitText } from "../../git/run.ts";
import { openSide, takeSnapshot } from "../../remote/snapshot.ts";
import { readStateFile, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { chooseTarget, findTarget } from "../../suite/targets.ts";
import { environmentFailed, invalid, messageOf } from "../../util/errors.ts";
import { plural } from "../../util/text.ts";
import { examineAgent } from "./agent.ts";
import { type Diagnosis, examine } from "./diagnosis.ts";
import { checkClaude, checkGit, checkPty, checkSandbox } from "./machine.ts";
import { checkKey, checkSetup, checkSkill, checkVariables } from "./project.ts";

export interface DoctorRequest {
  /** The one target to examine. Otherwise all those of ft.yaml. */
  target?: string | undefined;
  /** Replaces the command of that target, or of the default one. */
  agent?: string | undefined;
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

function targetsToExamine(config: Config, isRead: boolean, { target, agent }: DoctorRequest): string[] {
  if (target === undefined && agent === undefined) return Object.keys(config.targets);
  // The name may stand in the ft.yaml that could not be read.
  if (!isRead && !findTarget(config, target)) return [];
  const name = chooseTarget(config, target);
  if (name) return [name];
  throw invalid("--agent replaces a target's command, and ft.yaml has no target", "Name a built-in one with --target.");
}

/** Every check that applies. One that rests on a failed one is left out. */
export async function diagnose(suite: Suite, request: DoctorRequest = {}): Promise<Diagnosis[]> {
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
  const targets = targetsToExamine(config, files.status === "ok", request);
  const checks = [
    git,
    refusedByGit,
    files,
    git.status === "ok" && !refusedByGit && files.status === "ok" && examineRemote(suite),
    config.setup.length > 0 && examine("set-up", "problem", () => checkSetup(context, config)),
    config.env.length > 0 && examine("variables", "warning", () => checkVariables(suite, config)),
    ...targets.map((name) => examineAgent(suite, config, name, request.agent)),
    examine("pty", targets.length ? "problem" : "warning", () => checkPty(context)),
    examine("sandbox", config.sandbox ? "problem" : "warning", () => checkSandbox(context)),
    readSuiteFile(suite, layout.recipients) !== undefined && examine("key", "warning", () => checkKey(context)),
    examine("skill", "warning", () => checkSkill(suite)),
    examine("Claude Code", "warning", () => checkClaude(context)),
  ];
  return (await Promise.all(checks.filter((check) => check !== false))).flat();
}

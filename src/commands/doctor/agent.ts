import { join } from "node:path";
import type { Config } from "../../core/formats/config.ts";
import type { Target } from "../../core/formats/target.ts";
import type { Probe } from "../../runner/probe-agent.ts";
import { localLauncher } from "../../runner/process/launcher.ts";
import type { Job } from "../../runner/scenario/job.ts";
import type { Suite } from "../../suite/locate.ts";
import { chooseSettings, findTarget } from "../../suite/targets.ts";
import { type Diagnosis, examine } from "./diagnosis.ts";
import { checkAgentCommand, checkTarget } from "./project.ts";

type Finding = Omit<Diagnosis, "name">;

function judgeVersion({ version }: Probe, { args = [], tested }: NonNullable<Target["version"]>): Finding {
  const warn = (message: string, nextStep: string): Finding => ({
    status: "warning",
    message,
    nextStep,
    version,
    tested,
  });
  if (!version) {
    const nextStep = "Verdicts will name none. Check the command, and the target's `version.args`.";
    return warn(`the agent gave no version for \`${args.join(" ")}\``, nextStep);
  }
  if (tested && version !== tested) {
    const nextStep = `Its screen and flags may differ. If scenarios fail, try ${tested}, or extend the target in ft.yaml.`;
    return warn(`${version}, but the target was tested with ${tested}`, nextStep);
  }
  return { status: "ok", message: tested ? `${version}, as tested` : version, version, tested };
}

function judgeTools({ misfits, failure }: Probe, { config, settings }: Job): Finding {
  if (misfits?.length) {
    const nextStep = "Correct them under the target's `tools` in ft.yaml, with `extends` for a built-in one.";
    return { status: "problem", message: `the map does not fit the agent:\n${misfits.join("\n")}`, nextStep, misfits };
  }
  const driver = `the ${settings.driver ?? "line"} driver`;
  if (misfits) return { status: "ok", message: `the map fits what the agent offers under ${driver}`, misfits };
  const message = `not seen under ${driver}: ${failure}`;
  return config.setup.length
    ? { status: "warning", message, nextStep: "The doctor runs no `setup`. If the agent needs a build, make it first." }
    : { status: "problem", message, nextStep: "Scenarios start it in the same way. Mend the agent or its target." };
}

/** Whether a target's program is there. If the target says how to tell, also its version and its tools. */
export async function examineAgent(suite: Suite, config: Config, name: string, agent?: string): Promise<Diagnosis[]> {
  const target = findTarget(config, name) as Target;
  const [version, hasTools] = [target.version?.args && target.version, Object.keys(target.tools ?? {}).length > 0];
  const found = await examine(`target ${name}`, "problem", async () => {
    const command = await (agent ? checkAgentCommand(suite, agent) : checkTarget(suite, config, target.command));
    return `${command} (${version || hasTools ? "found" : "found, not started"})`;
  });
  if (found.status !== "ok" || !(version || hasTools)) return [found];

  const driver = (["headless", "screen"] as const).find((one) => target[one]);
  const job: Job = {
    context: suite.context,
    launcher: localLauncher,
    project: suite.root,
    checkout: suite.root,
    suite: join(suite.root, suite.name),
    suiteName: suite.name,
    config,
    slugs: [],
    settings: chooseSettings(config, { target: name, driver, tier: "stub" }),
    inPlace: true,
    agent,
  };
  const probe = await (await import("../../runner/probe-agent.ts")).probeAgent(job);
  return [
    found,
    ...(version ? [{ name: `version ${name}`, ...judgeVersion(probe, version) }] : []),
    ...(hasTools ? [{ name: `tools ${name}`, ...judgeTools(probe, job) }] : []),
  ];
}

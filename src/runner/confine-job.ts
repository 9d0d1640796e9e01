import { constants } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute } from "node:path";
import type { Openings } from "../core/formats/sandbox.ts";
import { invalid } from "../util/errors.ts";
import { isFileWith } from "../util/files.ts";
import { clientCommand } from "./claude/client.ts";
import { readAgentCommand } from "./drivers/agent-command.ts";
import { Confinement } from "./sandbox/confinement.ts";
import type { Job } from "./scenario/job.ts";
import { foldersOf } from "./scenario/scenario.ts";
import { targetOf } from "./scenario/target.ts";

/** The programs that the user has named by a path: each command's first word, and the script that follows it. */
function namedPrograms(job: Job): string[] {
  const { context, config, agent } = job;
  const lookup = (name: string) => foldersOf(job)[name];
  const own = [targetOf(job), ...Object.values(config.servers)].map((one) => one?.command ?? []);
  const commands = [
    clientCommand(context),
    agent ? readAgentCommand(agent, [context.cwd, job.checkout], lookup, context.env).argv : [],
    ...own.map((command) => (typeof command === "string" ? command.trim().split(/\s+/) : command)),
  ];
  return commands
    .flatMap((argv) => argv.slice(0, 2))
    .filter((word) => isAbsolute(word) && isFileWith(constants.R_OK, word));
}

/** Throws where the job cannot be confined. */
export async function confineJob(job: Job, openings: Openings): Promise<Confinement> {
  const { context, checkout } = job;
  if (job.project === checkout)
    throw invalid("--in-place would show a sandbox your clone", "Leave it out, and build under `setup:` in ft.yaml.");
  if (job.config.env.includes("FT_AGE_KEY"))
    throw invalid("ft.yaml's env: would show a sandbox the leader's key", "Take FT_AGE_KEY out of it.");
  const { keys = [], folders = [] } = (await job.findPrivate?.()) ?? {};
  return Confinement.prepare({ context, clones: [checkout, ...folders], openings, keys, programs: namedPrograms(job) });
}

export function confineSetup({ project }: Job, confinement: Confinement, env: Record<string, string>) {
  const certificates = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"].flatMap((name) => env[name] || []);
  return confinement.forSetup({ read: certificates, write: [project], scratch: [env.TMPDIR ?? tmpdir()] });
}

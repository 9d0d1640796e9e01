import { describeEnd, runProcess } from "./child-process.ts";
import { commandText, toArgv } from "./command.ts";
import { withinDeadline } from "./deadlines.ts";
import { type Environment, setupEnvironment } from "./environment.ts";
import type { Job, JobListener } from "./job.ts";
import { markProcesses } from "./process-group.ts";
import { asFailure } from "./run-steps.ts";
import { jobPaths } from "./scenario.ts";
import { StepFailure } from "./steps/step-kind.ts";

/**
 * Runs ft.yaml's set-up commands, and returns the first failure. What they leave running, such as a database, is
 * killed by the functions given to `defer`.
 */
export async function runSetup(
  job: Job,
  host: Environment,
  listen: JobListener,
  defer: (kill: () => void) => void,
): Promise<StepFailure | undefined> {
  if (job.inPlace || job.config.setup.length === 0) return undefined;
  const processes = markProcesses();
  defer(processes.kill);
  const options = { cwd: job.project, env: { ...setupEnvironment(host, job.config.env), ...processes.env }, defer };
  for (const entry of job.config.setup) {
    const command = commandText(entry);
    listen({ type: "setup", command });
    try {
      const argv = toArgv(entry, (name) => jobPaths(job)[name]);
      const ended = await withinDeadline(job.config.setupTimeout, (signal) => runProcess(argv, { ...options, signal }));
      if (ended.exitCode !== 0) throw new StepFailure("crash", `it ${describeEnd(ended)}`, ended);
    } catch (error) {
      const { message, evidence } = asFailure(error);
      return new StepFailure("blocked", `set-up command "${command}" failed: ${message}`, { command, ...evidence });
    }
  }
  return undefined;
}

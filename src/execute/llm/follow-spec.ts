import { mkdirSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { layoutOf } from "../../suite/layout.ts";
import type { Spec } from "../../suite/spec.ts";
import { writeAtomically } from "../../support/files.ts";
import { hostEnvironment } from "../environment.ts";
import { type Scenario, StepFailure } from "../steps/step-kind.ts";
import { alteredFiles } from "./altered-files.ts";
import { copyBlind } from "./blind-copy.ts";
import { executorPrompt } from "./executor-prompt.ts";
import { boundedText } from "./headless.ts";
import { openLlm } from "./llm.ts";
import { specCommands } from "./spec-commands.ts";
import { readWritten } from "./written-files.ts";

/**
 * Has `job.with` follow a prose spec, and gives the files that it wrote. What ft saw it do is recorded in the
 * scenario's own envelope, which is kept as `<slug>.observed.raw.json`. An LLM that does not finish is a fault of the
 * harness, not of the system under test, so it blocks the run.
 */
export async function followSpec(scenario: Scenario, spec: Spec): Promise<{ files: Record<string, string> }> {
  const { job, slug, workspace } = scenario;
  const [name, config] = [job.with ?? "claude", job.config.llm];
  const llm = await openLlm({ name, config, host: hostEnvironment(job.checkout), base: scenario.env });
  const layout = layoutOf(job.suiteName);
  // The spec as it was handed over, and in UTF-8, whatever the checkout has.
  writeAtomically(join(workspace, layout.spec(slug)), spec.text);
  mkdirSync(join(workspace, layout.reports), { recursive: true });
  const copy = await copyBlind(job, workspace);

  const grants = { commands: config.commands ?? specCommands(spec.text), rules: config.allow };
  const prompt = executorPrompt({ layout, slug, commit: job.commit, commands: grants.commands });
  const { transcript, problem } = await llm.run({ prompt, cwd: workspace, model: config.model, grants });
  const { model, result, toolCalls } = transcript;
  const said = result?.ok ? result.text : undefined;
  const { turns, costUsd } = result ?? {};
  scenario.record("llm", { name, version: llm.version, model, grants, turns, costUsd, said });
  scenario.record("toolCalls", toolCalls);

  const ids = spec.assertions.map(({ id }) => id);
  const { files, problems } = readWritten(workspace, layout, slug, ids);
  // Old specs tell the executor to edit STATE.md, which does no harm in a copy.
  const isEditable = picomatch(config.editable, { dot: true });
  const altered = alteredFiles(copy, toolCalls).filter((file) => file !== join(layout.state) && !isEditable(file));
  if (altered.length) {
    problems.push(`changed ${altered.join(", ")} in the code under test, which llm.editable in ft.yaml does not allow`);
  }
  if (!problem && problems.length === 0) return { files };
  const unsubmitted = Object.entries(files).map(([file, text]) => [file, boundedText(text)]);
  scenario.record("unsubmitted", Object.fromEntries(unsubmitted));
  const reason = problem ?? `${problems.join(" and ")}. It said: ${said}`;
  throw new StepFailure("blocked", `the executor (${name}) ${reason}`);
}

import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import picomatch from "picomatch";
import { type Layout, layoutOf } from "../../core/formats/layout.ts";
import type { Spec } from "../../core/formats/spec.ts";
import { createRedactor, type Redactor, redactFile, redactValue } from "../../core/redact/redact.ts";
import { writeAtomically } from "../../util/files.ts";
import { boundedText } from "../process/bounded-output.ts";
import { hostEnvironment } from "../process/environment.ts";
import { StepFailure } from "../process/failure.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { copyBlind } from "./blind-copy.ts";
import { type Llm, openLlm } from "./llm.ts";
import { behindRelays } from "./provider-relay.ts";
import { specCommands } from "./spec-commands.ts";
import { alteredFiles, readWritten } from "./written-files.ts";

/** The spec is named, not quoted: the client would take an `@path` in it as an order to attach that file. */
function executorPrompt({ job: { commit }, slug }: Scenario, layout: Layout, commands: string[]): string {
  const granted = commands.length
    ? `You may run commands that start with: ${commands.map((command) => `\`${command}\``).join(", ")}.`
    : "You have been granted no commands.";
  return `You are the executor of a functional test. The working folder is a throwaway copy of the code under test, already
set up. Read ${layout.spec(slug)} and carry out its steps exactly. Nobody is there to answer questions.

Write these files:

- ${layout.raw(slug)}: what the system really returned, as valid JSON. Redirect a program's output
  into it rather than retyping it. If the spec asks for several, name them ${slug}.<name>.raw.json.
- ${layout.report(slug)}: a short account of the run, then the spec's \`json\` assertion fence with
  every ID kept and its \`pass\` and \`actual\` filled in. The commit under test is ${commit ?? "unknown"}.

Rules:

- Record what you see, good or bad. Do not mend the code under test, and never make up a result.
- The criteria are not in this folder. Do not look for them, and stay inside the folder.
- Do not edit STATE.md, commit or push, even if the spec says to. ft submits your files when you stop.
- ${granted} If a step cannot be carried out, write no raw file, and say why in your last message.
- ft records each tool call and its result, as ${slug}.observed.raw.json. Do not write that file.`;
}

/** Removes the secrets that only the client was given. Paths, the home too, are left for the run's redactor to name. */
function signInRedactor(llm: Llm): Redactor {
  const sources = llm.secrets().filter((variables) => Object.keys(variables).length > 0);
  return sources.length ? createRedactor({ redact: [] }, sources, { [homedir()]: homedir() }) : (texts) => texts;
}

/**
 * Has `job.with` follow a prose spec, and gives the files that it wrote. What ft saw it do is recorded in the
 * scenario's own envelope, which is kept as `<slug>.observed.raw.json`. An LLM that does not finish is a fault of the
 * harness, not of the system under test, so it blocks the run.
 */
export async function followSpec(scenario: Scenario, spec: Spec): Promise<Record<string, string>> {
  const { job, slug, workspace } = scenario;
  const [name, config] = [job.with ?? "claude", job.config.llm];
  const host = hostEnvironment(job.context, job.checkout, job.suiteName);
  const confine = scenario.sandbox && ((env: Record<string, string>) => behindRelays(name, env, scenario));
  const llm = await openLlm(scenario.owner, { name, config, host, base: scenario.processes.env, confine });
  const layout = layoutOf(job.suiteName);
  // The spec as it was handed over, and in UTF-8, whatever the checkout has.
  writeAtomically(join(workspace, layout.spec(slug)), spec.text);
  mkdirSync(join(workspace, layout.reports), { recursive: true });
  const copy = await copyBlind(job, workspace);

  const grants = { commands: config.commands ?? specCommands(spec.text), rules: config.allow };
  const prompt = executorPrompt(scenario, layout, grants.commands);
  const { transcript, problem } = await llm.run({ prompt, cwd: workspace, model: config.model, grants });
  const { model, result, toolCalls } = transcript;
  const said = result?.ok ? result.text : undefined;
  const { turns, costUsd } = result ?? {};
  const redact = signInRedactor(llm);
  scenario.record("llm", redactValue({ name, version: llm.version, model, grants, turns, costUsd, said }, redact));
  scenario.record("toolCalls", redactValue(toolCalls, redact));

  const ids = spec.assertions.map(({ id }) => id);
  const { files, problems } = readWritten(workspace, layout, slug, ids);
  for (const [file, text] of Object.entries(files)) files[file] = redactFile(file, text, redact);
  // Old specs tell the executor to edit STATE.md, which does no harm in a copy.
  const isEditable = picomatch(config.editable, { dot: true });
  const altered = alteredFiles(copy, toolCalls).filter((file) => file !== join(layout.state) && !isEditable(file));
  if (altered.length) {
    problems.push(`changed ${altered.join(", ")} in the code under test, which llm.editable in ft.yaml does not allow`);
  }
  if (!problem && problems.length === 0) return files;
  const unsubmitted = Object.entries(files).map(([file, text]) => [file, boundedText(text)]);
  scenario.record("unsubmitted", Object.fromEntries(unsubmitted));
  const reason = problem ?? `${problems.join(" and ")}. It said: ${said}`;
  throw new StepFailure("blocked", redactValue(`the executor (${name}) ${reason}`, redact));
}

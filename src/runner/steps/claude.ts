import { dirname, resolve } from "node:path";
import * as z from "zod";
import { textMapSchema } from "../../core/formats/values.ts";
import { isRecord, stringifyJson } from "../../util/json.ts";
import { findClaude, HEADLESS_FLAGS, QUIET_ENV, repeated } from "../claude/client.ts";
import { runHeadless } from "../claude/headless.ts";
import { answerTrustDialog } from "../claude/trust.ts";
import { StepFailure } from "../process/failure.ts";
import { modelForStep } from "../scenario/model.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { clientCalls, modelCalls, modelTexts, processShape, trafficShape } from "./shared-evidence.ts";

const serverSchema = z.union([
  z
    .array(z.string())
    .min(1)
    .transform(([command, ...args]) => ({ command, args })),
  z
    .looseObject({ command: z.string(), args: z.array(z.string()), env: textMapSchema, headers: textMapSchema })
    .partial(),
]);

const schema = z.preprocess(
  (value) => (isRecord(value) ? value : { prompt: value }),
  z.strictObject({
    prompt: z.string().min(1).describe("The user's message. `/name arguments` invokes a skill."),
    allow: z.array(z.string()).default([]).describe("Permission rules granted: `Bash(npm test)`, `mcp__shop`."),
    tools: z.array(z.string()).optional().describe("The built-in tools to offer. The client's own set otherwise."),
    mcp: z.record(z.string(), serverSchema).optional().describe("MCP servers by name: argv, or an .mcp.json entry."),
    plugins: z.array(z.string()).default([]).describe("Plugin folders to load."),
    permissionMode: z.string().optional().describe("Such as acceptEdits or plan."),
    model: z.string().optional().describe("The model that the client asks for."),
    maxTurns: z.int().positive().optional().describe("The client's turn cap."),
    resume: z.string().optional().describe("The id of an earlier step's session, to go on with."),
    cwd: z.string().optional().describe("Where it runs, from the workspace."),
    trusted: z.boolean().default(true).describe("Whether the client trusts that folder, and so takes its allow rules."),
    args: z.array(z.string()).default([]).describe("Further flags for the client."),
    env: textMapSchema.optional().describe("Variables added to the environment."),
  }),
);

function flagsFor(options: z.infer<typeof schema>): string[] {
  const single = {
    "--tools": options.tools?.join(","),
    "--mcp-config": options.mcp && stringifyJson({ mcpServers: options.mcp }),
    "--permission-mode": options.permissionMode,
    "--model": options.model,
    "--max-turns": options.maxTurns,
    "--resume": options.resume,
  };
  return [
    ...HEADLESS_FLAGS,
    "--include-hook-events",
    ...Object.entries(single).flatMap(([flag, value]) => (value === undefined ? [] : [`${flag}=${value}`])),
    ...repeated("--allowedTools", options.allow),
    ...repeated("--plugin-dir", options.plugins),
    ...options.args,
  ];
}

const findClient = (scenario: Scenario) => findClaude(scenario.owner, scenario.processes.env);

export const claudeStep = defineStep({
  schema,
  evidence: z.object({
    exitCode: processShape.exitCode,
    stderr: z.string(),
    session: z.unknown().optional(),
    toolCalls: z.array(z.unknown()),
    hooks: z.array(z.unknown()),
    notices: z.array(z.string()),
    result: z.record(z.string(), z.unknown()),
    ...trafficShape,
  }),
  describe: ({ prompt }) => prompt,
  show(stored, { later }) {
    const { stderr, notices, hooks, result } = stored;
    const asked = modelCalls(stored, later);
    return {
      printed: { stderr },
      recorded: [...Object.entries({ notices, hooks, result }), ...modelTexts(stored)],
      calls: asked.length ? asked : clientCalls(stored.toolCalls),
    };
  },
  async run(options, context) {
    const { scenario, signal } = context;
    const client = await scenario.shared(findClient);
    const model = await modelForStep(context, {});
    model.journal.forgetHistory();
    // A script's error is meant to be seen, but a provider's is worth the client's own retries.
    const retries = !["live", "replay"].includes(scenario.job.settings.tier) && { CLAUDE_CODE_MAX_RETRIES: "0" };
    const env = { ...QUIET_ENV, ...retries, ...options.env, ...model.env("anthropic") };
    const cwd = resolve(scenario.workspace, options.cwd ?? ".");
    const throwaway = dirname(scenario.home);
    answerTrustDialog({ cwd, env: { ...scenario.processes.env, ...env }, throwaway, trusted: options.trusted });
    const running = await scenario.processes.start({ argv: [...client.command, ...flagsFor(options)], cwd, env });
    const { transcript, exitCode, stderr, timedOut, problem } = await runHeadless(running, options.prompt, signal);
    const { session, toolCalls, hooks, notices } = transcript;
    const { ok, subtype, errors, turns } = transcript.result ?? {};
    // The model's own words are left to the journal, which marks them as scripted.
    const seen = { exitCode, stderr, session, toolCalls, hooks, notices, result: { ok, subtype, errors, turns } };
    const evidence = { ...seen, ...model.journal.take() };
    scenario.defer(() => void Object.assign(evidence, { stderr: running.evidence().stderr }));
    if (problem) throw new StepFailure(timedOut ? "timeout" : "crash", `Claude Code ${problem}`, evidence);
    return evidence;
  },
});

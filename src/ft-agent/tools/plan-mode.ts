import * as z from "zod";
import { type Agent, Context, defineTool } from "../core/agent.ts";
import type { Ask } from "../core/session.ts";
import { planSection } from "../core/system-prompt.ts";
import { say } from "../model/messages.ts";
import { ToolError } from "../support/errors.ts";
import { readTextIfPresent } from "../support/files.ts";

export const enterPlanMode = defineTool({
  name: "enter_plan_mode",
  description: "Enter plan mode, to design a large or uncertain change and have it approved before making it.",
  effect: "internal",
  deferred: true,
  mainOnly: true,
  input: z.object({}),
  async run(_input, { agent: { session, tools } }) {
    const file = session.permissions.startPlanning("model");
    tools.reveal("exit_plan_mode");
    session.notify(`Entered plan mode. Plan file: ${file}`);
    return planSection(file);
  },
});

const CHOICES = [
  { label: "Yes, clear context and execute", approves: true, acceptsEdits: true, clears: true },
  { label: "Yes, and execute", approves: true, acceptsEdits: true },
  { label: "Yes, manually approve edits", approves: true },
  { label: "No, keep planning", approves: false },
];

type Choice = (typeof CHOICES)[number];

const NOT_APPROVED = "The plan was not approved, as nobody is there to ask. Give the plan as your answer, and stop.";

async function choose(ask: Ask, signal: AbortSignal): Promise<Choice> {
  for (;;) {
    const answer = await ask(`Enter choice (1-${CHOICES.length}): `, signal);
    if (answer === undefined) throw new ToolError(NOT_APPROVED);
    const choice = CHOICES[Number(answer) - 1];
    if (choice) return choice;
  }
}

function approve(agent: Agent, plan: string, { acceptsEdits, clears }: Choice): string {
  const { permissions, notify } = agent.session;
  permissions.plan = undefined;
  if (acceptsEdits) permissions.baseMode = "acceptEdits";
  notify(`Plan approved. ${clears ? "Context cleared, executing" : "Executing"} in ${permissions.mode} mode.`);
  const brief = `The user approved this plan. Carry it out now.\n\n## Approved Plan:\n${plan}`;
  if (clears) {
    agent.context = new Context([say("user", brief)]);
    agent.seenFiles.clear();
  }
  return brief;
}

export const exitPlanMode = defineTool({
  name: "exit_plan_mode",
  description: "Leave plan mode: show the finished plan file to the user and ask for approval.",
  effect: "internal",
  deferred: true,
  mainOnly: true,
  input: z.object({}),
  async run(_input, { agent, signal }) {
    const { permissions, ask, print } = agent.session;
    if (!permissions.plan) throw new ToolError("Error: plan mode is not active.");
    const { file, requestedBy } = permissions.plan;
    const plan = (await readTextIfPresent(file))?.trim();
    if (!plan) throw new ToolError(`Error: there is no plan yet. Write it to ${file} first.`);
    if (!ask) {
      // The model may lift a limit that it put on itself, but not one that the user asked for.
      if (requestedBy === "user") throw new ToolError(NOT_APPROVED);
      permissions.plan = undefined;
      return "Plan mode has ended. Carry out the plan.";
    }
    const menu = CHOICES.map(({ label }, index) => `  ${index + 1}) ${label}`).join("\n");
    print(`\n━━━ Plan for Approval ━━━\n${plan}\n\n${menu}`);
    const choice = await choose(ask, signal);
    if (choice.approves) return approve(agent, plan, choice);
    const feedback = (await ask("Feedback (what to change): ", signal)) || "(none given)";
    return `The user wants changes. Revise the plan file, then call exit_plan_mode again.\n\nUser feedback: ${feedback}`;
  },
});

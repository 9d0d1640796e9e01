import type { Chat } from "../core/chat.ts";
import { AgentError } from "../support/errors.ts";
import { clear } from "./clear.ts";
import type { Command } from "./command.ts";
import { compact } from "./compact.ts";
import { cost } from "./cost.ts";
import { goal } from "./goal.ts";
import { createHelp } from "./help.ts";
import { loop } from "./loop.ts";
import { memory } from "./memory.ts";
import { plan } from "./plan.ts";
import { findSkillCommand, skills } from "./skills.ts";

const FEATURES = [clear, compact, cost, goal, loop, memory, plan, skills];
const COMMANDS: Command[] = [...FEATURES, createHelp(FEATURES)];

/** Acts on what the person entered: a command, a skill or a prompt. */
export async function submit(chat: Chat, input: string, signal: AbortSignal): Promise<void> {
  chat.session.permissions.transcript.push({ user: input });
  const [, name, args = ""] = /^\/([\w:-]+)(?:\s+(.*))?$/s.exec(input) ?? [];
  if (name) {
    const command = COMMANDS.find((each) => each.name === name) ?? (await findSkillCommand(chat, name));
    if (command) return command.run(chat, args.trim(), signal);
    // With words after it, it may well be a path that starts a sentence.
    if (!args) throw new AgentError(`There is no command or skill called /${name}. See /help and /skills.`);
  }
  await chat.send(input, signal);
}

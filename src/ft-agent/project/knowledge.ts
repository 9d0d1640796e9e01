import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { loadMemories, type Memory } from "../memory/store.ts";
import { firstLines } from "../support/text.ts";
import { type AgentType, loadAgentTypes } from "./agent-types.ts";
import { loadInstructions } from "./instructions.ts";
import type { Paths } from "./paths.ts";
import { loadSkills, type Skill } from "./skills.ts";

/** What the agent knows about the project. It is read once a conversation, so that the prompt stays cacheable. */
export interface Knowledge {
  instructions: string;
  skills: Skill[];
  agentTypes: AgentType[];
  memories: Memory[];
  gitStatus: string | undefined;
}

async function readGitStatus(cwd: string): Promise<string | undefined> {
  // A repository's own configuration can name a program as its file monitor.
  const args = ["-c", "core.fsmonitor=false", "--no-optional-locks", "status", "--short", "--branch"];
  const status = await promisify(execFile)("git", args, { cwd, timeout: 5000 }).catch(() => undefined);
  return status && firstLines(status.stdout.trimEnd().split("\n"), 30);
}

export async function loadKnowledge(paths: Paths, warn: (text: string) => void): Promise<Knowledge> {
  const [instructions, skills, agentTypes, memories, gitStatus] = await Promise.all([
    loadInstructions(paths, warn),
    loadSkills(paths),
    loadAgentTypes(paths),
    loadMemories(paths),
    readGitStatus(paths.cwd),
  ]);
  return { instructions, skills, agentTypes, memories, gitStatus };
}

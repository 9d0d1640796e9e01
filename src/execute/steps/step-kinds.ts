import { agentSteps } from "./agent-steps.ts";
import { claudeSteps } from "./claude-steps.ts";
import { filesStep } from "./files-step.ts";
import { gitStep } from "./git-step.ts";
import { mcpStep } from "./mcp-step.ts";
import { runStep } from "./run-step.ts";
import { serveStep } from "./serve-step.ts";
import type { StepKind } from "./step-kind.ts";
import { fixtureStep, writeStep } from "./workspace-steps.ts";

/** The whole vocabulary of a `yaml steps` fence. */
export const STEP_KINDS: Record<string, StepKind> = {
  run: runStep,
  mcp: mcpStep,
  serve: serveStep,
  fixture: fixtureStep,
  write: writeStep,
  files: filesStep,
  git: gitStep,
  ...agentSteps,
  ...claudeSteps,
};

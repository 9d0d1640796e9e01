import type { StepKind } from "../scenario/step-kind.ts";
import { agentSteps } from "./agent.ts";
import { claudeSteps } from "./claude.ts";
import { gitStep } from "./git.ts";
import { mcpStep } from "./mcp.ts";
import { runStep } from "./run.ts";
import { serveStep } from "./serve.ts";
import { filesStep, fixtureStep, writeStep } from "./workspace.ts";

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

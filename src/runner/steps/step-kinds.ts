import type { StepKind } from "../scenario/step-kind.ts";
import { agentSteps } from "./agent.ts";
import { claudeStep } from "./claude.ts";
import { fakeStep } from "./fake.ts";
import { gitStep } from "./git.ts";
import { httpStep } from "./http.ts";
import { mcpStep } from "./mcp.ts";
import { needsStep } from "./needs.ts";
import { oauthStep } from "./oauth.ts";
import { pagesStep } from "./pages.ts";
import { runStep } from "./run.ts";
import { serveStep } from "./serve.ts";
import { filesStep, fixtureStep, writeStep } from "./workspace.ts";

/** Every kind of step, by its key in a `yaml steps` fence. */
export const STEP_KINDS: Record<string, StepKind> = {
  run: runStep,
  mcp: mcpStep,
  serve: serveStep,
  fake: fakeStep,
  http: httpStep,
  oauth: oauthStep,
  fixture: fixtureStep,
  write: writeStep,
  files: filesStep,
  git: gitStep,
  ...agentSteps,
  pages: pagesStep,
  needs: needsStep,
  claude: claudeStep,
};

import { agentTool } from "./agent.ts";
import { editFile } from "./edit-file.ts";
import { enterPlanMode } from "./enter-plan-mode.ts";
import { exitPlanMode } from "./exit-plan-mode.ts";
import { grepSearch } from "./grep-search.ts";
import { listFiles } from "./list-files.ts";
import { readFile } from "./read-file.ts";
import { runShell } from "./run-shell.ts";
import { skillTool } from "./skill.ts";
import type { Tool } from "./tool.ts";
import { toolSearch } from "./tool-search.ts";
import { webFetch } from "./web-fetch.ts";
import { writeFile } from "./write-file.ts";

export const BUILT_IN_TOOLS: Tool[] = [
  readFile,
  writeFile,
  editFile,
  listFiles,
  grepSearch,
  runShell,
  webFetch,
  skillTool,
  agentTool,
  toolSearch,
  enterPlanMode,
  exitPlanMode,
];

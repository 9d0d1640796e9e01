import * as z from "zod";
import { defineTool, type Tool } from "../core/agent.ts";
import { agentTool, skillTool } from "./delegation.ts";
import { editFileTool, readFileTool, writeFileTool } from "./files.ts";
import { enterPlanMode, exitPlanMode } from "./plan-mode.ts";
import { runShell } from "./run-shell.ts";
import { grepSearch, listFiles } from "./search.ts";
import { webFetch } from "./web-fetch.ts";

const toolSearch = defineTool({
  name: "tool_search",
  description: "Find deferred tools by name or purpose. Gives their schemas, and adds them to your tools.",
  effect: "internal",
  mainOnly: true,
  input: z.object({ query: z.string().min(1) }),
  subject: (input) => input.query,
  async run({ query }, { agent: { tools, session } }) {
    const words = query.toLowerCase().split(/[\s,]+/);
    const specs = await Promise.all(tools.all.filter((tool) => tool.deferred).map((tool) => tool.spec(session)));
    const found = specs.filter(({ name, description }) => {
      const text = `${name} ${description}`.toLowerCase();
      return words.includes(name) || words.every((word) => text.includes(word));
    });
    for (const { name } of found) tools.reveal(name);
    return found.length > 0 ? JSON.stringify(found, null, 2) : "No matching deferred tools found.";
  },
});

export const BUILT_IN_TOOLS: Tool[] = [
  readFileTool,
  writeFileTool,
  editFileTool,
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

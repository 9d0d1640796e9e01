import * as z from "zod";
import { planSection } from "../core/system-prompt.ts";
import { defineTool } from "./tool.ts";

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

import * as z from "zod";
import { defineTool, type Tool } from "./tool.ts";

const MIN_DELAY_S = 60;
const MAX_DELAY_S = 3600;

const wakeupSchema = z.object({
  delaySeconds: z.number().describe(`From ${MIN_DELAY_S} to ${MAX_DELAY_S}`),
  reason: z.string().describe("Why that long, for the user"),
  prompt: z.string().describe("The task for the next run"),
});

export type Wakeup = z.infer<typeof wakeupSchema>;

/** Exists only while a self-paced loop runs. */
export const createScheduleWakeup = (onSchedule: (wakeup: Wakeup) => void): Tool =>
  defineTool({
    name: "schedule_wakeup",
    description: "Have this loop run again after a delay. If you do not call it, the loop ends.",
    effect: "internal",
    mainOnly: true,
    input: wakeupSchema,
    subject: (input) => input.reason,
    async run(wakeup) {
      const delaySeconds = Math.min(Math.max(Math.round(wakeup.delaySeconds), MIN_DELAY_S), MAX_DELAY_S);
      onSchedule({ ...wakeup, delaySeconds });
      return `Wakeup scheduled in ${delaySeconds}s.`;
    },
  });

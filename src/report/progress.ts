import type { Progress } from "../execute/handoff/serve-handoff.ts";
import type { JobEvent } from "../execute/job.ts";
import { notice } from "../support/notice.ts";
import { canDraw, importView } from "./live/can-draw.ts";
import { seconds } from "./text.ts";

/** How a run ended, which is not its verdict. */
export function describeEnding({ slug, durationMs, artifacts }: JobEvent & { type: "finished" }): string {
  const { status, problems } = artifacts.outcome;
  const ending = status === "completed" ? "ran" : `${status}: ${problems[0]?.message.split("\n")[0]}`;
  return `${slug} (${seconds(durationMs)}) ${ending}`;
}

/** On stderr: a live view on a terminal, and otherwise one line an event. */
export async function showProgress(slugs: string[]): Promise<Progress> {
  if (canDraw(process.stderr))
    return (await importView(() => import("./live/progress-view.tsx"))).drawProgress(slugs.length);
  let finished = 0;
  return {
    listen(event) {
      if (event.type === "setup") notice(`set-up: ${event.command}`);
      if (event.type === "finished") notice(`[${++finished}/${slugs.length}] ${describeEnding(event)}`);
    },
    close() {},
  };
}

import type { Progress } from "../execute/handoff/serve-handoff.ts";
import { notice } from "../support/notice.ts";

/** One line an event, on stderr. It says how each run ended, which is not its verdict. */
export function showProgress(slugs: string[]): Progress {
  let finished = 0;
  return {
    listen(event) {
      if (event.type === "setup") notice(`set-up: ${event.command}`);
      if (event.type !== "finished") return;
      const { status, problems } = event.artifacts.outcome;
      const ending = status === "completed" ? "ran" : `${status}: ${problems[0]?.message.split("\n")[0]}`;
      notice(`[${++finished}/${slugs.length}] ${event.slug} (${(event.durationMs / 1000).toFixed(1)} s) ${ending}`);
    },
    close() {},
  };
}

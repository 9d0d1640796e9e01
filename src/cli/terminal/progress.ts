import type { JobListener, Progress } from "../../runner/scenario/job.ts";
import type { Context } from "../../util/context.ts";
import { canDraw, importView } from "./paint.ts";
import { describeEnding, describeInterruption } from "./results.ts";

/** A caller that takes the events itself has nothing drawn for it. */
export type Caller = Context & { listen?: JobListener };

/** On stderr: a live view on a terminal, and otherwise one line an event. */
export const progressIn =
  (context: Caller) =>
  async (slugs: string[]): Promise<Progress> => {
    if (context.listen) return { listen: context.listen, close() {} };
    if (canDraw(process.stderr))
      return (await importView(() => import("./progress-view.tsx"))).drawProgress(context, slugs.length);
    let finished = 0;
    return {
      listen(event) {
        if (event.type === "setup") context.notice(`set-up: ${event.command}`);
        if (event.type === "interrupted") context.notice(describeInterruption(event.slug));
        if (event.type === "finished") context.notice(`[${++finished}/${slugs.length}] ${describeEnding(event)}`);
      },
      close() {},
    };
  };

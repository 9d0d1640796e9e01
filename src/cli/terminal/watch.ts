import { setTimeout as sleep } from "node:timers/promises";
import { markOfStanding } from "../../core/rules/mark.ts";
import type { Suite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { createObserver, type Observation, observeWorkingTree } from "./observe.ts";
import { canDraw, importView, paintTally } from "./paint.ts";
import { formatStatus, rowFormatter, whoseTurn } from "./status.ts";

function describeChanges({ status: before }: Observation, { status: after }: Observation): string[] {
  const format = rowFormatter(after.scenarios);
  const known = new Set(before.scenarios.map(format));
  const slugs = new Set(after.scenarios.map(({ slug }) => slug));
  const rows = [
    ...after.scenarios.map(format).filter((line) => !known.has(line)),
    ...before.scenarios.flatMap(({ slug }) => (slugs.has(slug) ? [] : [`${slug} was removed`])),
  ];
  if (!rows.length && before.holder === after.holder) return [];
  return ["", ...rows, `It is ${whoseTurn(after.holder)}. ${paintTally(after.scenarios.map(markOfStanding))}`];
}

/** For a pipe or a log: the table once, then only what changes. */
function printChanges({ notice }: Context): (seen: Observation) => void {
  let last: Observation | undefined;
  return (seen) => {
    if (seen.origin !== last?.origin) notice(`Watching: ${seen.origin}. Stop with Ctrl+C.`);
    if (seen.warning && seen.warning !== last?.warning) notice(`Not up to date: ${seen.warning}`);
    const lines = last ? describeChanges(last, seen) : [formatStatus(seen.status)];
    // A reader that has gone, such as `grep -m1`, has seen what it waited for.
    if (lines.length) process.stdout.write(`${lines.join("\n")}\n`, (error) => error && process.exit(0));
    last = seen;
  };
}

/** `ft status --watch`. It ends only with the process. */
export async function watchStatus(suite: Suite, intervalMs: number): Promise<never> {
  const { context } = suite;
  // A question from git would come again at every look, and under the view.
  context.env.GIT_TERMINAL_PROMPT = "0";
  const first = await observeWorkingTree(suite);
  const observe = createObserver(suite, first);
  const view =
    canDraw(process.stdout) && process.stdin.isTTY
      ? (await importView(() => import("./status-view.tsx"))).drawStatus(context, first)
      : undefined;
  const show = view?.show ?? printChanges(context);
  try {
    for (; ; await sleep(intervalMs)) show(await observe());
  } finally {
    view?.close();
  }
}

import type { ScenarioModel } from "./scenario-model.ts";

/**
 * Notices an agent that goes `patienceMs` with no model traffic. Output is no sign of progress, since a spinner turns
 * for ever, and the time that a model takes to answer is not the agent's.
 */
export function watchForStall({ server, timeline }: ScenarioModel, patienceMs: number) {
  let seen = timeline.events.length;
  let stalled = false;
  const timer = setTimeout(() => {
    stalled = !server.exchanges.some(({ open }) => open);
    timeline.changed();
  }, patienceMs);
  return {
    /** Ask at every change of the timeline. */
    hasStalled(): boolean {
      if (timeline.events.length > seen) timer.refresh();
      seen = timeline.events.length;
      return stalled;
    },
    stop: () => clearTimeout(timer),
  };
}

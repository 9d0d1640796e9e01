// The scenario that holds a server to all that it offers today.
import type { Envelope } from "../../../core/formats/evidence.ts";
import { differences, pathTo } from "../../../core/grading/differences.ts";
import { type Taken, takeSnapshot } from "../../../core/grading/snapshot.ts";
import type { Location } from "../../../core/grading/walk.ts";
import { isRecord, valueAt } from "../../../util/json.ts";
import { listed, plural } from "../../../util/text.ts";
import type { ScenarioText, StepEntry } from "../files/scenario-files.ts";

const PATH = "$.steps.list.offer";

/** Lists only: no tool is called, since even one that is marked read-only is so on the server's word alone. */
export const offerSteps = (server: string): StepEntry[] => [{ id: "list", mcp: { server, offer: true } }];

export const hasOffer = ({ run, steps }: Envelope) => run.status === "completed" && isRecord(steps.list?.offer);

const take = (evidence: Envelope, ignore: string[] = []) => takeSnapshot({ path: PATH, ignore }, evidence) as Taken;

/** Whether two runs gave the same offer, but for what is ignored. */
export const isSameOffer = (one: Envelope, other: Envelope, ignore: string[]) =>
  differences(take(one, ignore).value, take(other, ignore).value).next().done === true;

/** The places that a snapshot must leave out: those that were redacted, and those that two runs gave differently. */
export function unsteadyPlaces(one: Envelope, other: Envelope): string[] {
  const [first, second] = [take(one), take(other)];
  // A key or a member that comes and goes can be left out only with its parent.
  const varying = [...differences(first.value, second.value)].map(({ location, before, after }) =>
    before === undefined || after === undefined || typeof location.at(-1) === "number"
      ? location.slice(0, -1)
      : location,
  );
  const places = [...first.lost, ...second.lost, ...varying].filter((location) => location.length > 0);
  const isInside = (inner: Location, outer: Location) =>
    outer.length < inner.length && outer.every((key, at) => key === inner[at]);
  return [...new Set(places.filter((place) => !places.some((outer) => isInside(place, outer))).map(pathTo))];
}

export function describeOffer(
  server: string,
  evidence: Envelope,
  ignore: string[],
): ScenarioText & { notes: string[] } {
  const counts = ["tools", "prompts", "resources", "templates"].flatMap((list) => {
    const { length } = Object.keys(valueAt(evidence.steps, ["list", "offer", list]) ?? {});
    return length ? plural(length, list.slice(0, -1)) : [];
  });
  const leftOut = `The snapshot leaves out ${listed(ignore, 4)}, which changed between two runs or was redacted.`;
  return {
    purpose: "Connect to the server, and record all that it offers. No tool is called.",
    steps: offerSteps(server),
    checks: [{ path: PATH, snapshot: "offer", ...(ignore.length > 0 && { ignore }) }],
    snapshots: new Map([["offer", take(evidence, ignore).value]]),
    notes: [`The server offers ${counts.join(", ") || "nothing"}.`, ...(ignore.length ? [leftOut] : [])],
  };
}

import type { Envelope } from "../../../core/formats/evidence.ts";
import { hasGap } from "../../../core/formats/markers.ts";
import { isRecord } from "../../../util/json.ts";
import { plural } from "../../../util/text.ts";
import type { Assertion, ScenarioText, StepEntry } from "../files/scenario-files.ts";

const LISTS = ["tools", "prompts", "resources"] as const;

type List = (typeof LISTS)[number];

/** The step that connects, and so holds the server's greeting and output. */
export const FIRST_STEP = LISTS[0];

/** Lists only: no tool is called, since even one that is marked read-only is so on the server's word alone. */
export function listingSteps(connection: StepEntry[], lists: readonly List[] = LISTS): StepEntry[] {
  const connect = connection.at(-1)?.mcp as StepEntry;
  const listings = lists.map((id, index) => ({ id, mcp: { ...(index === 0 && connect), method: `${id}/list` } }));
  return [...connection.slice(0, -1), ...(listings.length ? listings : [{ id: FIRST_STEP, mcp: connect }])];
}

const field = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), value);

/** A value that was redacted or cut cannot be expected again. */
const isName = (value: unknown): value is string => typeof value === "string" && !hasGap(value);

function itemsOf({ steps }: Envelope, list: List): unknown[] {
  const items = field(steps, list, "result", list);
  return Array.isArray(items) && items.every((item) => isName(field(item, "name"))) ? items : [];
}

function requiredArguments(tools: unknown[]): Assertion["checks"] {
  const byName = new Map<unknown, unknown[]>();
  for (const tool of tools) {
    const required = [field(tool, "inputSchema", "required")].filter(Array.isArray).flat();
    byName.set(field(tool, "name"), [...(byName.get(field(tool, "name")) ?? []), ...required]);
  }
  return [...byName]
    .filter(([, required]) => required.length > 0)
    .map(([name, set]) => {
      const literal = /^[\w.-]+$/.test(String(name)) ? `'${name}'` : JSON.stringify(name);
      return { path: `$.steps.tools.result.tools[?@.name == ${literal}].inputSchema.required[*]`, set };
    });
}

/** A scenario that holds the server to what it offers today. */
export function describeOffer(connection: StepEntry[], evidence: Envelope): ScenarioText & { summary: string } {
  const offered = LISTS.filter((list) => itemsOf(evidence, list).length > 0);
  // Resources are often data, which changes from day to day.
  const lists = offered.filter((list) => list !== "resources" || offered.length === 1);
  const name = field(evidence.steps, FIRST_STEP, "server", "serverInfo", "name");
  const namePath = `$.steps.${lists[0] ?? FIRST_STEP}.server.serverInfo.name`;
  const assertions: Assertion[] = [
    {
      desc: "how it introduces itself",
      criterion: "The server gives its usual name.",
      checks: isName(name) ? [{ path: namePath, equals: name }] : [],
    },
    ...lists.map((list) => ({
      desc: `the ${list} on offer`,
      criterion: `It offers these ${list} and no others.`,
      checks: [
        {
          path: `$.steps.${list}.result.${list}[*].name`,
          set: itemsOf(evidence, list).map((item) => field(item, "name")),
        },
      ],
    })),
    {
      desc: "what a caller must pass",
      criterion: "Each of these tools requires the arguments listed.",
      checks: requiredArguments(itemsOf(evidence, "tools")),
    },
  ];
  const counts = offered.map((list) => plural(itemsOf(evidence, list).length, list.slice(0, -1)));
  return {
    purpose: "Connect to the server, and record how it introduces itself and what it offers. No tool is called.",
    steps: listingSteps(connection, lists),
    assertions: assertions.filter(({ checks }) => checks.length > 0),
    summary: `The server offers ${counts.join(", ") || "nothing"}.`,
  };
}

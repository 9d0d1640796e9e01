import { ftCommand } from "../../suite/locate.ts";
import { invalid } from "../../util/errors.ts";
import { draftConfig } from "./files/config-file.ts";
import type { Draft } from "./files/draft.ts";
import { knownSlugs, numberedSlug, withoutNumber } from "./files/rows.ts";
import { addScenario, type StepEntry } from "./files/scenario-files.ts";
import { addSchemas, fillTemplate, schemaLine } from "./files/shipped.ts";
import { lastConnection } from "./mcp/known-connections.ts";

export const KINDS = ["run", "mcp", "agent"] as const;

export type Kind = (typeof KINDS)[number];

/** Steps to start from, and where their evidence will be. None of them calls a real tool. */
function starter(kind: Kind, connection: StepEntry[] | undefined): { steps: StepEntry[]; example: string } {
  if (kind === "run") return { steps: [{ id: "first", run: ["echo", "TODO"] }], example: "$.steps.first.stdout" };
  if (kind === "agent") {
    const steps = [{ agent: { args: [] } }, { id: "first", type: "TODO" }];
    return { steps, example: "$.steps.first.requests.main[0].tools" };
  }
  const connect = connection ?? [{ mcp: { command: ["node", "${project}/TODO.js"] } }];
  const call = { id: "first", mcp: { tool: "TODO", arguments: {} } };
  return { steps: [...connect, call], example: "$.steps.first.result.content[0].text" };
}

function chooseSlug(name: string, draft: Draft): string {
  const known = knownSlugs(draft);
  // A row that was planned ahead gets its files.
  if (known.includes(name) && !draft.exists(draft.suite.layout.scenario(name))) return name;
  const slug = known.includes(name) ? name : numberedSlug(name, known);
  const twin = known.find((other) => withoutNumber(other).toLowerCase() === withoutNumber(slug).toLowerCase());
  if (twin) throw invalid(`there is a scenario ${twin} already`, "Choose another name, or edit that one.");
  return slug;
}

/** Adds a scenario that fails until it is filled in. It has a check, so no ruling can pass it either. */
export function addNewScenario(draft: Draft, name: string, wanted: Kind | undefined): string {
  const slug = chooseSlug(name, draft);
  const hasTarget = Object.keys(draftConfig(draft).targets).length > 0;
  if (wanted === "agent" && !hasTarget) {
    throw invalid("ft.yaml names no agent", "Add one under `targets:`, or see one with `ft init --suite agent`.");
  }
  // A step with no connection of its own uses the first server of ft.yaml.
  const connection = Object.keys(draftConfig(draft).servers).length ? [] : lastConnection(draft);
  const kind = wanted ?? (hasTarget ? "agent" : connection ? "mcp" : "run");
  const { steps, example } = starter(kind, connection);
  const hint = `Fill in ${draft.suite.layout.criteria(slug)}, with a path such as ${example}. \`${ftCommand(draft.suite, "show", slug, "--last")}\` shows the evidence.`;
  addScenario(draft, slug, {
    purpose: "TODO: say what this scenario does, and why.",
    steps,
    checks: [{ path: "$.TODO", equals: "the expected value", hint }],
  });
  if (kind === "agent") {
    addSchemas(draft);
    draft.add(`${draft.suite.layout.scenario(slug)}/script.yaml`, schemaLine("script") + fillTemplate("script.yaml"));
  }
  return slug;
}

import { Document, isScalar, type Node, visit } from "yaml";
import { fenced } from "../../../core/formats/markdown.ts";
import { withSnapshots } from "../../../core/formats/snapshot-fences.ts";
import type { Check } from "../../../core/grading/check.ts";
import type { SnapshotCheck } from "../../../core/grading/snapshot.ts";
import type { Draft } from "./draft.ts";
import { addRows } from "./rows.ts";
import { fillTemplate } from "./shipped.ts";

export const YAML_STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;

/** YAML as a person would write it: short lists of plain values on one line, and no value over several. */
export function toNode(document: Document, value: unknown): Node {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && JSON.stringify(list).length <= 110;
    },
    Scalar(_, scalar) {
      if (/\p{Cc}|\$\{/u.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return node;
}

export function toYaml(value: unknown): string {
  const document = new Document();
  document.contents = toNode(document, value);
  return document.toString({ ...YAML_STYLE, doubleQuotedAsJSON: true }).trimEnd();
}

export type StepEntry = Record<string, unknown>;

export type WrittenCheck = Check & SnapshotCheck & { hint?: string };

export interface ScenarioText {
  purpose: string;
  steps: StepEntry[];
  checks: WrittenCheck[];
  snapshots?: Map<string, unknown>;
}

export const formatSpec = (slug: string, { purpose, steps }: Pick<ScenarioText, "purpose" | "steps">) =>
  fillTemplate("spec.md", { slug, purpose, steps: fenced("yaml steps", toYaml(steps)) });

const formatCriteria = ({ checks, snapshots = new Map() }: ScenarioText) =>
  withSnapshots(`${fenced("yaml checks", toYaml(checks))}\n`, snapshots);

/** The spec, the criteria and the row. */
export function addScenario(draft: Draft, slug: string, scenario: ScenarioText): void {
  const { layout } = draft.suite;
  draft.add(layout.spec(slug), formatSpec(slug, scenario));
  draft.add(layout.criteria(slug), formatCriteria(scenario));
  addRows(draft, [slug]);
  if (draft.exists(layout.recipients)) {
    draft.notes.push(`This suite is sealed: run \`ft seal ${slug}\` before you commit the new criteria.`);
  }
}

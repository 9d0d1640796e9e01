import { typeOf } from "../../core/grading/compare.ts";
import { describePlace } from "../../core/grading/describe.ts";
import { compilePath } from "../../core/grading/json-path.ts";
import { type Selection, select } from "../../core/grading/select.ts";
import { checkDeadline } from "../../core/grading/time-limit.ts";
import { Node } from "../../core/grading/walk.ts";
import { rawFilesOf, readRaw } from "../../report/gather/run-files.ts";
import type { StoredRun } from "../../report/gather/source.ts";
import { withDeadline } from "../../util/deadline.ts";
import { EXIT, FtError, invalid, messageOf } from "../../util/errors.ts";
import { isRecord, stringifyJson } from "../../util/json.ts";
import { listed, plural, printable } from "../../util/text.ts";
import { paint } from "./paint.ts";

function readNamedRaw(run: StoredRun, rawName: string): unknown {
  const files = rawFilesOf(run);
  const file = files.find((file) => file.rawName === rawName);
  if (file) return readRaw(run, file);
  if (!files.length) {
    const nextStep = `Keep a run with \`ft run ${run.slug} --out DIR\`, then add --from DIR.`;
    throw new FtError(EXIT.undecided, `there is no evidence for ${run.slug}`, nextStep);
  }
  const choices = files.map((file) => (file.rawName ? `--raw ${file.rawName}` : "no --raw"));
  throw invalid(`${run.slug} has no ${rawName || "plain"} raw file`, `Use ${choices.join(", or ")}.`);
}

/** Selects exactly as a check does, under the same deadline. It reads evidence and nothing else. */
export function queryEvidence(run: StoredRun, path: string, rawName: string): Selection {
  try {
    compilePath(path);
  } catch (error) {
    const nextStep = "Start it with $, and put it in single quotes so that the shell leaves it alone: '$.steps.*'.";
    throw invalid(`${JSON.stringify(path)} is not an RFC 9535 JSONPath: ${messageOf(error)}`, nextStep);
  }
  const raw = readNamedRaw(run, rawName);
  try {
    const selection = withDeadline(() => select(path, raw), checkDeadline(raw));
    // The grader's copy of the evidence has markers that the file has not.
    const stored = ({ parent, key }: Node): unknown =>
      parent ? (stored(parent) as Record<string, unknown>)[key] : raw;
    const asStored = (node: Node) => new Node(stored(node), node.parent, node.key);
    return { ...selection, nodes: selection.nodes.map(asStored), lacking: selection.lacking.map(asStored) };
  } catch (error) {
    const cause = `${describePlace({ raw: rawName, path })} could not be evaluated: ${messageOf(error)}`;
    throw invalid(cause, "Correct or simplify its pattern.");
  }
}

export const formatSelection = ({ nodes }: Selection) =>
  nodes
    .map((node) => `${paint("dim", `${printable(node.getPath())} =`)} ${printable(stringifyJson(node.value, 2))}`)
    .join("\n");

function describeDeadEnd(node: Node): string {
  const { value } = node;
  if (Array.isArray(value)) return `${node.getPath()}, a list of ${plural(value.length, "item")}`;
  if (isRecord(value)) return `${node.getPath()}, whose keys are: ${listed(Object.keys(value), 20) || "none"}`;
  return `${node.getPath()}, which is ${value === null ? "null" : `a ${typeOf(value)}`}`;
}

/** How much was selected, and what would make a check on this path fail. */
export function explainSelection({ nodes, lacking, doubt, slips }: Selection): string {
  const deadEnd = lacking[0] && describeDeadEnd(lacking[0]);
  const lacks = `The rest of the path is missing in ${plural(lacking.length, "place")}, which fails \`every\` and \`none\``;
  const others = "and also `set`, `sequence` and an exact `count`";
  // Where the path ends, the list of keys already shows the slip.
  const slip = nodes.length || !deadEnd ? slips.find(({ mistake }) => mistake) : undefined;
  return [
    nodes.length ? `${plural(nodes.length, "value")}.` : "Nothing is selected.",
    deadEnd && (nodes.length ? `${lacks}, ${others}. The first is ${deadEnd}.` : `The path ends at ${deadEnd}.`),
    slip && `A check on this path would find ${slip.detail}.`,
    doubt && `It may have missed values at ${doubt.node.getPath()}: ${doubt.why}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

// Snapshots stand in expected.md, each in a fence of its own. So whatever hides, freezes, seals or audits the criteria
// does the same for them, and no second file can fall out of step.
import { stringifyJson } from "../../util/json.ts";
import { printable } from "../../util/text.ts";
import { type Fence, splitFences } from "./markdown.ts";

const INFO = /^json snapshot ([\w-]+)$/;

/** In lower case, as a fence's words are read. Undefined for any other fence. */
export const snapshotNameOf = ({ info }: Fence) => INFO.exec(info)?.[1];

/** No line of JSON starts with a backtick, so three always close the fence. */
const fenceFor = (name: string, value: unknown) => [
  `\`\`\`json snapshot ${name}`,
  printable(stringifyJson(value, 2)),
  "```",
];

/** The text with these snapshots replaced, or added at its end. An undefined value removes one. */
export function withSnapshots(text: string, snapshots: ReadonlyMap<string, unknown>): string {
  const lines = text.split("\n");
  const left = new Map(snapshots);
  for (const fence of splitFences(text).fences.reverse()) {
    const name = snapshotNameOf(fence);
    if (name === undefined || !left.has(name)) continue;
    const [value, start] = [left.get(name), fence.line - 2];
    const length = fence.text.split("\n").length + 2;
    if (value !== undefined) lines.splice(start, length, ...fenceFor(name, value));
    else lines.splice(lines[start - 1] === "" ? start - 1 : start, length + Number(lines[start - 1] === ""));
    left.delete(name);
  }
  const added = [...left].flatMap(([name, value]) =>
    value === undefined ? [] : `\n${fenceFor(name, value).join("\n")}\n`,
  );
  const kept = lines.join("\n");
  return added.length ? kept.replace(/\n?$/, "\n") + added.join("") : kept;
}

// A path that leaves out a level of ft's own evidence finds nothing whatever the system does: `$.steps.lint.errors[*]`
// for `$.steps.lint.json.errors[*]`, or `$.steps.call.isError` for `$.steps.call.result.isError`.
import { isRecord } from "../../util/json.ts";
import { isEnvelope } from "../formats/evidence.ts";
import { isLost, whyKeysHidden } from "./loss.ts";
import type { Node } from "./walk.ts";

const OF_A_PROCESS = ["outcome", "problem", "exitCode", "signal", "stdout", "stderr"];

/** The steps that keep the system's answer under a key. Each is known by the field that it `always` has. */
export const ANSWERING_STEPS = {
  run: {
    always: "exitCode",
    answer: "json",
    fields: [...OF_A_PROCESS, "json", "order", "requests", "results", "scripted", "replies"],
  },
  http: { always: "status", answer: "json", fields: ["outcome", "problem", "status", "headers", "body", "json"] },
  mcp: {
    always: "notifications",
    answer: "result",
    fields: [
      ...OF_A_PROCESS,
      ...["server", "result", "error", "json", "jsonBlocks", "pages", "offer", "http", "shutdown"],
      ...["notifications", "notification", "progress", "asked", "cancelled", "afterCancel"],
      ...["sentMs", "answeredMs", "breaches", "waived"],
    ],
  },
};

const isStep = ({ parent }: Node) => parent?.key === "steps" && isEnvelope(parent.parent?.value);

/** The key that a path must take before `name`, if this node cannot be the one that is meant to have that name. */
export function levelLeftOut(node: Node, name: string): string | undefined {
  const { value, parent } = node;
  if (!isRecord(value)) return undefined;
  if (isStep(node)) {
    const kind = Object.values(ANSWERING_STEPS).find(
      ({ always, fields }) => always in value && Object.keys(value).every((key) => fields.includes(key)),
    );
    return kind?.fields.includes(name) ? undefined : kind?.answer;
  }
  const { structuredContent } = value;
  if (node.key !== "result" || !parent || !isStep(parent) || name === "isError") return undefined;
  // A key that was cut or redacted there may have been this one.
  const mayHaveIt = isRecord(structuredContent)
    ? Object.hasOwn(structuredContent, name) || whyKeysHidden(structuredContent, name) !== undefined
    : isLost(structuredContent);
  return mayHaveIt ? "structuredContent" : undefined;
}

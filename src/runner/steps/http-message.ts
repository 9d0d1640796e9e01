// What the `fake` and `http` steps share: how a message is sent, and how it is recorded.
import { cutMarker, hasGap } from "../../core/formats/markers.ts";
import type { Message } from "../../core/formats/routes.ts";
import { stringifyJson, tryParseJson } from "../../util/json.ts";
import { BoundedOutput, MAX_OUTPUT_BYTES } from "../process/bounded-output.ts";
import { expand, expandTyped, type Lookup } from "../scenario/variables.ts";

/** Throws if a variable has made a header invalid. */
export function writeMessage({ headers, json, body }: Message, lookup: Lookup) {
  const all = new Headers(expand(headers, lookup));
  const text = json === undefined ? expand(body, lookup) : stringifyJson(expandTyped(json, lookup));
  if (text !== undefined && !all.has("content-type"))
    all.set("content-type", json === undefined ? "text/plain; charset=utf-8" : "application/json");
  return { headers: Object.fromEntries(all), body: text };
}

/** A name that is given twice has a list, so that neither value is lost. */
export function byName(pairs: Iterable<[string, string]>): Record<string, string | string[]> {
  const values = new Map<string, string | string[]>();
  for (const [name, value] of pairs)
    values.set(name, values.has(name) ? [values.get(name) ?? [], value].flat() : value);
  return Object.fromEntries(values);
}

/** Stops at the limit of a step's output, since a stream may have no end. `broke` is why it ended early. */
export async function readBody(stream: AsyncIterable<Buffer>) {
  const kept = new BoundedOutput();
  let size = 0;
  try {
    for await (const chunk of stream) {
      kept.add(chunk);
      size += chunk.length;
      if (size > MAX_OUTPUT_BYTES) break;
    }
  } catch (broke) {
    return { ...contentOf(kept.text() + cutMarker("the end of the connection")), broke };
  }
  return { ...contentOf(kept.text()), broke: undefined };
}

/** A filter would pass over a body that has no `json`, so one that may have been meant as JSON gets a marker there. */
function contentOf(body: string): { body: string; json?: unknown } {
  const json = tryParseJson(body.replace(/^\uFEFF/, ""));
  if (json !== undefined) return { body, json };
  return hasGap(body) || /^\s*[[{]/.test(body) ? { body, json: cutMarker("a body that is not whole JSON") } : { body };
}

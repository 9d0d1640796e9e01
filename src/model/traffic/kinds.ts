import type { Kinds, Marker } from "../../core/formats/traffic.ts";
import { compilePattern } from "../../core/formats/values.ts";
import { stringifyJson } from "../../util/json.ts";
import { offersTools, type ReadRequest } from "./exchange.ts";

function has(request: ReadRequest, marker: Marker): boolean {
  const { system, user, model, tools, schema } = typeof marker === "string" ? { system: marker } : marker;
  const holds = (pattern: string | undefined, text: () => string | undefined) => {
    const found = pattern === undefined ? undefined : text();
    return pattern === undefined || (found !== undefined && compilePattern(pattern).test(found));
  };
  const hasSchema = request.schema !== undefined;
  return (
    holds(system, () => request.system) &&
    holds(user, () => request.messages.findLast(({ role }) => role === "user")?.text) &&
    holds(model, () => request.model) &&
    (tools === undefined || tools === offersTools(request)) &&
    (typeof schema === "boolean" ? schema === hasSchema : holds(schema, () => stringifyJson(request.schema)))
  );
}

/** With no marker found, a request is `main`, unless `main` has markers of its own. */
export function kindOf(request: ReadRequest, kinds: Kinds): string {
  const found = Object.entries(kinds).find(([, markers]) => markers.some((marker) => has(request, marker)));
  return found?.[0] ?? ("main" in kinds ? "unknown" : "main");
}

import * as z from "zod";
import { parseSpec } from "../../../core/formats/spec.ts";
import { withTypedText } from "../../../core/formats/validate.ts";
import { readYaml } from "../../../core/formats/yaml.ts";
import { STEP_KINDS } from "../../../runner/steps/step-kinds.ts";
import { isRecord } from "../../../util/json.ts";
import { attempt } from "../../lint/lint-scenario.ts";
import type { Draft } from "../files/draft.ts";
import { knownSlugs } from "../files/rows.ts";
import type { StepEntry } from "../files/scenario-files.ts";

const PREPARATIONS = ["serve", "fixture", "write"];

const copiedSchema = z.array(
  z.object(Object.fromEntries([...PREPARATIONS, "mcp"].map((name) => [name, STEP_KINDS[name]?.schema.optional()]))),
);

/** The steps that reach a spec's first server, without any request that the spec then makes. */
function connectionIn(bytes: Buffer, file: string): StepEntry[] | undefined {
  const source = parseSpec(bytes, file).steps;
  const entries = source && readYaml(source);
  if (!source || !Array.isArray(entries)) return undefined;
  // They are written out again, where `3.10` must not become 3.1.
  const steps = (withTypedText(copiedSchema, entries, source, []) as unknown[]).filter(isRecord);
  const at = steps.findIndex(({ mcp }) => isRecord(mcp));
  const options = steps[at]?.mcp;
  if (!isRecord(options)) return undefined;
  const { method: _method, params: _params, tool: _tool, arguments: _arguments, ...mcp } = options;
  return [...steps.slice(0, at).filter((step) => PREPARATIONS.some((kind) => kind in step)), { mcp }];
}

/** How the suite's scenarios reach their MCP servers, in the suite's order. An invalid spec is `ft lint`'s business. */
export function knownConnections(draft: Draft): { slug: string; steps: StepEntry[] }[] {
  return knownSlugs(draft).flatMap((slug) => {
    const file = draft.suite.layout.spec(slug);
    const bytes = draft.read(file);
    const steps = bytes && attempt([], () => connectionIn(bytes, file));
    return steps ? [{ slug, steps }] : [];
  });
}

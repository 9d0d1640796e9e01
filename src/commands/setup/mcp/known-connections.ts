import { parseSpec } from "../../../core/formats/spec.ts";
import { readYaml } from "../../../core/formats/yaml.ts";
import { isRecord } from "../../../util/json.ts";
import { attempt } from "../../lint/lint-scenario.ts";
import type { Draft } from "../files/draft.ts";
import { knownSlugs } from "../files/rows.ts";
import type { StepEntry } from "../files/scenario-files.ts";

const PREPARATIONS = ["serve", "fixture", "write"];

/** The steps that reach a spec's first server, without any request that the spec then makes. */
function connectionIn(bytes: Buffer, file: string): StepEntry[] | undefined {
  const source = parseSpec(bytes, file).steps;
  const entries = source && readYaml(source);
  const steps = Array.isArray(entries) ? entries.filter(isRecord) : [];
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

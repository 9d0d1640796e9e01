import * as z from "zod";
import { connectKeys } from "../../../core/formats/mcp-server.ts";
import { parseSpec } from "../../../core/formats/spec.ts";
import { withTypedText } from "../../../core/formats/validate.ts";
import { readYaml } from "../../../core/formats/yaml.ts";
import { STEP_KINDS } from "../../../runner/steps/step-kinds.ts";
import { isRecord } from "../../../util/json.ts";
import { attempt } from "../../lint/lint-scenario.ts";
import type { Draft } from "../files/draft.ts";
import { knownSlugs } from "../files/rows.ts";
import type { StepEntry } from "../files/scenario-files.ts";

const PREPARATIONS = ["serve", "fake", "oauth", "fixture", "write"];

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
  const mcp = Object.fromEntries(Object.entries(options).filter(([key]) => key in connectKeys));
  return [...steps.slice(0, at).filter((step) => PREPARATIONS.some((kind) => kind in step)), { mcp }];
}

/** How the suite's last MCP scenario reaches its server. An invalid spec is `ft lint`'s business. */
export function lastConnection(draft: Draft): StepEntry[] | undefined {
  const found = knownSlugs(draft).map((slug) => {
    const file = draft.suite.layout.spec(slug);
    const bytes = draft.read(file);
    return bytes && attempt([], () => connectionIn(bytes, file));
  });
  return found.findLast(Boolean);
}

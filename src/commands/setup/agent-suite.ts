import { posix } from "node:path";
import { parseDocument } from "yaml";
import { parseState } from "../../core/formats/state.ts";
import { readText } from "../../core/formats/text.ts";
import { DEFAULT_SUITE } from "../../suite/locate.ts";
import { listed } from "../../util/text.ts";
import { draftConfig, extendConfig } from "./files/config-file.ts";
import type { Draft } from "./files/draft.ts";
import { addRows } from "./files/rows.ts";
import { listShipped, readShipped, schemaLine } from "./files/shipped.ts";

const TARGET = "agent";

const shipped = (path: string) => readShipped(`${DEFAULT_SUITE}/${path}`);

function addTarget(draft: Draft): void {
  const names = Object.keys(draftConfig(draft).targets);
  if (!names.includes(TARGET)) {
    const target = parseDocument(shipped("ft.yaml").toString()).getIn(["targets", TARGET]);
    extendConfig(draft, (document) => document.setIn(["targets", TARGET], target));
  }
  if (names.length && names[0] !== TARGET) {
    draft.notes.push(`The default target is still ${names[0]}. To run ft's own agent, add --target ${TARGET}.`);
  }
}

/** ft's own acceptance suite, with every row pending. A file that the user has already is left as it is. */
export function addAgentSuite(draft: Draft): void {
  const differing: string[] = [];
  for (const folder of ["fixtures", "scenarios"]) {
    for (const name of listShipped(`${DEFAULT_SUITE}/${folder}`)) {
      const path = posix.join(draft.suite.name, folder, name);
      const bytes = shipped(`${folder}/${name}`);
      const isScript = folder === "scenarios" && /^[^/]+\/script\.yaml$/.test(name);
      const content = isScript ? Buffer.concat([Buffer.from(schemaLine("script")), bytes]) : bytes;
      // Sealed criteria must not come back in clear.
      if (draft.exists(`${path}.age`)) continue;
      draft.add(path, content);
      if (readText(draft.read(path) as Buffer, path) !== readText(content, name)) differing.push(path);
    }
  }
  if (differing.length) draft.notes.push(`Kept as they are, though ft's differ: ${listed(differing, 3)}.`);
  addTarget(draft);
  addRows(draft, [...parseState(shipped("STATE.md"), "STATE.md").rows.keys()]);
}

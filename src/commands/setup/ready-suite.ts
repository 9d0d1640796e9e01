import { posix } from "node:path";
import { parseDocument } from "yaml";
import { parseConfig } from "../../core/formats/config.ts";
import { parseState } from "../../core/formats/state.ts";
import { readText } from "../../core/formats/text.ts";
import { DEFAULT_SUITE } from "../../suite/locate.ts";
import { findTarget } from "../../suite/targets.ts";
import { listed } from "../../util/text.ts";
import { draftConfig, extendConfig } from "./files/config-file.ts";
import type { Draft } from "./files/draft.ts";
import { addRows } from "./files/rows.ts";
import { listShipped, readShipped, schemaLine } from "./files/shipped.ts";

/** Each suite's folder in ft's package. */
export const READY_SUITES = { agent: DEFAULT_SUITE, core: "suites/core" } as const;

export type ReadySuite = keyof typeof READY_SUITES;

function addSettings(draft: Draft, source: string): void {
  const bytes = readShipped(`${source}/ft.yaml`);
  const [shipped, own] = [parseConfig(bytes, "ft.yaml"), draftConfig(draft)];
  const name = Object.keys(shipped.targets)[0] as string;
  const [first] = Object.keys(own.targets);
  // A built-in target needs an entry only to become the default.
  if (first === undefined || !findTarget(own, name)) {
    const target = parseDocument(bytes.toString()).getIn(["targets", name]);
    extendConfig(draft, (document) => document.setIn(["targets", name], target));
  }
  if (shipped.strict && !own.strict) {
    draft.notes.push(
      "These scenarios are written for `strict: true`. Add it to ft.yaml, or an error that no check reads is only a warning.",
    );
  }
  if (first !== undefined && first !== name) {
    draft.notes.push(`The default target is still ${first}. To run ft's own agent, add --target ${name}.`);
  }
}

function addFiles(draft: Draft, source: string): void {
  const { layout, name: home } = draft.suite;
  const files = ["fixtures", "scenarios"].flatMap((folder) =>
    listShipped(`${source}/${folder}`).map((file) => {
      const name = `${folder}/${file}`;
      const head = /^scenarios\/[^/]+\/script\.yaml$/.test(name) ? schemaLine("script") : "";
      const content = Buffer.concat([Buffer.from(head), readShipped(`${source}/${name}`)]);
      const [path, slug] = [posix.join(home, name), folder === "scenarios" ? file.split("/")[0] : undefined];
      const present = draft.read(path);
      return { path, slug, content, differs: present && readText(present, path) !== readText(content, name) };
    }),
  );
  // A scenario with another spec is the user's own, which ft's script or criteria would change.
  const own = files.flatMap(({ path, slug, differs }) => (slug && differs && path === layout.spec(slug) ? slug : []));
  // Sealed criteria must not come back in clear.
  const wanted = files.filter(({ path, slug = "" }) => !own.includes(slug) && !draft.exists(`${path}.age`));
  const addsCriteria = wanted.some(({ path, slug }) => slug && path === layout.criteria(slug) && !draft.exists(path));
  for (const { path, content } of wanted) draft.add(path, content);

  const differing = files.filter(({ differs }) => differs).map(({ path }) => path);
  if (differing.length) draft.notes.push(`Kept as they are, though ft's differ: ${listed(differing, 3)}.`);
  if (addsCriteria && draft.exists(layout.recipients)) {
    draft.notes.push("This suite is sealed: run `ft seal` before you commit the new criteria.");
  }
}

/** A suite of ft's package, with every row pending. A file that the user has already is left as it is. */
export function addReadySuite(draft: Draft, suite: ReadySuite): void {
  const source = READY_SUITES[suite];
  addFiles(draft, source);
  addSettings(draft, source);
  addRows(draft, [...parseState(readShipped(`${source}/STATE.md`), "STATE.md").rows.keys()]);
}

import { FileError, messageOf } from "../../util/errors.ts";
import { type Fence, splitFences, withoutComments, yamlFences } from "./markdown.ts";
import { lineAt, readText, refuseConflictMarkers } from "./text.ts";
import type { YamlSource } from "./yaml.ts";

export interface DeclaredAssertion {
  id: string;
  desc: string;
  line: number;
}

export interface Spec {
  file: string;
  text: string;
  title: string | undefined;
  /** Empty for a spec that leaves its IDs to the criteria. */
  assertions: DeclaredAssertion[];
  /** The `yaml steps` fence, unparsed. A spec without one needs an LLM or a person. */
  steps: YamlSource | undefined;
  /** A `yaml checks` fence, which no grading would read here. It stops an OK, and the spec still opens. */
  misplaced?: FileError | undefined;
}

/** Letters, then a number: `A1`, `S12`. */
export const ID_PATTERN = /^[A-Z]{1,3}\d{1,4}$/;

/** The form of the IDs that ft gives to checks that have none. */
export const isAssignedId = (id: string) => /^CK\d{4}$/.test(id);

export const isAssertionFence = ({ info, text }: Fence) =>
  /^(json[c5]?\b|$)/.test(info) && text.includes('"assertions"');

function readAssertions(fence: Fence, file: string): DeclaredAssertion[] {
  const nextStep = 'Write the fence as {"assertions": [{"id": "A1", "desc": "…"}]}.';
  let entries: unknown;
  try {
    entries = JSON.parse(fence.text).assertions;
  } catch (error) {
    throw new FileError(file, fence.line, `the assertion fence is not JSON: ${messageOf(error)}`, nextStep);
  }
  if (!Array.isArray(entries)) throw new FileError(file, fence.line, "`assertions` is not a list", nextStep);
  const lines = fence.text.split("\n");
  const seen = new Set<string>();
  return entries.map((entry) => {
    const id = String(entry?.id).trim().toUpperCase();
    const written = JSON.stringify(entry?.id);
    const offset = lines.findIndex((text) => text.includes(written));
    const line = fence.line + Math.max(0, offset);
    if (!ID_PATTERN.test(id)) throw new FileError(file, line, `${written} is not an ID`, nextStep);
    if (seen.has(id)) throw new FileError(file, line, `${id} is declared twice`, "Give each assertion its own ID.");
    seen.add(id);
    return { id, desc: typeof entry.desc === "string" ? entry.desc : "", line };
  });
}

/** The last list counts, since an earlier one may be an example. That is safe only if it leaves out none of its IDs. */
function declaredIn(fences: Fence[], file: string): DeclaredAssertion[] {
  const last = fences.at(-1);
  const declared = last ? readAssertions(last, file) : [];
  if (!last || (fences.length === 1 && last.text.split(/"assertions"\s*:/).length <= 2)) return declared;
  for (const { text, line } of fences) {
    for (const { 1: written = "", index } of text.matchAll(/"id"\s*:\s*"\s*(\w+)\s*"/g)) {
      const id = written.toUpperCase();
      if (!ID_PATTERN.test(id) || declared.some((assertion) => assertion.id === id)) continue;
      const problem = `a second list of assertions, in the fence at line ${last.line - 1}, would drop ${id}`;
      throw new FileError(file, line - 1 + lineAt(text, index), problem, "Merge the lists into one.");
    }
  }
  return declared;
}

/** Front matter is not parsed, since real specs leave it unclosed. */
export function parseSpec(bytes: Buffer, file: string): Spec {
  const text = readText(bytes, file);
  refuseConflictMarkers(text, file);
  const { fences, prose } = splitFences(text);
  const [steps, secondSteps] = yamlFences(fences, "steps");
  if (secondSteps) throw new FileError(file, secondSteps.line - 1, "a second `yaml steps` fence", "Merge the two.");
  if (steps && !steps.closed) throw new FileError(file, steps.line - 1, "the steps fence is not closed", "Close it.");
  const { isHidden } = withoutComments(prose);
  const lists = fences.filter(isAssertionFence);
  const checks = yamlFences(fences, "checks").find((fence) => !isHidden(fence));
  const move = "Move it to expected.md, where the executor does not see it.";
  const shown = lists.filter((fence) => !isHidden(fence));
  return {
    file,
    text,
    title: prose
      .find((line) => line.startsWith("# "))
      ?.slice(2)
      .trim(),
    assertions: declaredIn(shown.length ? shown : lists, file),
    steps: steps && { text: steps.text, file, line: steps.line },
    misplaced: checks && new FileError(file, checks.line - 1, "a `yaml checks` fence is never run in a spec", move),
  };
}

/** From a line `tags: [a, b]` or a list under `tags:`. Any place outside a fence will do, since a missed tag drops a test. */
export function tagsIn(text: string): string[] {
  const written = /^[ \t]*tags? *:(.*(?:\n[ \t]*- .*)*)/im.exec(splitFences(text).prose.join("\n"))?.[1] ?? "";
  return written.replace(/ #.*/g, "").match(/[\p{L}\p{N}][^\s,"'[\]]*/gu) ?? [];
}

/** The raw files that a spec asks for, by name: `""` for `<slug>.raw.json`, which is also the default. */
export function rawNamesIn({ text, steps }: Spec, slug: string): string[] {
  const mentions = steps ? [] : text.replace(/<(?:slug|scenario)>/g, slug).split(/[\s/\\`"'*<>()[\]=,]+/);
  const names = mentions.flatMap((word) => {
    const ending = word.startsWith(slug) && /^(?:\.(.+))?\.raw\.json\W*$/.exec(word.slice(slug.length));
    return ending ? [ending[1] ?? ""] : [];
  });
  return names.length ? [...new Set(names)] : [""];
}

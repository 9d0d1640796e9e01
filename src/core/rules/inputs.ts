import { createHash } from "node:crypto";
import { posix } from "node:path";
import { FileError } from "../../util/errors.ts";
import { isRecord, stringifyJson } from "../../util/json.ts";
import { frozenFor, type Layout } from "../formats/layout.ts";
import type { Tier } from "../formats/settings.ts";
import type { Spec } from "../formats/spec.ts";
import { readText } from "../formats/text.ts";
import type { Inputs } from "../formats/verdict.ts";
import { readYaml } from "../formats/yaml.ts";

/** A file as git holds it. The mode tells a program or a link from a plain file. */
export interface StoredFile {
  path: string;
  mode: string;
  id: string;
}

/** The files at or under a path in the suite, or the link or submodule that the path leads through. */
export type FilesUnder = (path: string) => StoredFile[];

/** What is known of how a row was run. Of a verdict written by hand, nothing is. */
export interface RunFacts {
  tier?: Tier | undefined;
  target?: string | undefined;
  judge?: string | undefined;
}

const LINK = "120000";

export const isLink = ({ mode }: { mode: string }) => mode === LINK;

/** Whether one path is the other, or lies inside it. */
export const overlaps = (one: string, other: string) =>
  `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`);

export function indexFiles(files: Iterable<StoredFile>, layout: Layout): FilesUnder {
  const byOwner = new Map<string | boolean, StoredFile[]>();
  for (const file of files) {
    const owner = frozenFor(file.path, layout);
    if (!byOwner.get(owner)?.push(file)) byOwner.set(owner, [file]);
  }
  return (path) => (byOwner.get(frozenFor(path, layout)) ?? []).filter((file) => overlaps(file.path, path));
}

/** Null for a folder with no file that a run would copy or read as a fixture. */
export function digestOf(filesUnder: FilesUnder, layout: Layout, folder: string): string | null {
  const path = layout.file(folder);
  const comparedApart = /^scenarios\/[^/]+\/(spec\.md|script\.yaml|replay\.yaml|[.#]?expected\.md[^/]*)$/;
  const lines = filesUnder(path)
    .map((file) => ({ ...file, path: file.path.slice(layout.file("").length) }))
    .filter((file) => !comparedApart.test(file.path) && !/(^|\/)(\.DS_Store|Thumbs\.db)$/.test(file.path))
    .map((file) => `${file.path}\0${file.mode} ${file.id}\0`);
  return lines.length ? createHash("sha256").update(lines.sort().join("")).digest("hex").slice(0, 20) : null;
}

/** The folders that a run of this spec could have read, going by the names in its text and in ft.yaml. */
function foldersNamed(slug: string, spec: Spec, { layout, filesUnder, config }: InputSource): string[] {
  const withoutComments = (yaml: string) => yaml.replace(/^\s*#.*/gm, "");
  const instructions = spec.steps ? withoutComments(spec.steps.text) : spec.text;
  const text = `${instructions}\n${withoutComments(config ? readText(config, layout.config) : "")}`;
  // A program that is run inside the suite, such as `${suite}/fixtures/a/run.sh`, can read `../b` too, so every
  // fixture counts. So it does where a `fixture` step's name is computed.
  const usesAny = /\/fixtures|fixtures\/|\$\{suite\}|\bfixture["']?:(\s*["']?\.|[^\n,}]*[$*|>])/.test(text);
  const shared = filesUnder(layout.fixtures).map(
    ({ path }) => path.slice(layout.fixtures.length + 1).split("/")[0] ?? "",
  );
  const named = [...new Set(shared)].filter((name) => instructions.includes(name));
  return [
    `scenarios/${slug}${usesAny || !spec.steps ? "" : "/fixture"}`,
    // A name is empty where `fixtures` is itself a link or a submodule.
    ...(usesAny || named.includes("") ? ["fixtures"] : named.map((name) => `fixtures/${name}`)),
    ...(text.match(
      /(?<=\$\{suite\}\/)(?!scenarios\b)[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*|scenarios\/[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*/gu,
    ) ?? []),
  ];
}

/** Adds whatever the links in these folders lead to inside the suite. What lies outside it is code. */
function withLinkTargets(folders: string[], { layout, filesUnder, readLink }: InputSource): string[] {
  const all = new Set(folders);
  for (const folder of all) {
    for (const link of filesUnder(layout.file(folder)).filter(isLink)) {
      const target = posix.join(link.path.slice(layout.file("").length), "..", readLink(link)?.toString() ?? "");
      if (!/^\.\.?(\/|$)/.test(target)) all.add(target.replace(/\/$/, ""));
    }
  }
  return [...all];
}

export interface InputSource {
  layout: Layout;
  idOf(path: string): string | undefined;
  filesUnder: FilesUnder;
  readLink(link: StoredFile): Buffer | undefined;
  config: Buffer | undefined;
}

export function inputsOf(slug: string, spec: Spec, { tier }: RunFacts, source: InputSource): Inputs {
  const { layout, idOf, filesUnder } = source;
  const names = ["script.yaml", ...(!tier || tier === "replay" ? ["replay.yaml"] : [])];
  const yaml = ["ft.yaml", ...names.map((name) => `scenarios/${slug}/${name}`)];
  const fixtures = withLinkTargets(foldersNamed(slug, spec, source), source);
  return {
    yaml: Object.fromEntries(yaml.map((path) => [path, idOf(layout.file(path)) ?? null])),
    fixtures: Object.fromEntries(fixtures.map((folder) => [folder, digestOf(filesUnder, layout, folder)])),
  };
}

/** ft.yaml without the keys that could not have affected this run. A key that is not known here counts. */
function relevantConfig(config: Record<string, unknown>, { tier, target, judge }: RunFacts, hasSteps: boolean) {
  const { install: _, thresholds: __, targets, live, llm, ...rest } = config;
  return {
    ...Object.fromEntries(Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1))),
    targets: tier && isRecord(targets) ? targets[target ?? ""] : targets,
    live: tier === "stub" || tier === "scripted" ? undefined : live,
    llm: hasSteps && !judge ? undefined : llm,
  };
}

/** What a YAML file says to this run, whatever its comments and layout. Undefined if it is invalid. */
export function meaningOf(
  name: string,
  bytes: Buffer | undefined,
  run: RunFacts,
  hasSteps: boolean,
): string | undefined {
  try {
    const source = { text: bytes ? readText(bytes, name) : "", file: name };
    // Read twice: as values, where 1 is not "1", and as text, where 3.10 is not 3.1.
    const readings = (["core", "failsafe"] as const).map((schema) => readYaml(source, schema) || {});
    return stringifyJson(
      readings.map((value) => (name === "ft.yaml" && isRecord(value) ? relevantConfig(value, run, hasSteps) : value)),
    );
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

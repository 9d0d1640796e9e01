import { posix } from "node:path";
import { FileError } from "../../util/errors.ts";

/** A letter or digit first, so that a slug is never a path or a flag. */
export const isSlug = (text: string) =>
  // The plain case first: the Unicode classes take milliseconds to compile.
  /^[a-z\d][\w-]{0,127}$/i.test(text) || /^[\p{L}\p{N}](?!.*\.\.)[\p{L}\p{M}\p{N}._-]{0,127}$/u.test(text);

/** The paths of a suite's files, from the repository root and with forward slashes. */
export function layoutOf(suiteName: string) {
  const prefix = posix.normalize(suiteName) === "." ? "" : `${suiteName}/`;
  const scenario = (slug: string) => `${prefix}scenarios/${slug}`;
  return {
    /** Any other file, by its path from the suite's folder. */
    file: (path: string) => `${prefix}${path}`,
    state: `${prefix}STATE.md`,
    config: `${prefix}ft.yaml`,
    handoff: `${prefix}handoff.json`,
    template: `${prefix}bridge-prompt.md`,
    recipients: `${prefix}recipients.txt`,
    signers: `${prefix}allowed_signers`,
    seals: `${prefix}seals.json`,
    fixtures: `${prefix}fixtures`,
    scenarios: `${prefix}scenarios`,
    reports: `${prefix}reports`,
    scenario,
    spec: (slug: string) => `${scenario(slug)}/spec.md`,
    criteria: (slug: string) => `${scenario(slug)}/expected.md`,
    sealedCriteria: (slug: string) => `${scenario(slug)}/expected.md.age`,
    raw: (slug: string, name = "") => `${prefix}reports/${slug}${name && `.${name}`}.raw.json`,
    report: (slug: string) => `${prefix}reports/${slug}.report.md`,
    verdict: (slug: string) => `${prefix}reports/${slug}.verdict.md`,
    sealedVerdict: (slug: string) => `${prefix}reports/${slug}.verdict.md.age`,
  };
}

export type Layout = ReturnType<typeof layoutOf>;

/** The leader reads these from git, which stores a link as its target's name. It would judge another text than was run. */
export function refuseLinks(layout: Layout, slug: string, isLink: (path: string) => boolean): void {
  const own = [layout.scenario, layout.spec, layout.criteria, layout.sealedCriteria].map((path) => path(slug));
  const link = [layout.config, layout.scenarios, ...own].find(isLink);
  if (!link) return;
  const problem = "is a symbolic link, which git stores without what it leads to";
  throw new FileError(link, undefined, problem, "Put a copy in its place.");
}

export interface ReportFile {
  path: string;
  kind: "raw" | "report" | "verdict";
  /** `guest` for `<slug>.guest.raw.json`, otherwise empty. */
  rawName: string;
}

/** Sorts the files of `reports/` by scenario. A slug may hold dots, so the longest one that fits owns the file. */
export function groupReportFiles(paths: Iterable<string>, layout: Layout, slugs: { has(slug: string): boolean }) {
  const groups = new Map<string, ReportFile[]>();
  const folder = `${layout.reports}/`;
  for (const path of paths) {
    const match =
      path.startsWith(folder) &&
      /^([^/]+)\.(?:(raw)\.json|(report)\.md|verdict\.md(?:\.age)?)$/.exec(path.slice(folder.length));
    if (!match) continue;
    const stem = match[1] as string;
    const kind = (match[2] ?? match[3] ?? "verdict") as ReportFile["kind"];
    let slug = stem;
    while (kind === "raw" && !slugs.has(slug) && slug.includes(".")) slug = slug.slice(0, slug.lastIndexOf("."));
    const group = groups.get(slug) ?? [];
    group.push({ path, kind, rawName: stem.slice(slug.length + 1) });
    groups.set(slug, group);
  }
  return groups;
}

/** Which runs depend on this path: one scenario's (its slug), every scenario's (`true`), or none (`false`). */
export function frozenFor(path: string, layout: Layout): string | boolean {
  if (path.startsWith(`${layout.scenarios}/`)) return path.slice(layout.scenarios.length + 1).split("/")[0] as string;
  return path === layout.config || path === layout.signers || `${path}/`.startsWith(`${layout.fixtures}/`);
}

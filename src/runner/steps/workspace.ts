import {
  createReadStream,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, posix } from "node:path";
import * as z from "zod";
import { cutMarker } from "../../core/formats/markers.ts";
import { fileContentSchema } from "../../core/formats/values.ts";
import { codeOf } from "../../util/errors.ts";
import { leadsOutside } from "../../util/files.ts";
import { stringifyJson } from "../../util/json.ts";
import { BoundedOutput, MAX_OUTPUT_BYTES } from "../process/bounded-output.ts";
import { StepFailure } from "../process/failure.ts";
import { copyFixture } from "../scenario/fixtures.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { fieldsOf } from "./shared-evidence.ts";

const staysInside = (path: string) => !/^([\\/]|[A-Za-z]:)/.test(path) && !path.split(/[\\/]/).includes("..");

const PLACE_HELP = "write a path inside the workspace, or one that starts with ~/ for HOME";

const placeSchema = z.string().min(1).refine(staysInside, PLACE_HELP);
const pathsSchema = z.object({ paths: z.array(z.string()) });

/** Splits an expanded path or glob into the scenario's folder that it is in and the rest. */
function locate(place: string, { workspace, home }: Scenario): { root: string; path: string } {
  const prefixes = [["~/", home] as const, [`${home}/`, home] as const, [`${workspace}/`, workspace] as const];
  const [prefix, root] = prefixes.find(([start]) => place.startsWith(start)) ?? ["", workspace];
  const path = place.slice(prefix.length);
  if (!staysInside(path)) throw new Error(`${place}: ${PLACE_HELP}`);
  return { root, path };
}

export const fixtureStep = defineStep({
  schema: z.string().min(1).refine(staysInside, "name a folder under the suite's fixtures/"),
  evidence: pathsSchema,
  describe: (name) => name,
  async run(name, { scenario }) {
    const { suite, suiteName } = scenario.job;
    const folder = join(suite, "fixtures", name);
    if (!existsSync(folder)) throw new StepFailure("blocked", `there is no folder ${suiteName}/fixtures/${name}`);
    return { paths: copyFixture(folder, scenario.workspace, scenario.lookup) };
  },
});

export const writeStep = defineStep({
  schema: z
    .record(z.string(), fileContentSchema, "write a mapping from path to content")
    .superRefine((files, context) => {
      for (const path of Object.keys(files)) {
        if (!staysInside(path)) context.addIssue({ code: "custom", path: [path], message: PLACE_HELP });
      }
    }),
  evidence: pathsSchema,
  describe: (files) => Object.keys(files).join(" "),
  async run(files, { scenario }) {
    for (const [place, content] of Object.entries(files)) {
      const { root, path } = locate(place, scenario);
      const target = join(root, path);
      if (leadsOutside(target, root)) throw new StepFailure("blocked", `${place} is behind a link that leads outside`);
      mkdirSync(dirname(target), { recursive: true });
      const text = typeof content === "string" ? content : `${stringifyJson(content, 2)}\n`;
      writeFileSync(target, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
    return { paths: Object.keys(files) };
  },
});

/** Undoes a `write`. */
export function removeWritten(places: string[], scenario: Scenario): void {
  for (const { root, path } of places.map((place) => locate(place, scenario))) {
    if (!leadsOutside(join(root, path), root)) rmSync(join(root, path), { force: true });
  }
}

const MAX_FILES = 1000;
const MAX_TOTAL_BYTES = 8 * MAX_OUTPUT_BYTES;

function listFiles(folder: string, withGit: boolean): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === ".git" && !withGit) return [];
    if (!entry.isDirectory()) return [entry.name];
    return listFiles(join(folder, entry.name), withGit).map((path) => `${entry.name}/${path}`);
  });
}

const BEHIND_A_LINK = cutMarker("a link");

/** The link that a glob such as `out/*.log` leads through. Listing nothing would say that there are no such files. */
function linkOnTheWay(root: string, { base, isGlob }: { base: string; isGlob: boolean }): string | undefined {
  const folders = base.split("/").slice(0, isGlob ? undefined : -1);
  for (let depth = 1; depth <= folders.length; depth++) {
    const path = folders.slice(0, depth).join("/");
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats?.isSymbolicLink() ? path : undefined;
  }
  return undefined;
}

/** Matching files, by their names in the evidence. Links are listed and never followed. */
async function findFiles(globs: string[], scenario: Scenario): Promise<Map<string, string | undefined>> {
  const { default: picomatch } = await import("picomatch");
  const found = new Map<string, string | undefined>();
  for (const glob of globs) {
    const excluding = glob.startsWith("!");
    const { root, path: pattern } = locate(glob.slice(excluding ? 1 : 0), scenario);
    // A folder's name stands for all that it holds.
    const patterns = pattern.includes("*") ? pattern : [pattern, posix.join(pattern, "**")];
    const matches = picomatch(patterns, { dot: true, flags: "s" });
    for (const path of listFiles(root, pattern.split("/").includes(".git")).filter((path) => matches(path))) {
      const name = root === scenario.home ? `~/${path}` : path;
      if (excluding) found.delete(name);
      else found.set(name, join(root, path));
    }
    const link = excluding ? undefined : linkOnTheWay(root, picomatch.scan(pattern));
    if (link) found.set(`${root === scenario.home ? "~/" : ""}${link}/${BEHIND_A_LINK}`, undefined);
  }
  return found;
}

async function readContent(path: string | undefined): Promise<string | object> {
  if (path === undefined) return BEHIND_A_LINK;
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return { link: readlinkSync(path) };
  if (!stats.isFile()) return { special: true };
  const output = new BoundedOutput();
  for await (const chunk of createReadStream(path, { end: MAX_OUTPUT_BYTES })) output.add(chunk);
  const text = output.text();
  return text.includes("\0") ? { bytes: stats.size } : text;
}

const unreadable = (error: unknown) => cutMarker(`an unreadable file, ${codeOf(error)}`);

export const filesStep = defineStep({
  schema: z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(placeSchema).min(1)),
  evidence: pathsSchema.extend({ content: z.record(z.string(), z.unknown()) }),
  describe: (globs) => globs.join(" "),
  show: ({ content }) => ({ recorded: Object.entries(fieldsOf(content)) }),
  async run(globs, { scenario }) {
    const found = await findFiles(globs, scenario);
    const paths = [...found.keys()].sort();
    const content: [string, unknown][] = [];
    let size = 0;
    for (const name of paths.slice(0, MAX_FILES)) {
      const value = size < MAX_TOTAL_BYTES ? await readContent(found.get(name)).catch(unreadable) : cutMarker("8 MiB");
      size += typeof value === "string" ? value.length : 0;
      content.push([name, value]);
    }
    const marker = cutMarker(`${MAX_FILES} files`);
    if (paths.length > MAX_FILES) content.push([marker, marker]);
    return { paths: content.map(([name]) => name), content: Object.fromEntries(content) };
  },
});

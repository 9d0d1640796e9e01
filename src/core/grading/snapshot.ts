// A `snapshot` check: what it takes from the evidence, and how that differs from what is stored.
import * as z from "zod";
import { isRecord, parseExactJson, stringifyJson } from "../../util/json.ts";
import { escapePattern, plural } from "../../util/text.ts";
import { isEnvelope } from "../formats/evidence.ts";
import { compilePattern, patternSchema } from "../formats/values.ts";
import { breaksClients } from "./breaking.ts";
import { isExact } from "./compare.ts";
import { describeDifference, differences, pathTo } from "./differences.ts";
import { pathSchema } from "./json-path.ts";
import { holdsGap, isCutList, whyKeysHidden } from "./loss.ts";
import { type Failure, findGap, select } from "./select.ts";
import type { Location } from "./walk.ts";

function sparesText(pattern: string): boolean {
  try {
    return "Error: a 1".replace(compilePattern(pattern, "g"), "").trim() !== "";
  } catch {
    return true;
  }
}

export const snapshotKeys = {
  snapshot: z
    .union(
      [z.literal(true), z.string().regex(/^[A-Za-z\d][\w-]*$/)],
      "write true, or a name of letters, digits, _ and -",
    )
    .optional(),
  ignore: z
    .array(
      z.union([
        pathSchema.refine((path) => path.trim() !== "$", "would leave nothing to compare"),
        z.strictObject({ matches: patternSchema.refine(sparesText, "would leave nothing of a text to compare") }),
      ]),
    )
    .optional(),
};

export interface SnapshotCheck extends z.infer<z.ZodObject<typeof snapshotKeys>> {
  path: string;
  /** The snapshot's JSON, from its fence. */
  stored?: string | undefined;
}

const IGNORED = "[ignored]";

/** What differs in every run goes by its variable's name: a token, or the address of one of the scenario's servers. */
function namingVariables(raw: unknown): (text: string) => string {
  if (!isEnvelope(raw)) return (text) => text;
  const tokens = Object.entries(raw.tokens ?? {}).map(([name, value]) => [value, `tokens.${name}`]);
  const urls = Object.entries(raw.steps ?? {}).map(([id, step]) => [step?.url, `steps.${id}.url`]);
  const isOwn = ([value]: unknown[]) => /^(ftk[\da-f]{12}|http:\/\/127\.0\.0\.1:\d+)$/.test(String(value));
  const names = new Map([...urls, ...tokens].filter(isOwn) as [string, string][]);
  const values = [...names.keys()].map((value) => escapePattern(value) + (value.startsWith("http") ? "(?!\\d)" : ""));
  // A system that prints a variable's name must not pass for one that prints its value.
  const pattern = new RegExp([String.raw`\$\{(?:tokens|steps)\.`, ...values].join("|"), "g");
  return (text) => text.replace(pattern, (found) => (names.has(found) ? `\${${names.get(found)}}` : `$${found}`));
}

/** A copy without what the check ignores. `lost` gets each place that is not whole. */
function settle(whole: unknown, { ignore = [] }: SnapshotCheck, name: (text: string) => string, lost: Location[] = []) {
  const paths = ignore.filter((one) => typeof one === "string");
  const ignored = new Set(
    paths.flatMap((path) => select(path, whole).nodes.map(({ location }) => JSON.stringify(location))),
  );
  const patterns = ignore.flatMap((one) => (typeof one === "string" ? [] : compilePattern(one.matches, "g")));
  const blank = (text: string, pattern: RegExp) =>
    text
      .split(IGNORED)
      .map((piece) => piece.replace(pattern, (found) => found && IGNORED))
      .join(IGNORED);
  const copy = (value: unknown, location: Location): unknown => {
    if (ignored.size && ignored.has(JSON.stringify(location))) return IGNORED;
    if (Array.isArray(value)) {
      // Members that were cut off are not among those ignored.
      if (isCutList(value)) lost.push(location);
      return value.map((item, at) => copy(item, [...location, at]));
    }
    if (isRecord(value)) {
      if (whyKeysHidden(value)) lost.push(location);
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [name(key), copy(item, [...location, key])]),
      );
    }
    const settled = typeof value === "string" ? patterns.reduce(blank, name(value)) : value;
    if (holdsGap(settled) || isExact(settled) !== true) lost.push(location);
    return settled;
  };
  return copy(whole, []);
}

/** In a JSON Schema these are sets, which some servers list in another order each time. */
const UNORDERED = ["enum", "required", "type", "anyOf", "oneOf"];

function withSetsSorted(value: unknown, key?: unknown): unknown {
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withSetsSorted(item, name)]));
  if (!Array.isArray(value)) return value;
  const items = value.map((item) => withSetsSorted(item));
  return UNORDERED.includes(key as string)
    ? items.sort((a, b) => (stringifyJson(a) < stringifyJson(b) ? -1 : 1))
    : items;
}

export interface Taken {
  value: unknown;
  /** The places in it that were cut or redacted. With any, it can be neither compared nor stored. */
  lost: Location[];
  /** Where it lies in an MCP server's offer, if it does. */
  inOffer: Location | undefined;
}

/** A path that names one place gives that value, and any other path the list of its values. */
export function takeSnapshot(check: SnapshotCheck, raw: unknown): Taken | Failure {
  const selection = select(check.path, raw);
  const { nodes, namesOnePlace } = selection;
  const [first] = nodes;
  const gap = findGap(selection, false);
  if (gap || !first) return gap ?? { actual: "nothing" };
  const lost: Location[] = [];
  const value = settle(
    namesOnePlace ? first.value : nodes.map((node) => node.value),
    check,
    namingVariables(raw),
    lost,
  );
  const [section, , key, ...rest] = first.location;
  const inOffer = namesOnePlace && section === "steps" && key === "offer" ? rest : undefined;
  return { value: inOffer ? withSetsSorted(value, rest.at(-1)) : value, lost, inOffer };
}

export const describeLost = (lost: Location[]) =>
  `that ${lost.slice(0, 3).map(pathTo).join(", ")} of the value was cut or redacted. List that under \`ignore\``;

export interface Change {
  path: string;
  /** It would break a client of the server. Only a change of an offer can. */
  breaking: boolean;
  text: string;
}

/** Those that break a client come first. */
export function changesSince(stored: string, check: SnapshotCheck, { value, inOffer }: Taken): Change[] {
  const settled = settle(parseExactJson(stored), check, (text) => text);
  const before = inOffer ? withSetsSorted(settled, inOffer.at(-1)) : settled;
  const [oldOffer, newOffer] = [before, value].map((part) =>
    inOffer?.reduceRight((inner, key) => ({ [key]: inner }), part),
  );
  const changes = [...differences(before, value)].map((change) => {
    const breaking = Boolean(
      inOffer && breaksClients({ ...change, location: [...inOffer, ...change.location] }, oldOffer, newOffer),
    );
    return {
      path: pathTo(change.location),
      breaking,
      text: (breaking ? "BREAKING: " : "") + describeDifference(change),
    };
  });
  return changes.sort((a, b) => Number(b.breaking) - Number(a.breaking));
}

const MOST_TOLD = 25;

/** What the evidence shows against the stored snapshot, or undefined when it is the same. */
export function findMismatch(stored: string, check: SnapshotCheck, raw: unknown): Failure | undefined {
  const taken = takeSnapshot(check, raw);
  if ("actual" in taken) return taken;
  if (taken.lost.length) return { actual: describeLost(taken.lost) };
  const changes = changesSince(stored, check, taken);
  if (!changes.length) return undefined;
  const rest = changes.length - MOST_TOLD;
  const lines = [...changes.slice(0, MOST_TOLD).map(({ text }) => text), ...(rest > 0 ? [`and ${rest} more`] : [])];
  return {
    actual: `${plural(changes.length, "difference")}:\n${lines.join(";\n")}.\nIf they are meant, run \`ft accept\``,
  };
}

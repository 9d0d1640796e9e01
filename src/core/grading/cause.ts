// What a failed run is led with: the first step that went wrong, in the system's own words.
import { isRecord, stringifyJson, tryParseJson, valueAt } from "../../util/json.ts";
import { shorten } from "../../util/text.ts";
import { type Envelope, isEnvelope, type Raws } from "../formats/evidence.ts";
import { breachesOf } from "./run-remarks.ts";
import type { Trouble } from "./trouble.ts";

type Fields = Record<string, unknown>;

const MOST_LINES = 3;
const LONGEST_LINE = 300;

const LACKS_A_BUILD =
  /Cannot find (module|package)|No module named|can't open file|cannot start \$\{project\}|\$\{project\}\S*: (not found|No such file)/;

export const setupHintFor = (text: string): string[] =>
  LACKS_A_BUILD.test(text)
    ? ["A run gets the project without the files that git ignores. Install and build it under `setup:` in ft.yaml."]
    : [];

const MET_A_WALL =
  /no such (file|program)|not found|Cannot find|Read-only file|E(NOENT|ROFS|CONNREFUSED|NETUNREACH|AI_AGAIN|NOTFOUND)|Connection refused|fetch failed|resolve host/i;

export const sandboxHintFor = (text: string): string[] =>
  MET_A_WALL.test(text)
    ? [
        "In a sandbox, other files and ports are hidden and ${project} is read-only. Open them under `sandbox:` in ft.yaml.",
      ]
    : [];

/** Node gives a syntax error's place above it, and its stack has only the file that imported the broken one. */
const SOURCE_LINE = /^\S+:\d+$/;
const FRAME = /^\s+at .*:\d+/;
const FILLER = /^\s*([\^~]+|[{}\]]|Node\.js v.*|at .*|(code|requireStack|errno|syscall|path): .*)?$/;
const NAMES_AN_ERROR = /^\W*([\w.]*(Error|Exception)\b|error|fatal|panic)/i;

/** The end of a program's output without its stack, from the last line that names an error if one does. */
function tailOf(output: unknown): string[] {
  const all = typeof output === "string" ? output.slice(-20_000).split("\n") : [];
  const lines = all.filter((line) => !FILLER.test(line));
  const error = lines.findLastIndex((line) => NAMES_AN_ERROR.test(line));
  const told = error < 0 ? lines.slice(-MOST_LINES) : lines.slice(error, error + MOST_LINES - 1);
  const at = all.lastIndexOf(told[0] as string);
  const source =
    /^SyntaxError/.test(told[0] ?? "") && all.slice(Math.max(0, at - 5), at).find((line) => SOURCE_LINE.test(line));
  const frame = error >= 0 && all.slice(at).find((line) => FRAME.test(line) && !/node:|node_modules/.test(line));
  const place = source && !/^(node:|<anon|undefined)/.test(source) ? `    at ${source}` : frame;
  return [...told, ...(place ? [place] : [])].map((line) => `| ${shorten(line.trimEnd(), LONGEST_LINE)}`);
}

const inOneLine = (value: unknown) =>
  shorten((typeof value === "string" ? value : (stringifyJson(value) ?? "")).replace(/\s+/g, " ").trim(), LONGEST_LINE);

/** What the system said of an error that it reported. */
function wordsOf({ error, result, body, results }: Fields, { fields: [field] }: Trouble): string {
  if (isRecord(error))
    return inOneLine(
      [error.message ?? error, error.code !== undefined && `(code ${error.code})`]
        .filter(Boolean)
        .map(inOneLine)
        .join(" "),
    );
  const texts = [valueAt(result, ["content"])].flat().map((block) => valueAt(block, ["text"]));
  const ofAgent = field?.[2] === "results" ? valueAt(results, [field[3] as string, "text"]) : undefined;
  return inOneLine(ofAgent ?? (texts.filter((text) => typeof text === "string").join(" ") || body || ""));
}

/** The step's own request to an MCP server, with the values that it really had. */
function requestOf({ wire }: Envelope, step: string): string[] {
  const entries = Object.values(isRecord(wire) ? wire : {})
    .flat()
    .filter(isRecord);
  const sent = entries.filter((entry) => entry.step === step).map(({ sent }) => tryParseJson(String(sent)));
  const { method, params } = sent.filter(isRecord).findLast((one) => "id" in one && "method" in one) ?? {};
  const { _meta, ...rest } = isRecord(params) ? params : {};
  return isRecord(params) && method !== "initialize" ? [`ft sent ${method} ${inOneLine(rest)}`] : [];
}

export interface Suspects {
  /** Trouble that no check expects. */
  troubles: Trouble[];
  /** Whether breaches fail the run. */
  strict: boolean;
}

function causeIn(envelope: Envelope, { troubles, strict }: Suspects): string[] {
  const problems = envelope.run.problems.filter(({ message }) => message !== "not reached");
  const general = problems.filter(({ step }) => !step).map(({ message }) => message);
  for (const [step, given] of Object.entries(envelope.steps ?? {})) {
    const evidence = isRecord(given) ? given : {};
    const problem = problems.find(({ step: own, message }) => own === step || (!own && message === evidence.problem));
    // A server's exit code is kept in the step that started it, but the call that it died in says more.
    const toldLater = "notifications" in evidence && problems.some((one) => one.step);
    const trouble = troubles.find((one) => one.step === step && !(toldLater && one.fields[0]?.[2] === "exitCode"));
    const [breach] = strict ? breachesOf(step, evidence) : [];
    const words = trouble && wordsOf(evidence, trouble);
    const first =
      (problem && `Step ${step}: ${problem.message}`) ||
      breach ||
      (trouble && `Step ${step} ${trouble.what}${words ? `: ${words}` : "."}`);
    if (!first) continue;
    const printed =
      problem || trouble?.fields[0]?.[2] === "exitCode"
        ? tailOf(evidence.stderr || ("notifications" in evidence ? "" : evidence.stdout))
        : [];
    const others = general.filter((message) => message !== problem?.message).slice(0, MOST_LINES);
    const also = problem && breach ? [breach] : [];
    return [
      first,
      ...printed,
      ...setupHintFor([first, evidence.stderr].join("\n")),
      ...(envelope.ft.sandbox ? sandboxHintFor([first, evidence.stderr].join("\n")) : []),
      ...others,
      ...also,
      ...requestOf(envelope, step),
    ];
  }
  return general.slice(0, MOST_LINES);
}

/** With no suspects it rests on the evidence alone, and so tells nothing of the criteria. */
export function causeOf(raws: Raws, suspects: Suspects = { troubles: [], strict: false }): string | undefined {
  const lines = [...raws.values()].filter(isEnvelope).flatMap((envelope) => causeIn(envelope, suspects));
  return shorten(lines.join("\n"), 2000) || undefined;
}

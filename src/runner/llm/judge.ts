import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { LlmConfig } from "../../core/formats/config.ts";
import type { LlmName } from "../../core/formats/settings.ts";
import { createRedactor, findSecrets, type Redactor, redactValue } from "../../core/redact/redact.ts";
import type { Variables } from "../../core/redact/secret-values.ts";
import type { Context } from "../../util/context.ts";
import { stringifyJson, tryParseJson } from "../../util/json.ts";
import { createTempFolder } from "../../util/temp-folder.ts";
import { hostEnvironment, secretSources, stepEnvironment } from "../process/environment.ts";
import { localLauncher } from "../process/launcher.ts";
import { type JudgeInput, judgePrompt } from "./judge-prompt.ts";
import { type Llm, openLlm } from "./llm.ts";

/** Checks a ruling's citations. Returns why it is refused, if it is. */
export type Review = (ruling: unknown) => string | undefined;

/** What the judge gave for one ID. */
export interface Answer {
  ruling?: unknown;
  /** Set unless the ruling passed review. */
  problem?: string;
  /** The judge said FAIL or BLOCKED, whatever else was wrong with its answer. */
  adverse: boolean;
}

const ONLY_A_FENCE = /^```(?:json)?[ \t]*\r?\n([\s\S]*)\n```$/i;

const field = (value: unknown, key: string): unknown => (value as Record<string, unknown> | null)?.[key];

/** JSON is never picked out of prose, where it may be a quotation from the evidence and not the judge's view. */
function parseRulings(answer: string): unknown[] | undefined {
  const text = answer.trim();
  const value = tryParseJson(ONLY_A_FENCE.exec(text)?.[1] ?? text);
  const rulings = field(value, "rulings") ?? value;
  return Array.isArray(rulings) ? rulings : undefined;
}

function findRuling(id: string, rulings: unknown[], review: Review): Answer {
  const given = rulings.filter((ruling) => field(ruling, "id") === id);
  const statuses = given.map((ruling) => field(ruling, "status"));
  const adverse = statuses.some((status) => typeof status === "string" && /^(fail|block)/i.test(status));
  if (given.length === 0) return { adverse, problem: "the judge gave no ruling" };
  if (given.length > 1) return { adverse, problem: "the judge gave more than one ruling" };
  const refusal = review(given[0]);
  if (refusal !== undefined) return { adverse, problem: `the judge's ruling was refused: ${refusal}` };
  return { adverse, ruling: given[0] };
}

/** One answer for each ID that was asked about. Rulings on any other ID are dropped. */
export function readAnswer(answer: string, ids: string[], review: Review): Map<string, Answer> {
  const rulings = parseRulings(answer);
  const malformed = { adverse: false, problem: "the judge's answer was not a JSON list of rulings" };
  return new Map(ids.map((id) => [id, rulings ? findRuling(id, rulings, review) : malformed]));
}

/** The second answer may mend a ruling, but not turn a FAIL or BLOCKED into an OK. */
export function mendAnswer(first: Answer | undefined, second: Answer): Answer {
  if (!first?.adverse || field(second.ruling, "status") !== "OK") return second;
  return { adverse: true, problem: "the judge ruled against this ID, then for it" };
}

/** Evidence is never cut to fit: the part left out could be the one that fails. */
const MAX_PROMPT_LENGTH = 500_000;

export interface JudgeRequest extends JudgeInput {
  judge: LlmName;
  llm: LlmConfig;
  review: Review;
  /** The repository whose `.env` may hold the key. */
  checkout: string;
  suiteName: string;
  /** ft.yaml's patterns. */
  redact: string[];
  context: Context;
}

export interface JudgeResult {
  model: string;
  /** Only rulings that passed review. */
  rulings: unknown[];
  /** Why each other ID has no ruling. */
  problems: Record<string, string>;
}

async function askOnce(llm: Llm, cwd: string, request: JudgeRequest, refusals?: Record<string, string>) {
  const criteria = request.criteria.filter(({ id }) => !refusals || id in refusals);
  const ids = criteria.map(({ id }) => id);
  const unanswered = (problem: string, model?: string) => {
    const answers = new Map<string, Answer>(ids.map((id) => [id, { problem, adverse: false }]));
    return { model, answered: false, answers };
  };
  const prompt = judgePrompt({ ...request, criteria }, refusals);
  if (prompt.length > MAX_PROMPT_LENGTH) {
    return unanswered(`the evidence is too long for a judge: ${prompt.length} characters of ${MAX_PROMPT_LENGTH}`);
  }
  const model = request.llm.judgeModel ?? request.llm.model;
  const { transcript, problem } = await llm.run({ prompt, cwd, model });
  if (transcript.toolCalls.length > 0) return unanswered("the judge tried to use a tool", transcript.model);
  if (problem) return unanswered(`the judge ${problem}`, transcript.model);
  const answers = readAnswer(transcript.result?.text ?? "", ids, request.review);
  return { model: transcript.model, answered: true, answers };
}

const problemsOf = (answers: Map<string, Answer>): Record<string, string> =>
  Object.fromEntries([...answers].flatMap(([id, { problem }]) => (problem === undefined ? [] : [[id, problem]])));

/** A citation is stored to be checked again, so a secret in it cannot just be removed. */
function secretCited(ruling: unknown, config: Pick<JudgeRequest, "redact">, sources: Variables[]): string | undefined {
  const [secret] = findSecrets(stringifyJson(field(ruling, "evidence") ?? []), config, sources);
  return secret && `a citation holds a secret (${secret.what}); cite another value`;
}

const withNoteRedacted = (ruling: unknown, redact: Redactor) => ({
  ...(ruling as object),
  note: redactValue(field(ruling, "note"), redact),
});

/** Has a model rule on prose criteria. It throws only when the client is missing or too old. */
export async function askJudge(given: JudgeRequest, launcher = localLauncher): Promise<JudgeResult> {
  const { context, checkout, suiteName } = given;
  const host = hostEnvironment(context, checkout, suiteName);
  const sources = secretSources(context, [checkout], suiteName);
  const home = createTempFolder(context, "judge");
  try {
    const cwd = join(home.path, "empty");
    mkdirSync(cwd);
    const base = { ...stepEnvironment(host, []), HOME: home.path, TMPDIR: home.path };
    const llm = await openLlm({ context, launcher }, { name: given.judge, config: given.llm, host, base });
    const allSources = () => [...sources, ...llm.secrets()];
    const request = {
      ...given,
      review: (ruling: unknown) => given.review(ruling) ?? secretCited(ruling, given, allSources()),
    };
    const { answers, ...first } = await askOnce(llm, cwd, request);
    const refusals = problemsOf(answers);
    const mendable = first.answered && Object.keys(refusals).length > 0;
    const second = mendable ? await askOnce(llm, cwd, request, refusals) : undefined;
    for (const [id, answer] of second?.answers ?? []) answers.set(id, mendAnswer(answers.get(id), answer));
    const redact = createRedactor(given, allSources());
    return {
      model: [...new Set([first.model, second?.model].filter(Boolean))].join(", ") || request.judge,
      rulings: [...answers.values()].flatMap(({ ruling }) =>
        ruling === undefined ? [] : [withNoteRedacted(ruling, redact)],
      ),
      // A provider's refusal may quote the key, and these go into the verdict.
      problems: redactValue(problemsOf(answers), redact),
    };
  } finally {
    home.remove();
  }
}

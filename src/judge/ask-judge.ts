import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { hostEnvironment, stepEnvironment } from "../execute/environment.ts";
import { type Llm, openLlm } from "../execute/llm/llm.ts";
import { createRedactor, redactValue } from "../redact/redact.ts";
import type { LlmConfig, LlmName } from "../suite/llm-config.ts";
import { createTempFolder } from "../support/cleanup.ts";
import { type Finding, mendFinding, type Review, readAnswer } from "./answer.ts";
import { type Case, judgePrompt } from "./prompt.ts";

/** Evidence is never cut to fit: the part left out could be the one that fails. */
const MAX_PROMPT_LENGTH = 500_000;

export interface JudgeRequest extends Case {
  judge: LlmName;
  llm: LlmConfig;
  review: Review;
  /** The repository whose `.env` may hold the key. */
  checkout?: string;
}

export interface Judgement {
  model: string;
  /** Only rulings that passed review. */
  rulings: unknown[];
  /** Why each other ID has no ruling. */
  problems: Record<string, string>;
}

interface Round {
  model?: string;
  findings: Map<string, Finding>;
  answered: boolean;
}

async function askOnce(
  llm: Llm,
  cwd: string,
  request: JudgeRequest,
  refusals?: Record<string, string>,
): Promise<Round> {
  const criteria = request.criteria.filter(({ id }) => !refusals || id in refusals);
  const ids = criteria.map(({ id }) => id);
  const unanswered = (problem: string, model?: string): Round => {
    return { model, answered: false, findings: new Map(ids.map((id) => [id, { problem, adverse: false }])) };
  };
  const prompt = judgePrompt({ ...request, criteria }, refusals);
  if (prompt.length > MAX_PROMPT_LENGTH) {
    return unanswered(`the evidence is too long for a judge: ${prompt.length} characters of ${MAX_PROMPT_LENGTH}`);
  }
  const model = request.llm.judgeModel ?? request.llm.model;
  const { transcript, problem } = await llm.run({ prompt, cwd, model });
  if (transcript.toolCalls.length > 0) return unanswered("the judge tried to use a tool", transcript.model);
  if (problem) return unanswered(`the judge ${problem}`, transcript.model);
  const findings = readAnswer(transcript.result?.text ?? "", ids, request.review);
  return { model: transcript.model, answered: true, findings };
}

const problemsOf = (findings: Map<string, Finding>): Record<string, string> =>
  Object.fromEntries([...findings].flatMap(([id, { problem }]) => (problem === undefined ? [] : [[id, problem]])));

/** Has a model rule on prose criteria. It throws only when the client is missing or too old. */
export async function askJudge(request: JudgeRequest): Promise<Judgement> {
  const host = request.checkout ? hostEnvironment(request.checkout) : process.env;
  const home = createTempFolder("judge");
  try {
    const cwd = join(home.path, "empty");
    mkdirSync(cwd);
    const base = { ...stepEnvironment(host, []), HOME: home.path, TMPDIR: home.path };
    const llm = await openLlm({ name: request.judge, config: request.llm, host, base });
    const { findings, ...first } = await askOnce(llm, cwd, request);
    const refusals = problemsOf(findings);
    const mendable = first.answered && Object.keys(refusals).length > 0;
    const second = mendable ? await askOnce(llm, cwd, request, refusals) : undefined;
    for (const [id, finding] of second?.findings ?? []) findings.set(id, mendFinding(findings.get(id), finding));
    return {
      model: [...new Set([first.model, second?.model].filter(Boolean))].join(", ") || request.judge,
      rulings: [...findings.values()].flatMap(({ ruling }) => (ruling === undefined ? [] : [ruling])),
      // A provider's refusal may quote the key, and these go into the verdict.
      problems: redactValue(problemsOf(findings), createRedactor({ redact: [] }, [host])),
    };
  } finally {
    home.remove();
  }
}

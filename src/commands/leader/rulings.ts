import type { Config } from "../../core/formats/config.ts";
import { withoutChecks } from "../../core/formats/markdown.ts";
import type { LlmName } from "../../core/formats/settings.ts";
import { type Ruling, type RulingInput, reviewRuling } from "../../core/grading/rulings.ts";
import { withPauses } from "../../core/grading/time-limit.ts";
import type { Question } from "../../core/rules/mark.ts";
import type { Suite } from "../../suite/locate.ts";
import { invalid } from "../../util/errors.ts";
import type { Delivery } from "./gate.ts";

export interface RulingRequest {
  slug: string;
  evidenceCommit: string | undefined;
  delivery: Delivery;
  input: RulingInput;
  /** The prose IDs that apply and have no decision yet. */
  questions: Question[];
  readConfig(): Promise<Config>;
  signal: AbortSignal;
}

export interface Rulings {
  rulings: Ruling[];
  judge?: string;
  /** Why an ID was left without a ruling. */
  problems?: Record<string, string>;
}

/** Whoever rules on prose: the leader through a file, or a model. */
export type AskForRulings = (request: RulingRequest) => Promise<Rulings>;

/** One refused ruling refuses them all, so that nothing is written from a file that is partly wrong. */
export const rulingsFromFile =
  (given: unknown[], file: string): AskForRulings =>
  async ({ input, signal }) => {
    const reviewed = await withPauses(input.raws, signal, () => given.map((ruling) => reviewRuling(ruling, input)));
    const rulings = reviewed.filter((ruling) => typeof ruling !== "string");
    const repeated = rulings.filter(({ id }, index) => rulings.findIndex((other) => other.id === id) < index);
    const refusals = [
      ...reviewed.filter((ruling) => typeof ruling === "string"),
      ...repeated.map(({ id }) => `${id}: ruled twice`),
    ];
    if (!refusals.length) return { rulings };
    throw invalid(
      `the rulings in ${file} are refused:\n  ${refusals.join("\n  ")}`,
      "Nothing was written. Mend them and run the command again.",
    );
  };

export function rulingsFromJudge(judge: LlmName, { root, name, context }: Suite): AskForRulings {
  // A push that loses a race must not pay for the same question again.
  const answers = new Map<string, Promise<Rulings>>();
  const ask: AskForRulings = async ({ slug, delivery, input, questions, readConfig }) => {
    const { askJudge } = await import("../../runner/llm/judge.ts");
    const review = (ruling: unknown) => reviewRuling(ruling, input);
    const { llm, redact } = await readConfig();
    const answer = await askJudge({
      judge,
      context,
      checkout: root,
      suiteName: name,
      llm,
      redact,
      slug,
      criteria: questions,
      criteriaText: withoutChecks(input.criteria.text),
      specText: delivery.spec.text,
      raws: Object.fromEntries(delivery.raws),
      report: delivery.report.text,
      review: (ruling) => [review(ruling)].find((result) => typeof result === "string"),
    });
    const rulings = answer.rulings.map(review).filter((ruling) => typeof ruling !== "string");
    return { rulings, judge: answer.model, problems: answer.problems };
  };
  return (request) => {
    if (!request.questions.length) return Promise.resolve({ rulings: [] });
    const key = `${request.slug} ${request.evidenceCommit}`;
    const answer = answers.get(key) ?? ask(request);
    answers.set(key, answer);
    return answer;
  };
}

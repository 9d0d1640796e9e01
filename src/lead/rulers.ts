import type { Config } from "../suite/config.ts";
import type { LlmName } from "../suite/llm-config.ts";
import { withoutChecks } from "../suite/markdown.ts";
import { invalid } from "../support/errors.ts";
import { type Exhibits, type Ruling, reviewRuling } from "../verify/rulings.ts";
import type { Delivery } from "./read-delivery.ts";

export interface Question {
  id: string;
  desc: string;
  text: string;
}

export interface Hearing {
  slug: string;
  evidenceCommit: string | undefined;
  delivery: Delivery;
  exhibits: Exhibits;
  /** The prose IDs that apply and have no decision yet. */
  questions: Question[];
  readConfig(): Promise<Config>;
}

export interface Rulings {
  rulings: Ruling[];
  judge?: string;
  /** Why an ID was left without a ruling. */
  problems?: Record<string, string>;
}

/** Whoever rules on prose: the leader through a file, or a model. */
export type Ruler = (hearing: Hearing) => Promise<Rulings>;

/** One refused ruling refuses them all, so that nothing is written from a file that is partly wrong. */
export const leaderRuler =
  (given: unknown[], file: string): Ruler =>
  async ({ exhibits }) => {
    const reviewed = given.map((ruling) => reviewRuling(ruling, exhibits));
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

export function modelRuler(judge: LlmName, checkout: string): Ruler {
  // A push that loses a race must not pay for the same question again.
  const answers = new Map<string, Promise<Rulings>>();
  const ask: Ruler = async ({ slug, delivery, exhibits, questions, readConfig }) => {
    const { askJudge } = await import("../judge/ask-judge.ts");
    const review = (ruling: unknown) => reviewRuling(ruling, exhibits);
    const answer = await askJudge({
      judge,
      checkout,
      llm: (await readConfig()).llm,
      slug,
      criteria: questions,
      criteriaText: withoutChecks(exhibits.criteria.text),
      specText: delivery.spec.text,
      raws: Object.fromEntries(delivery.raws),
      report: delivery.report.text,
      review: (ruling) => [review(ruling)].find((result) => typeof result === "string"),
    });
    const rulings = answer.rulings.map(review).filter((ruling) => typeof ruling !== "string");
    return { rulings, judge: answer.model, problems: answer.problems };
  };
  return (hearing) => {
    if (!hearing.questions.length) return Promise.resolve({ rulings: [] });
    const key = `${hearing.slug} ${hearing.evidenceCommit}`;
    const answer = answers.get(key) ?? ask(hearing);
    answers.set(key, answer);
    return answer;
  };
}

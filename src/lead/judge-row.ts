import { criteriaPathOf, type Files, ftCommand, type Snapshot } from "../exchange/snapshot.ts";
import { type Assertion, outcomeOf } from "../suite/assertion.ts";
import type { Criterion } from "../suite/criteria.ts";
import type { VerdictContent } from "../suite/format-verdict.ts";
import { withoutChecks } from "../suite/markdown.ts";
import { VERDICT_FORMAT, type VerdictRecord } from "../suite/verdict.ts";
import { FileError } from "../support/errors.ts";
import { grade } from "../verify/grade.ts";
import type { Passage } from "./gate.ts";
import { isOlderCode } from "./older-code.ts";
import { openCriteria } from "./open-criteria.ts";
import { type Delivery, readDelivery, type Unusable } from "./read-delivery.ts";
import type { Question, Ruler, Rulings } from "./rulers.ts";

/** What a leader needs in order to rule. */
export interface Worksheet {
  criteria: Question[];
  /** The whole file but for its checks: a criterion may rest on a fence, a table or a rule elsewhere in it. */
  text: string;
  evidence: string[];
}

export interface Judgement {
  content: VerdictContent;
  /** Whether the notes tell of the criteria. */
  opened: boolean;
  hints?: string[];
  /** Blocked by an error in the criteria. */
  invalid?: boolean;
  worksheet?: Worksheet | undefined;
}

function recordOf(
  snapshot: Snapshot,
  { slug, run, result, evidenceCommit }: Passage,
  delivery?: Delivery,
): VerdictRecord {
  const { tree, layout } = snapshot;
  const ft = delivery?.provenance;
  return {
    format: VERDICT_FORMAT,
    outcome: "BLOCKED",
    testedCommit: (ft ? ft.commit : delivery?.report.sha) ?? null,
    evidenceCommit: evidenceCommit ?? null,
    raws:
      result.kind === "open"
        ? Object.fromEntries(result.proof.raws.map(({ rawName, path }) => [rawName, tree.get(path)?.id]))
        : undefined,
    spec: tree.get(layout.spec(slug))?.id ?? null,
    criteria: tree.get(criteriaPathOf(snapshot, slug) ?? "")?.id ?? null,
    handoff: run.handoff?.id,
    openedAt: run.opened,
    target: run.handoff?.target ?? ft?.target,
    agent: ft?.agent,
    backend: run.handoff?.backend ?? ft?.backend,
    tier: run.handoff?.tier ?? ft?.tier ?? "scripted",
    freeze: run.turn ? "verified" : "not verified",
  };
}

const hintsFor = (assertions: Assertion[], criteria: Map<string, Criterion>) =>
  assertions
    .filter(({ status }) => status === "FAIL" || status === "BLOCKED")
    .flatMap(({ id }) => [...new Set(criteria.get(id)?.hints)].map((hint) => `${id}: ${hint}`));

function blocked(snapshot: Snapshot, passage: Passage, { ids, unusable }: Unusable): Judgement {
  const { slug } = passage;
  const note = `No verdict: ${unusable.replace(/\.$/, "")}.`;
  const assertions = ids.map((id): Assertion => ({ id, status: "BLOCKED", note }));
  const actions = [`Mend that and push, then run: ${ftCommand(snapshot.side.suite, "rerun", slug)}`];
  return {
    content: { slug, assertions, record: recordOf(snapshot, passage), remarks: [note], actions },
    opened: false,
  };
}

export async function judgeRow(snapshot: Snapshot, passage: Passage, files: Files, ruler?: Ruler): Promise<Judgement> {
  const { layout, side } = snapshot;
  const { slug, run, evidenceCommit } = passage;
  const delivery = readDelivery(snapshot, passage, files);
  if ("unusable" in delivery) return blocked(snapshot, passage, delivery);
  const { ids, raws, report, spec, proof } = delivery;
  if (run.handoff && report.sha && (await isOlderCode(snapshot, report.sha, run.handoff.commit))) {
    return blocked(snapshot, passage, {
      ids,
      unusable: `the report is of commit ${report.sha}, which has older code than was handed over`,
    });
  }
  const criteria = await openCriteria(proof, files);
  if (criteria instanceof FileError) {
    return {
      ...blocked(snapshot, passage, { ids, unusable: `${criteria.message}. ${criteria.nextStep}` }),
      invalid: true,
    };
  }

  const record = recordOf(snapshot, passage, delivery);
  const gradeWith = ({ rulings, judge }: Rulings) =>
    grade({ ids, criteria, raws, claims: report.claims, setting: record, rulings, judge });
  const questionsIn = (graded: Assertion[]): Question[] =>
    spec.assertions
      .filter(({ id }) => graded.some((assertion) => assertion.id === id && assertion.status === "UNRULED"))
      .map(({ id, desc }) => ({ id, desc, text: criteria.byId.get(id)?.prose ?? "" }));

  let assertions = gradeWith({ rulings: [] });
  if (ruler) {
    const readConfig = async () =>
      (await import("../suite/config.ts")).parseConfig(files(layout.config), layout.config);
    const exhibits = { criteria, raws, reportText: report.text, setting: record };
    const answer = await ruler({
      slug,
      evidenceCommit,
      delivery,
      exhibits,
      questions: questionsIn(assertions),
      readConfig,
    });
    assertions = gradeWith(answer).map((assertion) => {
      const problem = assertion.status === "UNRULED" && answer.problems?.[assertion.id];
      return problem ? { ...assertion, note: `The judge gave no usable ruling: ${problem}` } : assertion;
    });
    if (answer.rulings.length) Object.assign(record, { judge: answer.judge, rulings: answer.rulings });
  }
  record.outcome = outcomeOf(assertions);

  const remarks = delivery.provenance
    ? []
    : ["The evidence was made without ft, so the tested commit is the executor's word."];
  const hints = hintsFor(assertions, criteria.byId);
  const rerun = `Mend the cause in a commit of its own, push it, then run: ${ftCommand(side.suite, "rerun", slug)}`;
  const actions = record.outcome === "OK" ? [] : [...hints, rerun];
  const judgement = { content: { slug, assertions, record, remarks, actions }, opened: true, hints };
  if (record.outcome !== "UNRULED") return judgement;
  const evidence = [...proof.raws.map(({ path }) => path), layout.report(slug)];
  return {
    ...judgement,
    worksheet: { criteria: questionsIn(assertions), text: withoutChecks(criteria.text), evidence },
  };
}

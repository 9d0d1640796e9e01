import { criteriaPathOf, type Files, ftCommand, type Snapshot } from "../exchange/snapshot.ts";
import { type Assertion, outcomeOf } from "../suite/assertion.ts";
import type { Criterion } from "../suite/criteria.ts";
import type { VerdictContent } from "../suite/format-verdict.ts";
import { VERDICT_FORMAT, type VerdictRecord } from "../suite/verdict.ts";
import { grade } from "../verify/grade.ts";
import type { Passage } from "./gate.ts";
import { openCriteria } from "./open-criteria.ts";
import { type Delivery, readDelivery } from "./read-delivery.ts";
import type { Ruler, Rulings } from "./rulers.ts";

/** What a leader needs in order to rule. */
export interface Worksheet {
  criteria: { id: string; desc: string; text: string }[];
  evidence: string[];
}

export interface Judgement {
  content: VerdictContent;
  /** Whether the notes tell of the criteria. */
  opened: boolean;
  worksheet?: Worksheet | undefined;
}

function recordOf(snapshot: Snapshot, { slug, run, result }: Passage, delivery?: Delivery): VerdictRecord {
  const { tree, layout } = snapshot;
  const ft = delivery?.provenance;
  return {
    format: VERDICT_FORMAT,
    outcome: "BLOCKED",
    testedCommit: (ft ? ft.commit : delivery?.report.sha) ?? null,
    evidenceCommit: result.kind === "open" ? result.proof.evidenceCommit : null,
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

function actionsFor(assertions: Assertion[], criteria: Map<string, Criterion>, rerun: string): string[] {
  const troubled = assertions.filter(({ status }) => status === "FAIL" || status === "BLOCKED");
  const hints = troubled.flatMap(({ id }) => [...new Set(criteria.get(id)?.hints)].map((hint) => `${id}: ${hint}`));
  return outcomeOf(assertions) === "OK"
    ? []
    : [...hints, `Mend the cause in a commit of its own, push it, then run: ${rerun}`];
}

export async function judgeRow(snapshot: Snapshot, passage: Passage, files: Files, ruler?: Ruler): Promise<Judgement> {
  const { layout, side } = snapshot;
  const { slug } = passage;
  const rerun = ftCommand(side.suite, "rerun", slug);
  const delivery = readDelivery(layout, passage, files);
  if ("unusable" in delivery) {
    const note = `No verdict: ${delivery.unusable.replace(/\.$/, "")}.`;
    const assertions = delivery.ids.map((id): Assertion => ({ id, status: "BLOCKED", note }));
    const actions = [`Have the executor push complete evidence, or mend the cause and run: ${rerun}`];
    return {
      content: { slug, assertions, record: recordOf(snapshot, passage), remarks: [note], actions },
      opened: false,
    };
  }

  const { ids, raws, report, spec, proof } = delivery;
  const record = recordOf(snapshot, passage, delivery);
  const criteria = await openCriteria(proof, files);
  const gradeWith = ({ rulings, judge }: Rulings) =>
    grade({ ids, criteria, raws, claims: report.claims, setting: record, rulings, judge });
  const unruledIn = (graded: Assertion[]) =>
    graded.filter(({ status }) => status === "UNRULED").map(({ id }) => criteria.byId.get(id) as Criterion);

  let assertions = gradeWith({ rulings: [] });
  if (ruler) {
    const readConfig = async () =>
      (await import("../suite/config.ts")).parseConfig(files(layout.config), layout.config);
    const exhibits = { criteria, raws, reportText: report.text, setting: record };
    const answer = await ruler({ slug, delivery, exhibits, unruled: unruledIn(assertions), readConfig });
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
  const worksheet = {
    criteria: unruledIn(assertions).map(({ id, prose }) => {
      return { id, desc: spec.assertions.find((declared) => declared.id === id)?.desc ?? "", text: prose };
    }),
    evidence: [...proof.raws.map(({ path }) => path), layout.report(slug)],
  };
  return {
    content: { slug, assertions, record, remarks, actions: actionsFor(assertions, criteria.byId, rerun) },
    opened: true,
    worksheet: record.outcome === "UNRULED" ? worksheet : undefined,
  };
}

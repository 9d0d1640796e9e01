import { confinedIn } from "../../core/formats/assurance.ts";
import type { Raws } from "../../core/formats/evidence.ts";
import { formatVerdict, type VerdictContent } from "../../core/formats/format-verdict.ts";
import { withoutChecks } from "../../core/formats/markdown.ts";
import {
  type Assertion,
  agentFactsIn,
  outcomeOf,
  publicAssertions,
  publicRecord,
  RECORD_FENCE,
  VERDICT_FORMAT,
  type VerdictRecord,
} from "../../core/formats/verdict.ts";
import { causeOf, setupHintFor } from "../../core/grading/cause.ts";
import { hintsFor, idsToJudge } from "../../core/grading/grade.ts";
import { gradeRun } from "../../core/grading/strict.ts";
import { settingFrom } from "../../core/rules/admission.ts";
import { inputsOf } from "../../core/rules/inputs.ts";
import type { Question, Worksheet } from "../../core/rules/mark.ts";
import { withDifferences } from "../../core/rules/reproduction.ts";
import type { Change } from "../../git/commit.ts";
import { criteriaPathOf, type Files, type Snapshot } from "../../remote/snapshot.ts";
import { ftCommand } from "../../suite/locate.ts";
import { FileError } from "../../util/errors.ts";
import {
  type Delivery,
  evidencePaths,
  type GateResult,
  isOlderCode,
  isSealed,
  openCriteria,
  readDelivery,
  type SetAsideDelivery,
  type Unusable,
} from "./gate.ts";
import type { Reproduced } from "./reproduce.ts";
import type { AskForRulings, Rulings } from "./rulings.ts";

export interface RowVerdict {
  content: VerdictContent;
  /** Whether the notes tell of the criteria. */
  opened: boolean;
  /** Where the criteria are sealed: what anyone may see. */
  inPublic?: VerdictContent | undefined;
  hints?: string[];
  /** Blocked by an error in the criteria. */
  invalid?: boolean;
  worksheet?: Worksheet | undefined;
}

const WHY_DIFFERENT =
  "Find out why the two runs differ: the evidence may be false, the scenario may be flaky, or it may need something that the leader's machine lacks, or that `sandbox:` in ft.yaml has to open.";

const startsAgent = ({ spec }: Partial<Delivery>) => /(^|[\s{,])agent\s*:/.test(spec?.steps?.text ?? "");

function recordOf(
  snapshot: Snapshot,
  { slug, run, result, evidenceCommit, signer }: GateResult,
  delivery: Partial<Delivery>,
): VerdictRecord {
  const { tree, layout } = snapshot;
  const ft = delivery.provenance;
  return {
    format: VERDICT_FORMAT,
    outcome: "BLOCKED",
    testedCommit: (ft ? ft.commit : delivery.report?.sha) ?? null,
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
    agentVersion: agentFactsIn(ft).agentVersion,
    ...settingFrom(run.handoff, ft),
    // Evidence leaves out the line driver, unless it was asked for by name.
    driver: run.handoff?.driver ?? agentFactsIn(ft).driver ?? (ft && startsAgent(delivery) ? "line" : undefined),
    freeze: run.turn ? "verified" : "not verified",
    sandbox: confinedIn(ft),
    signer,
  };
}

function blocked(snapshot: Snapshot, gate: GateResult, { ids, unusable, provenance }: Unusable): RowVerdict {
  const { slug } = gate;
  const note = `No verdict: ${unusable.replace(/\.$/, "")}.`;
  const assertions = ids.map((id): Assertion => ({ id, status: "BLOCKED", note }));
  const actions = [`Mend that and push, then run: ${ftCommand(snapshot.side.suite, "rerun", slug)}`];
  return {
    content: {
      slug,
      assertions,
      record: recordOf(snapshot, gate, { provenance }),
      remarks: [note, ...setupHintFor(unusable)],
      actions,
    },
    opened: false,
  };
}

/** It rests on the spec and ft.yaml alone, and the criteria stay closed. */
function setAside(snapshot: Snapshot, gate: GateResult, delivery: SetAsideDelivery): RowVerdict {
  const { ids, notApplicable, provenance } = delivery;
  const record = recordOf(snapshot, gate, { provenance });
  record.notApplicable = notApplicable;
  record.driver ??= "line";
  record.inputs = { yaml: { "ft.yaml": snapshot.tree.get(snapshot.layout.config)?.id ?? null }, fixtures: {} };
  const assertions = ids.map((id): Assertion => ({ id, status: "SKIPPED", note: "" }));
  return { content: { slug: gate.slug, assertions, record, remarks: [], actions: [] }, opened: false };
}

export async function judgeRow(
  snapshot: Snapshot,
  gate: GateResult,
  files: Files,
  askForRulings?: AskForRulings,
  reproduced?: Reproduced,
): Promise<RowVerdict> {
  const { layout, side } = snapshot;
  const { slug, run, evidenceCommit } = gate;
  const delivery = await readDelivery(snapshot, gate, files);
  if ("unusable" in delivery) return blocked(snapshot, gate, delivery);
  if ("notApplicable" in delivery) return setAside(snapshot, gate, delivery);
  const { raws, report, spec, proof } = delivery;
  if (run.handoff && report.sha && (await isOlderCode(snapshot, report.sha, run.handoff.commit))) {
    return blocked(snapshot, gate, {
      ids: delivery.ids,
      unusable: `the report is of commit ${report.sha}, which has older code than was handed over`,
    });
  }
  const criteria = await openCriteria(side.suite.context, proof, files);
  if (criteria instanceof FileError) {
    return {
      ...blocked(snapshot, gate, { ids: delivery.ids, unusable: `${criteria.message}. ${criteria.nextStep}` }),
      invalid: true,
    };
  }
  if (reproduced?.record.result === "blocked") {
    const unusable = `the leader's own run was blocked: ${reproduced.cause}`;
    const verdict = blocked(snapshot, gate, { ids: delivery.ids, provenance: delivery.provenance, unusable });
    verdict.content.record.reproduction = reproduced.record;
    verdict.content.actions = [
      `Mend that on the leader's machine, then run: ${ftCommand(side.suite, "verdict", slug, "--reproduce")}`,
    ];
    return verdict;
  }

  const ids = idsToJudge(spec, criteria);
  const record = recordOf(snapshot, gate, delivery);
  const idOf = (path: string) => snapshot.tree.get(path)?.id;
  record.inputs = inputsOf(slug, spec, record, {
    layout,
    idOf,
    filesUnder: snapshot.filesUnder,
    readLink: ({ path }) => files(path),
    config: files(layout.config),
  });
  const { signal } = side.suite.context;
  const gradeWith = ({ rulings, judge }: Rulings) =>
    gradeRun({ ids, criteria, raws, claims: report.claims, setting: record, rulings, judge }, spec, readConfig, signal);
  const readConfig = async () =>
    (await import("../../core/formats/config.ts")).parseConfig(files(layout.config), layout.config);
  const questionsIn = (graded: Assertion[]): Question[] =>
    graded
      .filter(({ status }) => status === "UNRULED")
      .map(({ id }) => ({
        id,
        desc: spec.assertions.find((one) => one.id === id)?.desc ?? "",
        text: criteria.byId.get(id)?.prose ?? "",
      }));

  let { assertions, warnings, cause } = await gradeWith({ rulings: [] });
  if (askForRulings) {
    const input = { criteria, raws, reportText: report.text, setting: record };
    const answer = await askForRulings({
      slug,
      evidenceCommit,
      delivery,
      input,
      questions: questionsIn(assertions),
      readConfig,
      signal,
    });
    ({ assertions, warnings, cause } = await gradeWith(answer));
    assertions = assertions.map((assertion) => {
      const problem = assertion.status === "UNRULED" && answer.problems?.[assertion.id];
      return problem ? { ...assertion, note: `The judge gave no usable ruling: ${problem}` } : assertion;
    });
    if (answer.rulings.length) Object.assign(record, { judge: answer.judge, rulings: answer.rulings });
  }
  record.reproduction = reproduced?.record;
  const differences = reproduced?.record.differences;
  if (differences) {
    assertions = withDifferences(assertions, differences, reproduced.assertions);
    cause ??= reproduced.cause && `In the leader's run: ${reproduced.cause}`;
  }
  record.outcome = outcomeOf(assertions);
  record.cause = cause;
  if (warnings.length) record.warnings = warnings;

  const remarks = delivery.provenance
    ? []
    : ["The evidence was made without ft, so the tested commit is the executor's word."];
  const hints = hintsFor(assertions, criteria);
  const rerun = `Mend the cause in a commit of its own, push it, then run: ${ftCommand(side.suite, "rerun", slug)}`;
  const actions = record.outcome === "OK" ? [] : [...(differences ? [WHY_DIFFERENT] : []), ...hints, rerun];
  const content = { slug, assertions, record, remarks, actions };
  const verdict = {
    content,
    opened: true,
    hints,
    inPublic: isSealed(proof.criteriaPath) ? publicPart(content, raws) : undefined,
  };
  if (record.outcome !== "UNRULED") return verdict;
  const evidence = evidencePaths(layout, slug, proof);
  return {
    ...verdict,
    worksheet: { criteria: questionsIn(assertions), text: withoutChecks(criteria.text), evidence },
  };
}

/** IDs and statuses only: a note, hint or citation would tell the next run's executor what is expected. */
function publicPart({ slug, assertions, record }: VerdictContent, raws: Raws): VerdictContent {
  return {
    slug,
    assertions: publicAssertions(assertions),
    record: publicRecord(record, record.cause && causeOf(raws)),
    remarks: [],
    actions: [`Notes and actions are sealed. With a leader's key, run: ft show ${slug}`],
  };
}

/** The files that store a verdict. None if the branch already holds it. */
export async function verdictFiles(
  snapshot: Snapshot,
  { content, inPublic }: RowVerdict,
  files: Files,
): Promise<Change["files"]> {
  const { layout, tree } = snapshot;
  const { slug } = content;
  const shown = formatVerdict(inPublic ?? content);
  // Compared by record, since the leader may have added a diagnosis to the stored one.
  const stored = files(layout.verdict(slug))?.toString();
  if (stored?.endsWith(shown.slice(shown.lastIndexOf(RECORD_FENCE)))) return new Map();

  const written: Change["files"] = new Map([[layout.verdict(slug), shown]]);
  if (inPublic) {
    const { encrypt } = await import("../../core/formats/cipher.ts");
    written.set(
      layout.sealedVerdict(slug),
      await encrypt(formatVerdict(content), files(layout.recipients), layout.recipients),
    );
  } else if (tree.has(layout.sealedVerdict(slug))) {
    written.set(layout.sealedVerdict(slug), null);
  }
  return written;
}

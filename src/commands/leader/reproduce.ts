// `ft verdict --reproduce`: which rows the leader runs again, and what that says of each.

import { randomInt } from "node:crypto";
import type { Reproduction } from "../../core/formats/assurance.ts";
import { parseConfig } from "../../core/formats/config.ts";
import type { Envelope, Raws } from "../../core/formats/evidence.ts";
import type { Handoff } from "../../core/formats/handoff.ts";
import type { RunSettings } from "../../core/formats/settings.ts";
import { isAssignedId, parseSpec, type Spec } from "../../core/formats/spec.ts";
import { type Assertion, parseVerdict, publicAssertions } from "../../core/formats/verdict.ts";
import { describeProblems, idsToJudge } from "../../core/grading/grade.ts";
import type { Ruling } from "../../core/grading/rulings.ts";
import { gradeRun } from "../../core/grading/strict.ts";
import { settingFrom } from "../../core/rules/admission.ts";
import { compareRuns } from "../../core/rules/reproduction.ts";
import { isReachable } from "../../git/history.ts";
import { findLastHandoffs } from "../../remote/history.ts";
import { type Files, readFiles, type Snapshot } from "../../remote/snapshot.ts";
import { FileError } from "../../util/errors.ts";
import { type GateResult, openCriteria, type PushProof, proofOfFinal, readDelivery } from "./gate.ts";
import { type RunPlan, runAgain, type ShowProgress } from "./run-again.ts";

export interface Reproduced {
  record: Reproduction;
  /** The IDs as the leader's run has them. */
  assertions: Assertion[];
  /** What went wrong in the leader's run. */
  cause?: string | undefined;
}

/** A delivery, or a stored OK, that is to be checked. */
interface Claim {
  slug: string;
  spec: Spec;
  proof: PushProof;
  plan: RunPlan;
  /** A delivery is graded as the leader's run is. A stored OK has its statuses already. */
  claimed: { raws: Raws } | { assertions: Assertion[]; isRenumbered: boolean };
}

/** What the handoff left open is as the executor chose it. */
const planFor = (commit: string, handoff: Handoff | undefined, used: Partial<RunSettings> | undefined): RunPlan => ({
  commit,
  target: handoff?.target ?? used?.target,
  driver: handoff?.driver ?? used?.driver,
  ...settingFrom(handoff, used),
  filters: handoff?.filters,
  needsSandbox: Boolean(handoff?.sandbox),
});

async function deliveredClaim(snapshot: Snapshot, gate: GateResult, files: Files): Promise<Claim[]> {
  const delivery = await readDelivery(snapshot, gate, files);
  if (!("proof" in delivery)) return [];
  const { spec, proof, raws, provenance: ft } = delivery;
  const { handoff, turn } = gate.run;
  const plan = planFor(handoff?.commit ?? turn ?? snapshot.tip, handoff, ft);
  return [{ slug: gate.slug, spec, proof, plan, claimed: { raws } }];
}

/** The verdict may be forged, so history says what was handed over. Where it knows of no such handoff, today's code runs. */
async function storedClaim(
  snapshot: Snapshot,
  slug: string,
  last: Handoff | undefined,
  files: Files,
): Promise<Claim[]> {
  const { layout, side, tip } = snapshot;
  const proof = proofOfFinal(snapshot, slug);
  const [specBytes, verdictBytes] = [files(layout.spec(slug)), files(layout.verdict(slug))];
  if (!proof || !specBytes || !verdictBytes) return [];
  const { record, assertions } = parseVerdict(verdictBytes, layout.verdict(slug));
  const isAnswered = last && last.id === record?.handoff && (await isReachable(side.checkout, last.commit, tip));
  const plan = planFor(isAnswered ? last.commit : tip, last, record);
  const isRenumbered = Boolean(record?.sealed) && !assertions.some(({ id }) => isAssignedId(id));
  return [{ slug, spec: parseSpec(specBytes, layout.spec(slug)), proof, plan, claimed: { assertions, isRenumbered } }];
}

async function compare({ side, layout }: Snapshot, claim: Claim, own: Envelope, files: Files): Promise<Reproduced> {
  const { spec, plan, claimed, proof } = claim;
  const { context } = side.suite;
  const criteria = await openCriteria(context, proof, files);
  const blocked = (cause: string): Reproduced => ({ record: { result: "blocked" }, assertions: [], cause });
  if (criteria instanceof FileError) return blocked(criteria.message);
  if (own.run.status === "blocked") return blocked(describeProblems(own.run.problems));
  const input = { ids: idsToJudge(spec, criteria), criteria, claims: new Map(), setting: settingFrom(plan) };
  const readConfig = async () => parseConfig(files(layout.config), layout.config);
  async function grade(raws: Raws) {
    const gradeWith = (rulings: Ruling[]) => gradeRun({ ...input, raws, rulings }, spec, readConfig, context.signal);
    const graded = await gradeWith([]);
    const unruled = graded.assertions.filter(({ status }) => status === "UNRULED");
    if (!unruled.length || !("raws" in claimed)) return graded;
    // While an ID awaits its ruling, `strict` only warns of trouble. Trouble in just one run must still tell.
    const ruled = await gradeWith(unruled.map(({ id }) => ({ id, status: "OK", note: "", evidence: [] })));
    return { ...ruled, assertions: ruled.assertions.map((one) => unruled.find(({ id }) => id === one.id) ?? one) };
  }
  const { assertions: graded, cause } = await grade(new Map([["", own]]));
  const assertions = "raws" in claimed || !claimed.isRenumbered ? graded : publicAssertions(graded);
  const theirs = "raws" in claimed ? await grade(claimed.raws) : claimed;
  const { differences, notCompared } = compareRuns(theirs.assertions, assertions);
  const record: Reproduction = {
    result: differences.length ? "different" : "same",
    sandbox: own.ft.sandbox,
    differences: differences.length ? differences : undefined,
    notCompared: notCompared.length ? notCompared : undefined,
  };
  return { record, assertions, cause };
}

/** Serves one `ft verdict`. After a lost race it neither draws another sample nor runs anything twice. */
export class Reproducer {
  private readonly ranks = new Map<string, number>();
  private readonly runs = new Map<string, Envelope>();

  constructor(
    private readonly sampleSize: number,
    private readonly showProgress: ShowProgress,
  ) {}

  /** The rows that are not in the sample are left out. */
  async reproduce(snapshot: Snapshot, gates: GateResult[], storedOks: string[], delivered: Files) {
    const { layout } = snapshot;
    const ownFiles = [layout.spec, layout.criteria, layout.sealedCriteria, layout.verdict];
    const stored = await readFiles(
      snapshot,
      storedOks.flatMap((slug) => ownFiles.map((file) => file(slug))),
    );
    const files: Files = (path) => delivered(path) ?? stored(path);
    const claims: Claim[] = [];
    for (const gate of gates) claims.push(...(await deliveredClaim(snapshot, gate, files)));
    const handoffs = storedOks.length ? await findLastHandoffs(snapshot) : undefined;
    for (const slug of storedOks) claims.push(...(await storedClaim(snapshot, slug, handoffs?.get(slug), files)));

    const results = new Map<string, Reproduced>();
    for (const { slug, spec } of claims) {
      if (!spec.steps) results.set(slug, { record: { result: "impossible" }, assertions: [] });
      // Drawn only now, when the evidence is pushed and can no longer be fitted to the sample.
      if (!this.ranks.has(slug)) this.ranks.set(slug, randomInt(2 ** 47));
    }
    const rankOf = ({ slug }: Claim) => this.ranks.get(slug) as number;
    const drawn = claims.filter(({ spec }) => spec.steps).sort((a, b) => rankOf(a) - rankOf(b));
    const check = async (some: Claim[]) => {
      await this.run(
        snapshot,
        claims.filter((claim) => some.includes(claim)),
      );
      for (const claim of some)
        results.set(claim.slug, await compare(snapshot, claim, this.runs.get(keyOf(claim)) as Envelope, files));
    };
    await check(drawn.slice(0, this.sampleSize));
    // A sample vouches for the others only while it holds.
    if ([...results.values()].some(({ record }) => record.result === "different" || record.result === "blocked"))
      await check(drawn.slice(this.sampleSize));
    return results;
  }

  private async run({ side }: Snapshot, claims: Claim[]): Promise<void> {
    const toRun = claims.filter((claim) => !this.runs.has(keyOf(claim)));
    for (const plan of new Set(toRun.map((claim) => JSON.stringify(claim.plan)))) {
      const group = toRun.filter((claim) => JSON.stringify(claim.plan) === plan);
      const slugs = group.map(({ slug }) => slug);
      const evidence = await runAgain(side, JSON.parse(plan), slugs, this.showProgress);
      for (const claim of group) this.runs.set(keyOf(claim), evidence.get(claim.slug) as Envelope);
    }
  }
}

const keyOf = ({ slug, plan }: Claim) => JSON.stringify([slug, plan]);

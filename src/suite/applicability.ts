import type { Config } from "../core/formats/config.ts";
import type { Provenance } from "../core/formats/evidence.ts";
import type { Handoff } from "../core/formats/handoff.ts";
import { BACKENDS, DRIVERS } from "../core/formats/settings.ts";
import type { Spec } from "../core/formats/spec.ts";
import type { Admitted, SetAside } from "../core/rules/admission.ts";
import { FtError, invalid } from "../util/errors.ts";

/** What a run was given, as against what its evidence says. */
export interface Given {
  spec: Spec;
  config: { bytes: Buffer | undefined; file: string };
  handoff?: Handoff | undefined;
}

/** The rule's own reason, never the executor's. */
export interface NotApplicable {
  notApplicable: string;
}

const NO_CONFIG = Buffer.alloc(0);
const parsed = new WeakMap<Buffer, Config>();

async function askRule({ spec, config: { bytes = NO_CONFIG, file }, handoff }: Given, ran: Provenance | undefined) {
  // These load zod, which a verdict on any other row does without.
  const [{ parseConfig }, { whyNotApplicable }, { chooseSettings, chooseTarget, findTarget }] = await Promise.all([
    import("../core/formats/config.ts"),
    import("../core/rules/needs.ts"),
    import("./targets.ts"),
  ]);
  const config = parsed.get(bytes) ?? parseConfig(bytes, file);
  parsed.set(bytes, config);
  // Admission has held the evidence to the handoff, so it adds only what that left open.
  const { target, backend, driver = "line" } = ran ?? chooseSettings(config, handoff ?? {});
  // No target speaks a backend that does not exist, so naming one would set any scenario aside.
  if (!BACKENDS.includes(backend) || !DRIVERS.includes(driver))
    throw invalid("the evidence names a backend or a driver that this ft does not know", "");
  const name = chooseTarget(config, target);
  return {
    reason: whyNotApplicable(spec, findTarget(config, name), { backend, driver }),
    where: name ? `the target ${name} with the ${driver} driver and the ${backend} backend` : "a run with no target",
  };
}

const statesNeeds = ({ steps }: Spec) => /(^|[\s{,])["']?needs["']?\s*:/.test(steps?.text ?? "");

/**
 * Asks `whyNotApplicable` again, for `verdict`, `audit` and `lint --prove`. Gives the evidence back if it is to be
 * graded, or the reason if the scenario is rightly set aside, or else says why no verdict can rest on it.
 */
export async function checkApplicability<Ran extends Admitted>(
  evidence: Ran | SetAside,
  given: Given,
): Promise<Ran | NotApplicable | string> {
  if (!("claimed" in evidence || statesNeeds(given.spec))) return evidence;
  try {
    const { reason, where } = await askRule(given, evidence.provenance);
    if (!("claimed" in evidence))
      return reason ? `the executor ran the scenario, but it does not apply to ${where}: ${reason}` : evidence;
    if (reason) return { notApplicable: reason };
    const claim = `the executor set the scenario aside ("${evidence.claimed}")`;
    return `${claim}, but by its spec and ft.yaml it applies to ${where}`;
  } catch (error) {
    if (error instanceof FtError) return `ft cannot tell whether the scenario applies: ${error.message}`;
    throw error;
  }
}

import { type Command, Option } from "commander";
import type { Finding } from "../../commands/lint/lint-scenario.ts";
import { lintSuite } from "../../commands/lint/lint-suite.ts";
import type { EvidenceRequest } from "../../commands/lint/prove/gather-evidence.ts";
import { describeUnproved, hasGaps } from "../../commands/lint/prove/prove-suite.ts";
import { lastRunOf } from "../../suite/last-run.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { EXIT, invalid } from "../../util/errors.ts";
import { plural, printable } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { addSettings } from "../common/options.ts";
import { progressIn } from "../terminal/progress.ts";

interface Options extends CommonOptions, EvidenceRequest {
  prove?: boolean;
  last?: boolean;
}

export const define = (command: Command) =>
  addSettings(
    command
      .argument("[scenario...]", "slugs, numbers, or all (the default)")
      .option("--prove", "show on passing evidence that each check can fail")
      .option("--evidence <folder>", "prove on the reports that `ft run --out` kept there")
      .addOption(new Option("--last", "prove on the last `ft run` on this machine").conflicts("evidence")),
  );

const describe = ({ file, line, message }: Finding, label = "") =>
  `${file}${line ? `:${line}` : ""}: ${label}${message}`;

export async function run(words: string[], options: Options, context: Context): Promise<Reply> {
  const stray = (["evidence", "last", "tier", "backend", "target", "driver"] as const).find(
    (key) => options[key] !== undefined,
  );
  if (stray && !options.prove) throw invalid(`--${stray} chooses the evidence for --prove`, "Add --prove.");
  const suite = locateSuite(context, options.dir);
  const linted = await lintSuite(suite, words);
  const { scenarios } = linted;
  const proof = options.prove
    ? await (await import("../../commands/lint/prove/prove-suite.ts")).proveSuite(suite, scenarios, {
        ...options,
        evidence: options.last ? lastRunOf(suite) : options.evidence,
        showProgress: progressIn(context),
      })
    : undefined;

  const findings = [...linted.findings, ...(proof?.findings ?? [])];
  const unchecked = scenarios.flatMap(({ slug, unchecked }) => (unchecked ? [{ slug, ...unchecked }] : []));
  const tally = [
    `${plural(findings.length, "finding")} in ${plural(scenarios.length, "scenario")}`,
    proof?.warnings.length && plural(proof.warnings.length, "warning"),
    proof && `${plural(proof.proved, "check")} proved able to fail`,
    unchecked.length && `${unchecked.length} not checked`,
  ];
  const lines = [
    ...findings.map((finding) => describe(finding)),
    ...(proof?.warnings.map((warning) => describe(warning, "warning: ")) ?? []),
    ...unchecked.map(({ slug, reason }) => `${slug}: criteria not checked: ${reason}`),
    ...(proof ? describeUnproved(proof) : []),
    `${tally.filter(Boolean).join("; ")}.`,
  ];
  const incomplete = proof ? unchecked.length > 0 || hasGaps(proof) : unchecked.some(({ sealed }) => sealed);
  return {
    json: { ...proof, findings, unchecked },
    text: printable(lines.join("\n")),
    exitCode: findings.length ? EXIT.failed : incomplete ? EXIT.undecided : EXIT.ok,
  };
}

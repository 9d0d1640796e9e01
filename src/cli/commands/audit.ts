import type { Command } from "commander";
import { type AuditRequest, auditSuite } from "../../commands/audit/audit-suite.ts";
import type { Finding } from "../../commands/audit/finding.ts";
import { ftCommand, locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { EXIT } from "../../util/errors.ts";
import { plural, printable } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";

export const define = (command: Command) =>
  command
    .argument("[scenario...]", "slugs, numbers, or all (the default)")
    .option("--since <commit>", "pass over this commit and all before it")
    .option("--strict", "also hold against a row the runs that a sound rerun has superseded");

const describe = (label: string, { commit, slug, message }: Omit<Finding, "kind">) =>
  `${commit.slice(0, 10)} ${slug ? `${slug}: ` : ""}${label}: ${message}.`;

export async function run(
  words: string[],
  options: CommonOptions & Omit<AuditRequest, "words">,
  context: Context,
): Promise<Reply> {
  const suite = locateSuite(context, options.dir);
  const audit = await auditSuite(suite, { ...options, words });
  const { findings, superseded, unchecked, notes, commits } = audit;
  const tally = [
    `${plural(findings.length, "finding")} in ${plural(commits, "commit")}`,
    superseded.length && `${superseded.length} superseded by a later run`,
    unchecked.length && `${unchecked.length} not checked`,
  ];
  const slugs = [...new Set(findings.flatMap(({ slug }) => slug ?? []))];
  const onlyStale = findings.every(({ kind }) => kind === "stale-verdict");
  const rerun = ftCommand(suite, "rerun", ...(onlyStale ? ["--stale"] : slugs));
  const lines = [
    ...findings.map((finding) => describe(finding.kind, finding)),
    ...superseded.map((finding) => describe(`superseded ${finding.kind}`, finding)),
    ...unchecked.map((gap) => describe("not checked", gap)),
    ...notes.map((note) => describe("note", note)),
    `${tally.filter(Boolean).join("; ")}.`,
    ...(slugs.length ? [`History cannot be mended, but a sound run supersedes it: ${rerun}`] : []),
  ];
  return {
    json: audit,
    text: printable(lines.join("\n")),
    exitCode: findings.length ? EXIT.failed : unchecked.length ? EXIT.undecided : EXIT.ok,
  };
}

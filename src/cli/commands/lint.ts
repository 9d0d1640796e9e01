import type { Command } from "commander";
import { lintSuite } from "../../lint/lint-suite.ts";
import { locateSuite } from "../../suite/locate.ts";
import { EXIT } from "../../support/errors.ts";
import { plural, printable } from "../../support/words.ts";
import type { CommonOptions, Reply } from "../command.ts";

export const define = (command: Command) => command.argument("[scenario...]", "slugs, numbers, or all (the default)");

export async function run(words: string[], { dir }: CommonOptions): Promise<Reply> {
  const { findings, scenarios } = await lintSuite(locateSuite(dir), words);
  const unchecked = scenarios.flatMap(({ slug, unchecked }) => (unchecked ? [{ slug, ...unchecked }] : []));
  const tally = `${plural(findings.length, "finding")} in ${plural(scenarios.length, "scenario")}`;
  const lines = [
    ...findings.map(({ file, line, message }) => `${file}${line ? `:${line}` : ""}: ${message}`),
    ...unchecked.map(({ slug, reason }) => `${slug}: criteria not checked: ${reason}`),
    unchecked.length ? `${tally}; ${unchecked.length} not checked.` : `${tally}.`,
  ];
  const otherwise = unchecked.some(({ sealed }) => sealed) ? EXIT.undecided : EXIT.ok;
  return {
    json: { findings, unchecked },
    text: printable(lines.join("\n")),
    exitCode: findings.length ? EXIT.failed : otherwise,
  };
}

import type { Command } from "commander";
import { type DoctorRequest, diagnose } from "../../commands/doctor/doctor.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { EXIT } from "../../util/errors.ts";
import { plural, printable, widest } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";

export const define = (command: Command) =>
  command
    .option("--target <name>", "a target of ft.yaml, or a built-in one (default: all those of ft.yaml)")
    .option("--agent <command>", "replaces the target's command");

export async function run(
  _: string[],
  { dir, target, agent }: CommonOptions & DoctorRequest,
  context: Context,
): Promise<Reply> {
  const checks = await diagnose(locateSuite(context, dir), { target, agent });
  const width = widest(checks.map(({ name }) => name));
  const lines = checks.map(({ name, status, message, nextStep }) => {
    const lead = `${status.padEnd("warning".length)}  ${name.padEnd(width)}  `;
    const text = nextStep ? `${message}\n${nextStep}` : message;
    return lead + text.replace(/\n+/g, `\n${" ".repeat(lead.length)}`);
  });
  const count = (wanted: string) => checks.filter(({ status }) => status === wanted).length;
  const tally = `${plural(count("problem"), "problem")}, ${plural(count("warning"), "warning")}.`;
  return {
    json: { checks },
    text: printable([...lines, "", tally].join("\n")),
    exitCode: count("problem") ? EXIT.environment : EXIT.ok,
  };
}

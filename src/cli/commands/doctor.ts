import { diagnose } from "../../commands/doctor/doctor.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { EXIT } from "../../util/errors.ts";
import { plural, printable, widest } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";

export function define(): void {}

export async function run(_: string[], { dir }: CommonOptions, context: Context): Promise<Reply> {
  const checks = await diagnose(locateSuite(context, dir));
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

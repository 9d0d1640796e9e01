import * as z from "zod";
import { tryParseJson } from "../../util/json.ts";
import { commandShorthand, launchKeys, programFor } from "../scenario/command.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { commandLine, processShape } from "./shared-evidence.ts";

const schema = z.preprocess(
  commandShorthand,
  z.strictObject({ ...launchKeys, stdin: z.string().optional().describe("Text given on standard input.") }),
);

export const runStep = defineStep({
  schema,
  expandsItself: true,
  evidence: z.object({ ...processShape, json: z.unknown().optional() }),
  describe: ({ command }) => commandLine(command),
  show: ({ stdout, stderr }) => ({ printed: { stdout, stderr } }),
  async run(options, { scenario, signal }) {
    const program = programFor(options, scenario.lookup);
    const evidence = await scenario.processes.run(program, signal, scenario.expand(options.stdin));
    return { ...evidence, json: tryParseJson(evidence.stdout.replace(/^\uFEFF/, "")) };
  },
});

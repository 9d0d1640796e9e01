import * as z from "zod";
import { tryParseJson } from "../../util/json.ts";
import { runProcess } from "../process/launcher.ts";
import { commandShorthand, launch, launchKeys } from "../scenario/launch.ts";
import type { StepKind } from "../scenario/step-kind.ts";

const schema = z.preprocess(
  commandShorthand,
  z.strictObject({ ...launchKeys, stdin: z.string().optional().describe("Text given on standard input.") }),
);

export const runStep: StepKind<z.infer<typeof schema>> = {
  schema,
  expandsItself: true,
  async run(options, { scenario, signal }) {
    const [argv, where] = launch(options, scenario);
    const evidence = await runProcess(argv, { ...where, signal, stdin: scenario.expand(options.stdin) });
    return { ...evidence, json: tryParseJson(evidence.stdout.replace(/^\uFEFF/, "")) };
  },
};

import * as z from "zod";
import { launchKeys } from "../../core/formats/values.ts";
import { tryParseJson } from "../../util/json.ts";
import { type StepEvidence, StepFailure } from "../process/failure.ts";
import { describeEnd, STILL_OPEN } from "../process/running-process.ts";
import { commandShorthand, programFor } from "../scenario/command.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { commandLine, modelCalls, modelTexts, processShape } from "./shared-evidence.ts";

const schema = z.preprocess(
  commandShorthand,
  z.strictObject({ ...launchKeys, stdin: z.string().optional().describe("Text given on standard input.") }),
);

const jsonIn = (stdout: string) => tryParseJson(stdout.replace(/^\uFEFF/, "").replace(STILL_OPEN, ""));

export const runStep = defineStep({
  schema,
  expandsItself: true,
  evidence: z.object({ ...processShape, json: z.unknown().optional() }),
  describe: ({ command }) => commandLine(command),
  show: (stored, { later }) => ({
    printed: { stdout: stored.stdout, stderr: stored.stderr },
    recorded: modelTexts(stored),
    calls: modelCalls(stored, later),
  }),
  async run(options, { id, scenario, signal, allowed }) {
    const stdin = scenario.expand(options.stdin);
    const running = await scenario.processes.start(programFor(options, scenario.lookup));
    // A child in the background writes to the same pipes after the command has ended.
    const updateAtEnd = (evidence: StepEvidence) =>
      scenario.defer(() => {
        const last = running.evidence();
        if ("json" in evidence && last.stdout !== evidence.stdout) evidence.json = jsonIn(last.stdout);
        Object.assign(evidence, last);
        if (last.signal) scenario.crashLater(evidence, `a child of step ${id} ${describeEnd(last)}`, allowed);
      });
    try {
      const ended = await running.complete(signal, stdin);
      const evidence = { ...ended, json: jsonIn(ended.stdout) };
      updateAtEnd(evidence);
      return evidence;
    } catch (error) {
      if (error instanceof StepFailure) updateAtEnd(error.evidence);
      throw error;
    }
  },
});

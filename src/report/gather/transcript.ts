import type { Envelope } from "../../core/formats/evidence.ts";
import { displayText } from "../../util/text.ts";
import {
  clientCalls,
  type Fields,
  fieldsOf,
  mcpCall,
  modelCalls,
  recordsIn,
  repliesOf,
  type ToolCall,
} from "./calls.ts";
import type { StepInput } from "./step-inputs.ts";

export interface Passage {
  label: string;
  text: string;
  /** Printed by the system under test, as against a value that ft recorded or words of the model. */
  printed: boolean;
}

export interface TranscriptStep {
  id: string;
  kind?: string | undefined;
  input?: string | undefined;
  /** How it ended, where that is worth a word: `exit 1`, `timeout`. */
  ending: string;
  troubled: boolean;
  passages: Passage[];
  calls: ToolCall[];
}

const PRINTED = ["output", "stdout", "stderr"];
const RECORDED = ["problem", "notices", "questions", "hooks", "notifications", "url"];

const isBlank = (value: unknown) =>
  value === undefined || value === null || value === "" || (Array.isArray(value) && !value.length);

function passagesOf(step: Fields, answerIsShown: boolean): Passage[] {
  const speaker = step.scripted ? "scripted model" : "model";
  const recorded = [
    ...[...RECORDED, ...(answerIsShown ? [] : ["result", "error"])].map((key) => [key, step[key]] as const),
    ...Object.entries(fieldsOf(step.content)),
    ...repliesOf(step).map(
      ({ kind, text }) => [kind === "main" ? speaker : `${speaker} (${displayText(kind)})`, text] as const,
    ),
  ];
  return [
    ...PRINTED.map((label) => ({ label, value: step[label], printed: true })),
    ...recorded.map(([label, value]) => ({ label, value, printed: false })),
  ].flatMap(({ label, value, printed }) =>
    isBlank(value) ? [] : [{ label, text: displayText(value).trimEnd(), printed }],
  );
}

function describeStep(id: string, steps: Fields[], input: StepInput | undefined): TranscriptStep {
  const step = steps[0] as Fields;
  const { outcome = "completed", exitCode, signal } = step;
  const troubled = outcome !== "completed";
  const ending = [troubled && outcome, typeof exitCode === "number" && `exit ${exitCode}`, signal];
  const asked = input?.request ? [mcpCall(input.request, step)] : modelCalls(steps);
  return {
    id,
    kind: input?.kind,
    input: input?.text,
    ending: ending.filter(Boolean).map(displayText).join(", "),
    troubled,
    passages: passagesOf(step, Boolean(input?.request)),
    calls: asked.length ? asked : clientCalls(step.toolCalls),
  };
}

/** What ft saw an LLM do, for a spec with no steps. */
function executorStep({ llm, toolCalls }: Envelope): TranscriptStep[] {
  if (!llm && !recordsIn(toolCalls).length) return [];
  const { name, said } = fieldsOf(llm);
  const passages = isBlank(said) ? [] : [{ label: "executor's word", text: displayText(said), printed: false }];
  return [
    { id: "executor", input: displayText(name), ending: "", troubled: false, passages, calls: clientCalls(toolCalls) },
  ];
}

/** A run as a person would read it, step by step. */
export function transcribe(envelope: Envelope, inputs: Map<string, StepInput>): TranscriptStep[] {
  const entries = Object.entries(fieldsOf(envelope.steps));
  const steps = entries.map(([, step]) => fieldsOf(step));
  return [
    ...(envelope.setup ? [describeStep("set-up", [fieldsOf(envelope.setup)], undefined)] : []),
    ...entries.map(([id], index) => describeStep(id, steps.slice(index), inputs.get(id))),
    ...executorStep(envelope),
  ];
}

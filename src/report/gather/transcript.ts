import type { Envelope } from "../../core/formats/evidence.ts";
import type { StepEvidence } from "../../runner/process/failure.ts";
import type { ShownCall, Step, StepKind } from "../../runner/scenario/step-kind.ts";
import { expandText, keysOf as keysOfVariable } from "../../runner/scenario/variables.ts";
import { clientCalls, fieldsOf, recordsIn } from "../../runner/steps/shared-evidence.ts";
import { STEP_KINDS } from "../../runner/steps/step-kinds.ts";
import { mapStrings, valueAt } from "../../util/json.ts";
import { displayText } from "../../util/text.ts";

export interface TranscriptStep {
  id: string;
  kind?: string;
  input?: string;
  /** How it ended, where that is worth a word: `exit 1`, `timeout`. */
  ending: string;
  troubled: boolean;
  /** `printed` marks output of the system under test, as against a value that ft recorded or the model's words. */
  passages: { label: string; text: string; printed: boolean }[];
  calls: ShownCall[];
  /** The agent's terminal at the step's end. */
  screen?: { text: string; title: string };
}

/** A run as a person would read it. What each step was told comes from `specSteps`, since evidence does not hold it. */
export function transcribe(envelope: Envelope, specSteps: Step[]): TranscriptStep[] {
  const told = new Map(specSteps.map((step) => [step.id, withValues(step, envelope)]));
  const stored = Object.values(fieldsOf(envelope.steps)).map(fieldsOf);
  return [
    ...(envelope.setup ? [showStep("set-up", [fieldsOf(envelope.setup)])] : []),
    ...Object.keys(fieldsOf(envelope.steps)).map((id, index) => showStep(id, stored.slice(index), told.get(id))),
    ...showExecutor(envelope),
  ];
}

/** The values that the step was given, in place of the variables for which the evidence has them. */
function withValues(step: Step, { tokens, steps }: Envelope): Step {
  const lookup = (name: string) => valueAt({ tokens, steps }, keysOfVariable(name));
  return { ...step, options: mapStrings(step.options, (text) => expandText(text, lookup), String) };
}

/**
 * Evidence does not name its kind, and the spec may be absent or have changed. So the kind whose schema has most of
 * the keys shows them, and any key that is left, such as one added by hand, goes to the next kind that has it. One
 * that no kind has, as from a later release, stays with the first.
 */
function showByKinds(evidence: StepEvidence, later: StepEvidence[], told: Step | undefined) {
  const keysOf = (kind: StepKind) => Object.keys(kind.evidence.shape).filter((key) => key in evidence);
  // Half a key settles a tie in favour of the kind that the spec names.
  const score = (kind: StepKind) => keysOf(kind).length + (kind === told?.kind ? 0.5 : 0);
  const left = new Set(Object.keys(evidence));
  const kinds = Object.values(STEP_KINDS).sort((a, b) => score(b) - score(a));
  const known = new Set(kinds.flatMap(keysOf));
  return kinds.flatMap((kind) => {
    const keys = [...keysOf(kind), ...[...left].filter((key) => !known.has(key))];
    const own = keys.flatMap((key) => (left.delete(key) ? [[key, evidence[key]]] : []));
    const options = kind === told?.kind ? told.options : undefined;
    return kind.show?.(Object.fromEntries(own), { options, later }) ?? [];
  });
}

function showStep(id: string, [evidence = {}, ...later]: StepEvidence[], told?: Step): TranscriptStep {
  const { outcome = "completed", problem, exitCode, signal } = evidence;
  const troubled = outcome !== "completed";
  const ending = [troubled && outcome, typeof exitCode === "number" && `exit ${exitCode}`, signal];
  const shown = showByKinds(evidence, later, told);
  const printed = shown.flatMap(({ printed = {} }) => Object.entries(printed));
  const recorded = shown.flatMap(({ recorded = [] }) => recorded);
  const screen = displayText(shown.find(({ screen }) => !isBlank(screen))?.screen).trimEnd();
  const title = typeof evidence.title === "string" ? evidence.title : "";
  return {
    id,
    kind: told?.name,
    input: told && (told.kind.describe?.(told.options) ?? ""),
    ending: ending.filter(Boolean).map(displayText).join(", "),
    troubled,
    passages: [...toTexts(printed, true), ...toTexts([["problem", problem], ...recorded], false)],
    calls: shown.flatMap(({ calls = [] }) => calls),
    ...(screen && { screen: { text: screen, title } }),
  };
}

/** What ft saw an LLM do, for a spec with no steps. */
function showExecutor({ llm, toolCalls }: Envelope): TranscriptStep[] {
  if (!llm && !recordsIn(toolCalls).length) return [];
  const { name, said } = fieldsOf(llm);
  const passages = isBlank(said) ? [] : [{ label: "executor's word", text: displayText(said), printed: false }];
  const calls = clientCalls(toolCalls);
  return [{ id: "executor", input: displayText(name), ending: "", troubled: false, passages, calls }];
}

const isBlank = (value: unknown) => (value ?? "") === "" || (Array.isArray(value) && !value.length);

const toTexts = (values: [string, unknown][], printed: boolean) =>
  values.flatMap(([label, value]) => (isBlank(value) ? [] : [{ label, text: displayText(value).trimEnd(), printed }]));

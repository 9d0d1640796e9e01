import type { StepKind } from "./step-kind.ts";

export const claudeSteps: Record<string, StepKind> = {};

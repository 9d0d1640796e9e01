import type { StepKind } from "./step-kind.ts";

export const agentSteps: Record<string, StepKind> = {};

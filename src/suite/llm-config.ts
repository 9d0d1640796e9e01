import * as z from "zod";

export const llmSchema = z.strictObject({});

export type LlmConfig = z.infer<typeof llmSchema>;

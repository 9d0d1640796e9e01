import * as z from "zod";
import { commandSchema } from "./values.ts";

export const targetSchema = z.strictObject({
  command: commandSchema.describe("Starts the system."),
});

export type Target = z.infer<typeof targetSchema>;

import * as z from "zod";
import { configSchema } from "../../core/formats/config.ts";
import { scriptSchema } from "../../core/formats/script.ts";
import { SCHEMA_FILES, SCHEMA_MARK } from "./files/shipped.ts";

function render(schema: z.ZodType, title: string): string {
  // Editors check what the user types, not what ft makes of it, and all of them know draft 7.
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input", target: "draft-7" });
  return `${JSON.stringify({ $schema, $comment: SCHEMA_MARK, title, ...rest }, null, 2)}\n`;
}

/** The files of `schemas/`, by name. `npm run schemas` writes them. */
export const jsonSchemas = () => ({
  [SCHEMA_FILES.config]: render(configSchema, "ft.yaml"),
  [SCHEMA_FILES.script]: render(scriptSchema, "script.yaml"),
});

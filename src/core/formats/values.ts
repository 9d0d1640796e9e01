import * as z from "zod";

/** `validate` gives any `z.string()` the text that was typed. This one also tells editors that `8080` is welcome. */
const textSchema = z.string().meta({ type: ["string", "number", "boolean"] });

/** Text that may be left out after its key, as in `DEBUG:`. */
export const textOrEmptySchema = z.union([textSchema, z.literal("")]);

export const textMapSchema = z.record(z.string(), textOrEmptySchema);

/** Text, or a value that is written as JSON. */
export const fileContentSchema = z.union([textOrEmptySchema, z.array(z.unknown()), z.record(z.string(), z.unknown())]);

/** A list is argv; a string goes to the shell. */
export const commandSchema = z.union([z.string().min(1), z.array(textSchema).min(1)]);

export type Command = z.infer<typeof commandSchema>;

/** The keys of every step that starts a process. */
export const launchKeys = {
  command: commandSchema.describe("A list is argv; a string goes to the shell."),
  cwd: z.string().optional().describe("The working folder, relative to the workspace."),
  env: textMapSchema.optional().describe("Variables added to the environment."),
  model: z.boolean().optional().describe("Points the backend's SDK at the model server, and records the requests."),
};

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)$/;
const DURATION_HELP = "write a duration with its unit, such as 500ms, 10s or 2m";

/** `10s` as milliseconds. A bare number is refused, since its unit would be a guess. */
export const durationSchema = z
  .string(DURATION_HELP)
  .regex(DURATION, DURATION_HELP)
  .transform((text) => {
    const [, amount, unit] = DURATION.exec(text) as unknown as [string, string, string];
    return Math.min(Number(amount) * (MILLISECONDS[unit] as number), 2 ** 31 - 1);
  });

/** A JavaScript regular expression. Leading flags go in a group, as in `(?i)error`. */
export function compilePattern(pattern: string, extraFlags = ""): RegExp {
  const flags = /^\(\?([ims]+)\)/.exec(pattern);
  const unicode = /\\[pP]\{|\\u\{/.test(pattern) ? "u" : "";
  return new RegExp(
    pattern.slice(flags?.[0].length ?? 0),
    [...new Set((flags?.[1] ?? "") + extraFlags + unicode)].join(""),
  );
}

function compiles(pattern: string): boolean {
  try {
    compilePattern(pattern);
    return true;
  } catch {
    return false;
  }
}

export const patternSchema = z
  .string()
  .min(1)
  .refine(compiles, "not a valid regular expression")
  // JavaScript takes these for plain text, so the pattern would never match.
  .refine(
    (pattern) => !/\\[AZzh]|\[:\w+:\]|^\/[^/]+\/(i|g|gi|ig)$/.test(pattern.replaceAll("\\\\", "")),
    "not JavaScript's syntax: write ^ and $ for anchors, [0-9] for a class, and (?i) first for a flag",
  );

/** One value or several, read as a list. */
export const listOf = <T extends z.ZodType<string>>(item: T) =>
  z.union([item, z.array(item).min(1)]).transform((value): string[] => [value as string | string[]].flat());

import { join } from "node:path";
import * as z from "zod";
import { parseJson } from "../../core/formats/json.ts";
import { isSlug } from "../../core/formats/layout.ts";
import { ASSERTION_STATUSES } from "../../core/formats/verdict.ts";
import { MARKS } from "../../core/rules/mark.ts";
import { FileError } from "../../util/errors.ts";
import { readIfPresent } from "../../util/files.ts";
import { isRecord } from "../../util/json.ts";

export const RUN_INDEX = "ft-run.json";
export const RUN_INDEX_FORMAT = 1;

const innerPath = z.string().refine((path) => path.split(/[\\/]/).every((part) => part && part !== ".."));
const outcome = {
  mark: z.enum(MARKS).exclude(["N/A"]),
  message: z.string(),
  /** Stands beside the mark `BLOCKED`, which is all that a release without this key reads. */
  notApplicable: z.string().optional(),
};

const trialSchema = z.object({
  ...outcome,
  files: z.array(z.object({ path: innerPath, kind: z.enum(["raw", "report", "verdict"]), rawName: z.string() })),
  /** No notes: those of sealed criteria must not be stored in clear. */
  assertions: z.array(z.object({ id: z.string(), status: z.enum(ASSERTION_STATUSES) })),
});

const rateSchema = z.object({
  trials: z.int(),
  passes: z.int(),
  needed: z.int(),
  rate: z.number(),
  interval: z.tuple([z.number(), z.number()]),
  passK: z.array(z.number()),
});

const scenarioSchema = z
  .object({
    slug: z.string().refine(isSlug),
    column: z.string(),
    ...outcome,
    repeat: rateSchema.optional(),
    trials: z.array(trialSchema),
  })
  .refine(({ mark, trials }) => trials.some((trial) => trial.mark === mark));

const indexSchema = z.object({
  format: z.literal(RUN_INDEX_FORMAT),
  suite: innerPath,
  scenarios: z.array(scenarioSchema),
});

/** What `ft run --out` leaves beside the reports, so that they can be read without a STATE.md. */
export type RunIndex = z.infer<typeof indexSchema>;
export type KeptTrial = z.infer<typeof trialSchema>;

export function readRunIndex(folder: string): RunIndex {
  const file = join(folder, RUN_INDEX);
  const nextStep = "Name a folder made by `ft run --out`, or make it again.";
  const bytes = readIfPresent(file);
  if (!bytes) throw new FileError(file, undefined, "not found", nextStep);
  const index = parseJson(bytes, file, nextStep);
  if (isRecord(index) && Number(index.format) > RUN_INDEX_FORMAT) {
    throw new FileError(file, undefined, `has format ${index.format}, from a newer ft`, "Upgrade ft.");
  }
  const { data } = indexSchema.safeParse(index);
  if (!data) throw new FileError(file, undefined, "is not the index of a run", nextStep);
  return data;
}

import * as z from "zod";
import { BACKENDS, TIERS } from "../formats/settings.ts";
import { ID_PATTERN } from "../formats/spec.ts";
import { findSlip } from "./check-slips.ts";
import { pathSchema } from "./json-path.ts";
import { OPERATORS, shapeOf } from "./operators.ts";
import { snapshotKeys } from "./snapshot.ts";

const bareCheck = z.strictObject({ path: pathSchema, raw: z.string().optional(), ...shapeOf(OPERATORS) });

export type Check = z.infer<typeof bareCheck>;

const namesATest = (check: object) => Object.keys(check).some((key) => key in OPERATORS);

/** A check that a ruling cites. One in a fence goes through read-checks.ts, which can also name its line. */
export const checkSchema = bareCheck.refine(namesATest, "has a path but no test").superRefine((check, context) => {
  const found = findSlip(check);
  if (found) context.addIssue({ code: "custom", path: [...found.path], message: found.slip.join(". ") });
});

/** One entry of a `yaml checks` fence: a check, or without a path the tiers, backends or hint of the whole ID. */
export const entrySchema = bareCheck
  .extend({
    id: z.string().regex(ID_PATTERN, "not an ID such as A1").optional(),
    path: pathSchema.optional(),
    tiers: z.array(z.enum(TIERS)).min(1).optional(),
    backends: z.array(z.enum(BACKENDS)).min(1).optional(),
    hint: z.string().optional(),
    ...snapshotKeys,
  })
  .refine((entry) => !entry.snapshot || !namesATest(entry), "has a snapshot beside another test; give each an entry")
  .refine((entry) => !entry.ignore || entry.snapshot, "has `ignore`, which goes only with `snapshot`")
  .refine((entry) => entry.path === undefined || namesATest(entry) || entry.snapshot, "has a path but no test")
  .refine(
    (entry) =>
      entry.path !== undefined ||
      (!namesATest(entry) && !entry.snapshot && (entry.tiers ?? entry.backends ?? entry.hint)),
    "has no path",
  )
  .refine(
    (entry) => entry.path !== undefined || entry.id !== undefined,
    "has no path, and no `id` to which it would apply",
  );

export type Entry = z.infer<typeof entrySchema>;

/** `count: 0` also passes when the evidence is missing, so it proves something only beside a check that does not. */
export const provesPresence = (check: Pick<Check, "count" | "raw">, absence: Pick<Check, "raw">) =>
  check.count !== 0 && (check.raw ?? "") === (absence.raw ?? "");

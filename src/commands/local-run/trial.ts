import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { editState } from "../../core/formats/edit-state.ts";
import { isSlug } from "../../core/formats/layout.ts";
import { holdsKeys } from "../../core/redact/env-files.ts";
import { chooseSlugs } from "../../core/rules/choose-slugs.ts";
import type { RowResult } from "../../core/rules/mark.ts";
import { share } from "../../git/fast-forward.ts";
import { createThrowaway, THROWAWAY_BRANCH } from "../../git/throwaway.ts";
import { openSide } from "../../remote/snapshot.ts";
import { type Suite, suiteAt } from "../../suite/locate.ts";
import { EXIT, invalid } from "../../util/errors.ts";
import { createTempFolder, type TempFolder } from "../../util/temp-folder.ts";
import { type ExecRequest, serveHandoff } from "../executor/exec.ts";
import { handOver } from "../leader/hand-over.ts";
import type { AskForRulings } from "../leader/rulings.ts";
import { giveVerdicts } from "../leader/verdict.ts";
import { findScenarios } from "./select.ts";

export interface TrialRequest extends Omit<ExecRequest, "original"> {
  askForRulings?: AskForRulings | undefined;
  showSealed?: boolean | undefined;
}

/** One pass through the whole loop. Its folder lasts until ft ends, unless it is kept. */
export interface Trial {
  results: RowResult[];
  /** The suite in the throwaway repository, with the reports and verdicts. */
  judged: Suite;
  folder: TempFolder;
}

/** Bridge, exec and verdict in a throwaway repository. The user's own is only read. */
export async function runTrial(suite: Suite, request: TrialRequest): Promise<Trial> {
  const { layout, context } = suite;
  const { state, unlisted, slugs, hasSpec } = findScenarios(suite);
  const chosen = chooseSlugs(request.words, slugs);
  const words = chosen.filter(hasSpec);
  if (!words.length) {
    const cause = chosen.length
      ? `${layout.spec(chosen[0] as string)} does not exist`
      : `${suite.name} has no scenarios`;
    throw invalid(cause, "Add a scenario with `ft new <name>`.");
  }

  const wanted = { required: layout.state, needed: request.inPlace ? suite.name : undefined, leaveOut: holdsKeys };
  const folder = createTempFolder(context, "run");
  const root = join(folder.path, "leader");
  const checkout = await createThrowaway(root, suite, wanted, () => {
    const statuses = new Map(slugs.map((slug) => [slug, "pending" as const]));
    writeFileSync(
      join(root, layout.state),
      editState(state, { holder: "leading", branch: THROWAWAY_BRANCH, statuses, added: unlisted }),
    );
    // Both sides are this user, so there is nobody to name.
    for (const path of [layout.handoff, layout.reports, layout.signers])
      rmSync(join(root, path), { recursive: true, force: true });
  });
  const judged = suiteAt(context, root, suite.name);
  const side = await openSide(judged, { checkout });
  const { target, backend, driver, tier, sandbox, askForRulings } = request;
  await handOver(side, { words, rerun: false, lang: "en", target, backend, driver, tier, sandbox });
  await serveHandoff(side, { ...request, words, original: suite });
  const verdicts = new Map(
    (await giveVerdicts(side, { words, keepGoing: true, askForRulings, showSealed: request.showSealed })).map((row) => [
      row.slug,
      row,
    ]),
  );
  await share(checkout);

  const absent = (slug: string): RowResult => {
    return {
      slug,
      status: "pending",
      exitCode: EXIT.undecided,
      message: isSlug(slug)
        ? `Not run: ${layout.spec(slug)} does not exist.`
        : "Not run: name its folder with letters, digits, - and _ only.",
    };
  };
  return { results: chosen.map((slug) => verdicts.get(slug) ?? absent(slug)), judged, folder };
}

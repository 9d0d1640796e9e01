import { existsSync, lstatSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import * as z from "zod";
import { copyFixture } from "../fixtures.ts";
import { locate, PLACE_HELP, staysInside } from "./places.ts";
import { StepFailure, type StepKind } from "./step-kind.ts";

export const fixtureStep: StepKind<string> = {
  schema: z.string().min(1).refine(staysInside, "name a folder under the suite's fixtures/"),
  async run(name, { scenario }) {
    const { suite, suiteName } = scenario.job;
    const folder = join(suite, "fixtures", name);
    if (!existsSync(folder)) throw new StepFailure("blocked", `there is no folder ${suiteName}/fixtures/${name}`);
    return { paths: copyFixture(folder, scenario.workspace, scenario.lookup) };
  },
};

/** Whether writing to the path would follow a link out of the root. */
function leadsOutside(path: string, root: string): boolean {
  let present = path;
  while (!lstatSync(present, { throwIfNoEntry: false })) present = dirname(present);
  return !existsSync(present) || !(realpathSync(present) + sep).startsWith(root + sep);
}

export const writeStep: StepKind<Record<string, unknown>> = {
  schema: z.record(z.string(), z.unknown(), "write a mapping from path to content").superRefine((files, context) => {
    for (const path of Object.keys(files)) {
      if (!staysInside(path)) context.addIssue({ code: "custom", path: [path], message: PLACE_HELP });
    }
  }),
  async run(files, { scenario }) {
    for (const [place, content] of Object.entries(files)) {
      const { root, path } = locate(place, scenario);
      const target = join(root, path);
      if (leadsOutside(target, root)) throw new StepFailure("blocked", `${place} is behind a link that leads outside`);
      mkdirSync(dirname(target), { recursive: true });
      const text =
        content && typeof content === "object" ? `${JSON.stringify(content, null, 2)}\n` : `${content ?? ""}`;
      writeFileSync(target, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
    return { paths: Object.keys(files) };
  },
};

import { describeNotApplicable } from "../../core/formats/format-verdict.ts";
import { parseState } from "../../core/formats/state.ts";
import { explainStanding, markOfStanding } from "../../core/rules/mark.ts";
import type { Standing } from "../../core/rules/standing.ts";
import { readStateFile, type Suite } from "../../suite/locate.ts";
import { listReportFiles, readStatus } from "../../suite/status.ts";
import type { Assessment, Source } from "./source.ts";

const WAITING: Record<string, string> = {
  pending: "No run has been submitted.",
  done: "The evidence is in, and waits for a verdict.",
};

export function assessStanding(standing: Standing): Assessment {
  const mark = markOfStanding(standing);
  const { notApplicable } = standing;
  if (notApplicable) return { mark, message: describeNotApplicable(notApplicable), notApplicable };
  const notes = standing.blocked ? "" : explainStanding(standing);
  const sentence = notes && `${notes.charAt(0).toUpperCase()}${notes.slice(1).replace(/\.$/, "")}.`;
  return { mark, message: [WAITING[mark], sentence].filter(Boolean).join(" ") };
}

/** The working tree's rows, as `ft status` sees them. */
export function openCheckoutSource(suite: Suite): Source {
  const { rows } = parseState(readStateFile(suite), suite.layout.state);
  const files = listReportFiles(suite, rows);
  let standings: Promise<Map<string, Standing>> | undefined;
  const assess = async (slug: string) => {
    standings ??= readStatus(suite).then(({ scenarios }) => new Map(scenarios.map((row) => [row.slug, row])));
    return assessStanding((await standings).get(slug) as Standing);
  };
  const cells = [...rows.keys()].map((slug) => {
    const run = { slug, root: suite.root, files: files.get(slug) ?? [], assess: () => assess(slug) };
    return { slug, column: "", run };
  });
  return { context: suite.context, name: suite.name, suite, cells };
}

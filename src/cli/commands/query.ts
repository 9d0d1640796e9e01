import type { Command } from "commander";
import {
  type CellOptions,
  chooseCell,
  openSource,
  placeOf,
  type SourceOptions,
} from "../../report/gather/open-source.ts";
import type { Context } from "../../util/context.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { addRunChoice } from "../common/options.ts";
import { explainSelection, formatSelection, queryEvidence } from "../terminal/query.ts";

type Options = CommonOptions & SourceOptions & CellOptions & { raw?: string };

export const define = (command: Command) =>
  addRunChoice(
    command.argument("<scenario>", "a slug or a number").argument("<path>", "a JSONPath, such as '$.steps.*.exitCode'"),
  ).option("--raw <name>", "query <slug>.<name>.raw.json");

export async function run([word = "", path = ""]: string[], options: Options, context: Context): Promise<Reply> {
  const cell = chooseCell(openSource(context, [word], options), options);
  const selection = queryEvidence(cell.run, path, options.raw ?? "");
  const place = placeOf(cell);
  context.notice(`${place && `In ${place}: `}${explainSelection(selection)}`);
  return {
    json: {
      slug: cell.slug,
      path,
      nodes: selection.nodes.map((node) => ({ path: node.getPath(), value: node.value })),
      lacking: selection.lacking.map((node) => node.getPath()),
      incomplete: selection.doubt !== undefined,
      slips: selection.slips.flatMap(({ mistake, detail }) => (mistake ? [detail] : [])),
    },
    text: options.json ? "" : formatSelection(selection),
  };
}

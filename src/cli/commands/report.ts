import { lstatSync, writeFileSync } from "node:fs";
import { extname } from "node:path";
import { type Command, Option } from "commander";
import { FORMAT_NAMES, FORMATS, type FormatName, formatReport } from "../../report/formats.ts";
import { openSource, type SourceOptions } from "../../report/gather/open-source.ts";
import { gatherResults } from "../../report/gather/results.ts";
import type { Context } from "../../util/context.ts";
import { invalid } from "../../util/errors.ts";
import { writeAtomically } from "../../util/files.ts";
import { printable } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { addSource } from "../common/options.ts";
import { paintTally } from "../terminal/paint.ts";

type Options = CommonOptions & SourceOptions & { format?: FormatName; out?: string };

export const define = (command: Command) =>
  addSource(command.argument("[scenario...]", "slugs, numbers, or all (the default)"))
    .addOption(new Option("--format <format>", "default: by --out's extension, or else markdown").choices(FORMAT_NAMES))
    .option("--out <file>", "write it there, not on stdout");

const formatFor = (out = "") => FORMAT_NAMES.find((name) => extname(FORMATS[name].file) === extname(out).toLowerCase());

function save(out: string, content: string): void {
  const present = lstatSync(out, { throwIfNoEntry: false });
  if (present?.isDirectory()) throw invalid(`${out} is a folder`, "Give --out the name of a file.");
  // A rename would replace a link or a pipe, not write to it.
  if (present && !present.isFile()) writeFileSync(out, content);
  else writeAtomically(out, content);
}

export async function run(words: string[], options: Options, context: Context): Promise<Reply> {
  const { out, format = formatFor(out) ?? "markdown" } = options;
  const results = await gatherResults(openSource(context, words, options));
  const content = await formatReport(format, results);
  if (!out) return { json: { format, content }, text: content };
  save(out, content);
  return {
    json: { format, file: out },
    text: `Wrote ${printable(out)}: ${paintTally(results.runs.map(({ mark }) => mark))}.`,
  };
}

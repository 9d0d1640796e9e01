import { type Command, Option } from "commander";
import { type AskForRulings, rulingsFromFile, rulingsFromJudge } from "../../commands/leader/rulings.ts";
import { addDiagnosis, giveVerdicts } from "../../commands/leader/verdict.ts";
import { parseJson } from "../../core/formats/json.ts";
import type { LlmName } from "../../core/formats/settings.ts";
import { readText } from "../../core/formats/text.ts";
import { meansAll } from "../../core/rules/choose-slugs.ts";
import { exitOfRows, nothingApplied } from "../../core/rules/mark.ts";
import { openSide } from "../../remote/snapshot.ts";
import { ftCommand, locateSuite, type Suite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { FileError, invalid } from "../../util/errors.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { judgeOption, readInput, showSealedOption, wholeNumber } from "../common/options.ts";
import { formatResults, formatWorksheet } from "../terminal/results.ts";
import { describeUnlisted } from "../terminal/status.ts";

interface Options extends CommonOptions {
  keepGoing?: boolean;
  showSealed?: boolean;
  rulings?: string;
  actions?: string;
  judge?: LlmName;
  reproduce?: number;
}

const sampleSize = (text: string) => (text === "all" ? Number.POSITIVE_INFINITY : wholeNumber(text));

export const define = (command: Command) =>
  command
    .argument("<scenario...>", "slugs, numbers, or all")
    .option("--keep-going", "do not stop at the first FAIL")
    .addOption(
      new Option("--reproduce [=n]", "run the steps again here, or a random sample of n, and compare")
        .preset("all")
        .argParser(sampleSize),
    )
    .addOption(showSealedOption())
    .option("--rulings <file>", "rulings on one scenario's prose IDs, as JSON (- for stdin)")
    .addOption(judgeOption().conflicts("rulings"))
    .option("--actions <file>", "add a diagnosis to one verdict's proposed actions (- for stdin)");

/** A file whose text will be pushed. */
async function readScanned(path: string, suite: Suite) {
  const input = await readInput(path);
  (await import("../../commands/leader/secrets.ts")).refuseLeadersSecrets(suite, input);
  return input;
}

async function readRulings(path: string, suite: Suite): Promise<AskForRulings> {
  const { bytes, file } = await readScanned(path, suite);
  const nextStep =
    'Write a list: [{"id": "A1", "status": "OK", "note": "…", "evidence": [{"path": "$.…", "quote": "…"}]}].';
  const rulings = parseJson(bytes, file, nextStep);
  if (!Array.isArray(rulings)) throw new FileError(file, undefined, "is not a list of rulings", nextStep);
  return rulingsFromFile(rulings, file);
}

async function readDiagnosis(path: string, suite: Suite): Promise<string> {
  const { bytes, file } = await readScanned(path, suite);
  const text = readText(bytes, file);
  if (!text.trim()) throw new FileError(file, undefined, "is empty", "Write the diagnosis in it, with file:line.");
  return text;
}

async function createReproducer(size: number, context: Context) {
  const { Reproducer } = await import("../../commands/leader/reproduce.ts");
  return new Reproducer(size, (await import("../terminal/progress.ts")).progressIn(context));
}

export async function run(words: string[], options: Options, context: Context): Promise<Reply> {
  const { rulings, actions, judge, keepGoing, showSealed, reproduce } = options;
  if ((rulings || actions) && (meansAll(words) || words.length > 1)) {
    throw invalid(`--${rulings ? "rulings" : "actions"} is for one scenario`, "Name just that one.");
  }
  if (rulings === "-" && actions === "-")
    throw invalid("only one of --rulings and --actions can read stdin", "Put the other in a file.");
  const suite = locateSuite(context, options.dir);
  const askForRulings = rulings ? await readRulings(rulings, suite) : judge && rulingsFromJudge(judge, suite);
  const diagnosis = actions && (await readDiagnosis(actions, suite));
  const side = await openSide(suite);
  let unlisted: string[] = [];
  const onUnlisted = (folders: string[]) => {
    unlisted = folders;
  };
  const reproducer = reproduce ? await createReproducer(reproduce, context) : undefined;
  const results = await giveVerdicts(side, { words, keepGoing, showSealed, askForRulings, onUnlisted, reproducer });
  const [first] = results;
  if (diagnosis && first?.assertions && !first.worksheet) {
    await addDiagnosis(side, first.slug, diagnosis);
    context.notice(`The diagnosis is in ${suite.layout.verdict(first.slug)}.`);
  } else if (diagnosis) {
    context.notice("The diagnosis was not added, since there is no verdict yet.");
  }
  const worksheets = results.flatMap((row) =>
    row.worksheet ? [formatWorksheet(row, row.worksheet, ftCommand(suite, "verdict", row.slug))] : [],
  );
  return {
    json: {
      scenarios: results,
      ...(nothingApplied(results) && { nothingApplied: true }),
      ...(unlisted.length && { unlisted }),
    },
    text: [formatResults(results), ...worksheets, ...describeUnlisted(unlisted)].join("\n\n"),
    exitCode: exitOfRows(results),
  };
}

import type { Spec } from "../../../core/formats/spec.ts";
import type { Criteria, Criterion } from "../../../core/grading/criteria.ts";
import { OPERATORS, rowsIn } from "../../../core/grading/operators.ts";
import type { Finding } from "../lint-scenario.ts";

const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const SHORTEST_TEXT = 4;

/** The values that a test asks for. What it rules out (`not`, `none`) is no answer. */
function wantedValues(test: unknown): unknown[] {
  if (Array.isArray(test) || !(test instanceof Object)) return [test];
  return rowsIn(OPERATORS, test).flatMap(({ row, operand }) => (row.statesWanted ? wantedValues(operand) : []));
}

/** In prose, a value is a number, or text in quotes or backticks. */
function valuesInProse(prose: string): unknown[] {
  const quoted = [...prose.matchAll(/`([^`]+)`|"([^"]+)"/g)].map(([, code, text]) => code ?? text);
  const numbers = prose.match(/(?<![\w.])\d+(?:\.\d+)?(?!\w)/g) ?? [];
  return [...quoted, ...numbers.map(Number)];
}

function mentions(text: string, value: string): boolean {
  const escaped = value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}_]|\\d\\.)${escaped}(?![\\p{L}\\p{N}_]|\\.\\d)`, "u").test(text);
}

function givesAway(desc: string, { checks, prose }: Criterion, instructions: string): boolean {
  const paths = checks.map(({ path }) => path).join(" ");
  const isTold = (value: unknown): boolean => {
    if (Array.isArray(value)) return value.length > 0 && value.every(isTold);
    if (typeof value === "number" || typeof value === "bigint") {
      const word = NUMBER_WORDS[Number(value)];
      return mentions(desc, String(value)) || (word !== undefined && mentions(desc.toLowerCase(), `exactly ${word}`));
    }
    const text = typeof value === "string" ? value.trim() : "";
    // A word that the steps or the path use is the subject of the ID, not its answer.
    return text.length >= SHORTEST_TEXT && mentions(desc, text) && !mentions(`${instructions} ${paths}`, text);
  };
  return (checks.length ? checks.flatMap(wantedValues) : valuesInProse(prose)).some(isTold);
}

/** The descriptions that tell the executor what is expected. The warning does not say which word. */
export function findGiveaways(spec: Spec, criteria: Criteria): Finding[] {
  return spec.assertions.flatMap(({ id, desc, line }) => {
    const criterion = criteria.byId.get(id);
    if (!criterion || !givesAway(desc, criterion, spec.steps?.text ?? "")) return [];
    const message = `${id}'s description gives away an expected value. Name what to record, not what it should be.`;
    return [{ file: spec.file, line, id, kind: "giveaway", message }];
  });
}

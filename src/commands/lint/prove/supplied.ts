import { isEnvelope, type Raws } from "../../../core/formats/evidence.ts";
import type { Check } from "../../../core/grading/check.ts";
import type { Location } from "../../../core/grading/walk.ts";
import { isRecord, stringifyJson } from "../../../util/json.ts";
import type { Weakness } from "./can-fail.ts";
import { leavesOf, mutated, operandReads, passes, placesOf, rawOf, selected } from "./mutate.ts";

/** What the test itself fed to the system. */
export interface Supplied {
  /** The texts of script.yaml, for evidence that does not repeat them. */
  scriptTexts: string[];
  /** Whether the spec or a fixture holds this token, so that the system can get it without the script. */
  isPlanted(token: string): boolean;
}

/** Under these keys, scripted text shows that the system acted: it ran the call, or sent the text to a model. */
const SHOWS_ACTION = new Set(["requests", "results", "content", "paths", "toolCalls", "pages", "received"]);

/** The lines that the script had the model say. */
export function linesSpokenIn(raws: Raws, scriptTexts: string[]): string[] {
  const isSpeech = (place: Location) =>
    place.includes("scripted") && !place.includes("calls") && !["kind", "stop"].includes(String(place.at(-1)));
  const texts = [...raws.values()]
    .flatMap((raw) => [...leavesOf(raw)])
    .flatMap(([place, leaf]) => (typeof leaf === "string" && isSpeech(place) ? [leaf] : []));
  const lines = [...texts, ...scriptTexts].flatMap((text) => text.split("\n").map((line) => line.trim()));
  return [...new Set(lines)].filter(Boolean);
}

function mayEcho(raw: unknown, place: Location): boolean {
  if (place.at(-1) !== "assistant" && place.some((key) => SHOWS_ACTION.has(String(key)))) return false;
  // A step in which no model spoke, such as a look at the disk, shows what was done.
  return !isEnvelope(raw) || raw.steps?.[String(place[1])]?.scripted !== undefined;
}

/** Whether the check still passes when all that it reads is cut down to the script's own lines. */
function restsOnEcho(check: Check, raws: Raws, { scriptTexts: lines }: Supplied): boolean {
  const nodes = selected(check, raws);
  const raw = rawOf(check, raws);
  const echoing = nodes.filter(({ value, location }) => typeof value === "string" && mayEcho(raw, location));
  if (!echoing.length) return false;
  const keepEcho = (value: unknown) =>
    lines
      .filter((line) => String(value).includes(line))
      .sort((a, b) => String(value).indexOf(a) - String(value).indexOf(b))
      .join("\n");
  const silent = mutated(check, raws, placesOf(nodes), (value) => (typeof value === "string" ? "" : value));
  if (passes(check, silent)) return false;
  let onlyEcho = silent;
  for (const { location, value } of echoing) onlyEcho = mutated(check, onlyEcho, [location], () => keepEcho(value));
  return passes(check, onlyEcho);
}

/** If only the script holds a token, a check for that token is meant to test the echo. */
function testsTheEcho(check: Check, raws: Raws, { isPlanted }: Supplied): boolean {
  const raw = rawOf(check, raws);
  const tokens = isEnvelope(raw) && isRecord(raw.tokens) ? Object.entries(raw.tokens) : [];
  // A `${tokens.NAME}` has been replaced by its value.
  if (tokens.some(([name, value]) => !isPlanted(name) && stringifyJson(check).includes(value))) return true;
  return operandReads(check)
    .flatMap((read) => selected(read, raws))
    .some(({ location: [section, name] }) => section === "tokens" && !isPlanted(String(name)));
}

/** A wide path, such as `$..text`, takes in scripted text along with the system's. */
function passesOnScriptAlone(check: Check, raws: Raws): boolean {
  const nodes = selected(check, raws);
  const own = nodes.filter(({ location, value }) => !location.includes("scripted") && !isRecord(value));
  if (!check.some || own.length === nodes.length || !own.length) return false;
  const { path, raw, some } = check;
  const without = mutated(check, raws, placesOf(own), () => null);
  return passes({ path, raw, some }, without);
}

export function findSuppliedAnswer(check: Check, raws: Raws, supplied: Supplied): Weakness | undefined {
  const reads = [check, ...operandReads(check)].flatMap((read) => {
    const byFt = isEnvelope(rawOf(read, raws));
    return selected(read, raws).map(({ location }) => ({
      scripted: location.includes("scripted"),
      ownNote: byFt && (location[0] === "tokens" || location[0] === "ft"),
    }));
  });
  const instead = "Check what the system did: its requests, its tools' results or its files.";
  if (reads.length && reads.every(({ scripted, ownNote }) => scripted || ownNote)) {
    return reads.some(({ scripted }) => scripted)
      ? { kind: "scripted", problem: `reads only text that the script supplied. ${instead}` }
      : { kind: "not-the-system", problem: `reads only what ft itself wrote. ${instead}` };
  }
  if (passesOnScriptAlone(check, raws)) {
    return { kind: "scripted", problem: `passes on text that the script supplied alone. ${instead}` };
  }
  if (!restsOnEcho(check, raws, supplied) || testsTheEcho(check, raws, supplied)) return undefined;
  const way = "To test the echo itself, script a token that nothing else holds.";
  return { kind: "echo", problem: `passes on a mere echo of the script's text. ${instead} ${way}` };
}

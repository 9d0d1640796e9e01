import type { ShownCall } from "../../runner/scenario/step-kind.ts";
import { stringifyJson } from "../../util/json.ts";
import { displayText, plural, seconds, shorten } from "../../util/text.ts";
import type { RunView } from "../gather/run-view.ts";
import type { TranscriptStep } from "../gather/transcript.ts";
import { block, type Content, fold, markup } from "./markup.ts";

const LONGEST = { passage: 12_000, call: 3000, screen: 30_000, file: 100_000 };
const MOST_CALLS = 300;
const MOST_PASSAGES = 60;

const more = (count: number) => count > 0 && markup`<p class="note">${count} more are not shown.</p>`;

const screenBlock = ({ text, title }: NonNullable<TranscriptStep["screen"]>) =>
  markup`<figure><figcaption>screen${title && markup`<b>${shorten(title, 240)}</b>`}</figcaption>${block(text, LONGEST.screen, "screen")}</figure>`;

function step({ id, kind, input, ending, troubled, passages, screen }: TranscriptStep): Content {
  const texts = passages.slice(0, MOST_PASSAGES).map(({ label, text, printed }) => {
    const caption = label !== "output" && markup`<small>${label}</small>`;
    return [caption, block(text, LONGEST.passage, printed ? "" : "recorded")];
  });
  const heading = [
    markup`<b>${id}</b>`,
    kind && kind !== id && markup`<i>${kind}</i>`,
    markup`<span>${shorten(input ?? "", 600)}</span>`,
    ending && markup`<em class="${troubled && "bad"}">${ending}</em>`,
  ];
  return markup`<div class="step"><p>${heading}</p>${texts}${more(passages.length - MOST_PASSAGES)}${screen && screenBlock(screen)}</div>`;
}

/** Drawn in SVG, whose attributes the page's policy allows where an inline style would be refused. */
function bar({ fromMs, toMs = fromMs, trouble }: ShownCall, start: number, span: number): Content {
  if (fromMs === undefined || toMs === undefined) return undefined;
  const width = Math.max(1, ((toMs - fromMs) / span) * 99);
  const place = markup`x="${(((fromMs - start) / span) * 99).toFixed(1)}%" width="${width.toFixed(1)}%"`;
  const time = `${seconds(fromMs - start)} to ${seconds(toMs - start)}`;
  return markup`<svg role="img" aria-label="${time}"><rect class="${trouble && "bad"}" ${place} height="8" rx="2"><title>${time}</title></rect></svg>`;
}

function callRow(stepId: string, call: ShownCall, timing: Content): Content {
  const { tool, input, result, trouble, by } = call;
  const aside = trouble ?? (result === undefined && "no result");
  const summary = [
    markup`<small>${stepId}${by && by !== "main" && ` › ${by}`}</small>`,
    markup`<span><b>${tool}</b> ${aside && markup`<em>${aside}</em> `}${shorten(stringifyJson(input) ?? "", 160)}</span>`,
    timing,
  ];
  const texts = Object.entries({ Input: input, Result: result }).map(
    ([label, value]) =>
      value !== undefined && markup`<small>${label}</small>${block(displayText(value), LONGEST.call)}`,
  );
  return markup`<details class="call"><summary>${summary}</summary>${texts}</details>`;
}

function timeline({ transcript, mark }: RunView): Content {
  const all = transcript.flatMap(({ id, calls }) => calls.map((call) => ({ id, call })));
  if (!all.length) return undefined;
  const shown = all.slice(0, MOST_CALLS);
  const times = shown.flatMap(({ call }) => [call.fromMs ?? [], call.toMs ?? []].flat());
  const start = Math.min(...times);
  const span = Math.max(1, Math.max(...times) - start);
  const rows = shown.map(({ id, call }) => callRow(id, call, bar(call, start, span)));
  const timed = ` over ${seconds(span)}; a bar runs from one model request to the next`;
  const aside = plural(all.length, "call") + (times.length ? timed : "");
  return fold("Tool calls", aside, [rows, more(all.length - shown.length)], mark === "FAIL" && all.length <= 12);
}

export function evidenceSections(view: RunView): Content {
  const { transcript, narrative, evidence } = view;
  const terminal = markup`<div class="terminal">${transcript.map(step)}</div>`;
  const screens = transcript.filter(({ screen }) => screen).length;
  const aside = plural(transcript.length, "step") + (screens ? `, ${plural(screens, "screen")}` : "");
  return [
    timeline(view),
    transcript.length > 0 && fold("Transcript", aside, terminal),
    narrative && fold("The executor's report", "it decides nothing", block(narrative, LONGEST.passage)),
    evidence.map(({ file, value }) => fold("Evidence", file, block(stringifyJson(value, 2), LONGEST.file))),
  ];
}

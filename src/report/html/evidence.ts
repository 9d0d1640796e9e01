import { plural, shorten } from "../../support/words.ts";
import type { ToolCall } from "../gather/calls.ts";
import type { Dossier } from "../gather/dossier.ts";
import type { TranscriptStep } from "../gather/transcript.ts";
import { type Content, markup } from "../markup.ts";
import { asText, seconds } from "../text.ts";
import { block, fold } from "./parts.ts";

const LONGEST = { passage: 12_000, call: 3000, file: 100_000 };
const MOST_CALLS = 300;
const MOST_PASSAGES = 60;

const more = (count: number) => count > 0 && markup`<p class="note">${count} more are not shown.</p>`;

function step({ id, kind, input, ending, troubled, passages }: TranscriptStep): Content {
  const texts = passages.slice(0, MOST_PASSAGES).map(({ label, text, printed }) => {
    const caption = label !== "output" && markup`<small>${label}</small>`;
    return [caption, block(text, LONGEST.passage, printed ? "" : "recorded")];
  });
  return markup`<div class="step"><p><b>${id}</b>${kind !== id && kind && markup`<i>${kind}</i>`}<span>${shorten(input ?? "", 600)}</span>${
    ending && markup`<em class="${troubled && "bad"}">${ending}</em>`
  }</p>${texts}${more(passages.length - MOST_PASSAGES)}</div>`;
}

/** Drawn in SVG, whose attributes the page's policy allows where an inline style would be refused. */
function bar({ fromMs, toMs = fromMs, trouble }: ToolCall, start: number, span: number): Content {
  if (fromMs === undefined || toMs === undefined) return undefined;
  const width = Math.max(1, ((toMs - fromMs) / span) * 99);
  const place = markup`x="${(((fromMs - start) / span) * 99).toFixed(1)}%" width="${width.toFixed(1)}%"`;
  const time = `${seconds(fromMs - start)} to ${seconds(toMs - start)}`;
  return markup`<svg role="img" aria-label="${time}"><rect class="${trouble && "bad"}" ${place} height="8" rx="2"><title>${time}</title></rect></svg>`;
}

function timeline(transcript: TranscriptStep[]): Content {
  const all = transcript.flatMap(({ id, calls }) => calls.map((call) => ({ id, call })));
  if (!all.length) return undefined;
  const shown = all.slice(0, MOST_CALLS);
  const times = shown.flatMap(({ call }) => [call.fromMs ?? [], call.toMs ?? []].flat());
  const start = Math.min(...times);
  const span = Math.max(1, Math.max(...times) - start);
  const rows = shown.map(({ id, call }) => {
    const { tool, input, result, trouble, by } = call;
    const aside = trouble ?? (result === undefined && "no result");
    return markup`<details class="call"><summary><small>${id}${by !== "main" && by && ` › ${by}`}</small><span><b>${tool}</b> ${
      aside && markup`<em>${aside}</em> `
    }${shorten(JSON.stringify(input) ?? "", 160)}</span>${bar(call, start, span)}</summary>${
      input !== undefined && [markup`<small>Input</small>`, block(asText(input), LONGEST.call)]
    }${result !== undefined && [markup`<small>Result</small>`, block(result, LONGEST.call)]}</details>`;
  });
  const aside = `${plural(all.length, "call")}${times.length ? ` over ${seconds(span)}` : ""}`;
  return fold("Tool calls", aside, [rows, more(all.length - shown.length)]);
}

export const evidenceSections = ({ transcript, narrative, evidence }: Dossier): Content => [
  transcript.length > 0 &&
    fold("Transcript", plural(transcript.length, "step"), markup`<div class="terminal">${transcript.map(step)}</div>`),
  timeline(transcript),
  narrative && fold("The executor's report", "it decides nothing", block(narrative, LONGEST.passage)),
  evidence.map(({ file, value }) => fold("Evidence", file, block(JSON.stringify(value, null, 2), LONGEST.file))),
];

import { createHash } from "node:crypto";
import { tally } from "../../core/rules/mark.ts";
import { VERSION } from "../../util/package.ts";
import { failuresFirst, type Results } from "../gather/results.ts";
import type { RunView } from "../gather/run-view.ts";
import { Markup, markup } from "./markup.ts";
import { matrix } from "./matrix.ts";
import { header } from "./overview.ts";
import { resultCard } from "./result.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

/** Once the page is this long, further results keep only what went wrong. The most urgent come first. */
const FULL_DETAIL_CHARACTERS = 8_000_000;
const MOST_OPEN = 5;

const hashOf = (source: string) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

const POLICY = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; base-uri 'none'; form-action 'none'`;

/** One file that loads nothing. It reads the same with scripts off, but for the filter. */
export function formatHtml(results: Results): string {
  const { name, columns, runs } = results;
  const anchorOf = ({ slug, column }: RunView) => (column ? `${slug}~${columns.indexOf(column) + 1}` : slug);
  let length = 0;
  // A matrix gives each reason once, and a result that was set aside has nothing else to show.
  const listed = runs.filter(({ notApplicable }) => columns.length < 2 || !notApplicable);
  const cards = failuresFirst(listed).map((view, index) => {
    const open = runs.length === 1 || (index < MOST_OPEN && ["FAIL", "BLOCKED"].includes(view.mark));
    const card = resultCard(view, { anchor: anchorOf(view), open, inFull: length < FULL_DETAIL_CHARACTERS });
    length += card.source.length;
    return card;
  });
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${tally(runs.map(({ mark }) => mark))} · ${name}</title>
<style>${new Markup(STYLE)}</style></head>
<body>${header(results)}
<main>${matrix(results, anchorOf)}<h2>Results</h2><div class="results">
${cards}</div><p class="nothing" role="status"></p></main>
<footer>Made by ft ${VERSION} on ${new Date().toISOString().slice(0, 16).replace("T", " at ")} UTC.</footer>
<script>${new Markup(SCRIPT)}</script></body></html>\n`.source;
}

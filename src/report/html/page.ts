import { createHash } from "node:crypto";
import { VERSION } from "../../support/package.ts";
import type { Dossier } from "../gather/dossier.ts";
import { failuresFirst, type Results } from "../gather/results.ts";
import { Markup, markup } from "../markup.ts";
import { tally } from "../paint.ts";
import { header, matrix } from "./overview.ts";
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
  const { name, columns, dossiers } = results;
  const anchorOf = ({ slug, column }: Dossier) => (column ? `${slug}~${columns.indexOf(column) + 1}` : slug);
  let length = 0;
  const cards = failuresFirst(dossiers).map((dossier, index) => {
    const open = dossiers.length === 1 || (index < MOST_OPEN && ["FAIL", "BLOCKED"].includes(dossier.mark));
    const card = resultCard(dossier, { anchor: anchorOf(dossier), open, inFull: length < FULL_DETAIL_CHARACTERS });
    length += card.source.length;
    return card;
  });
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${tally(
    dossiers.map(({ mark }) => mark),
    String,
  )} · ${name}</title>
<style>${new Markup(STYLE)}</style></head>
<body>${header(results)}
<main>${matrix(results, anchorOf)}<h2>Results</h2><div class="results">
${cards}</div><p class="nothing" role="status"></p></main>
<footer>Made by ft ${VERSION} on ${new Date().toISOString().slice(0, 16).replace("T", " at ")} UTC.</footer>
<script>${new Markup(SCRIPT)}</script></body></html>\n`.source;
}

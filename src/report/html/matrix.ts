import { columnsOf, groupColumns, groupReasons, type ReasonGroup, talliedMarks } from "../gather/matrix.ts";
import type { Results } from "../gather/results.ts";
import type { RunView } from "../gather/run-view.ts";
import { badge, type Content, markup } from "./markup.ts";

/** No slug can be this, since a slug starts with a letter or digit. */
const reasonAnchor = (index: number) => `~reason-${index + 1}`;

function reasonList(reasons: ReasonGroup[]): Content {
  const items = reasons.map(({ reason, places }, index) => {
    const lines = places.map(
      ({ slugs, columns }) => markup`<dd>${slugs.join(", ")} <small>on ${columns.join(", ")}</small></dd>`,
    );
    const slugs = places.flatMap(({ slugs }) => slugs).join(" ");
    return markup`<div id="${reasonAnchor(index)}" data-name="${slugs}" data-marks="N/A"><dt>${reason}</dt>${lines}</div>\n`;
  });
  return reasons.length > 0 && markup`<h2>Not applicable</h2><dl class="reasons">${items}</dl>`;
}

/** Scenario by implementation. With one column the list of results already is this table. */
export function matrix({ rows, runs }: Results, anchorOf: (view: RunView) => string): Content {
  const columns = columnsOf(runs);
  if (columns.length < 2) return undefined;
  const groups = groupColumns(columns);
  const reasons = groupReasons(runs);
  const firsts = new Set(groups.map((group) => group.columns[0]?.label));
  const edge = (label: string) => firsts.has(label) && markup` class="first"`;

  const twoLines = columns.some(({ lower }) => lower);
  const uppers = groups.map(
    ({ name, versions, columns: { length } }) =>
      markup`<th class="first" scope="${twoLines ? "colgroup" : "col"}" colspan="${length}">${name}<small>${versions.join(", ")}</small></th>`,
  );
  const lowers = columns.map(({ label, lower }) => markup`<th scope="col"${edge(label)}><small>${lower}</small></th>`);
  const cell = (view: RunView) => {
    const { column, mark, repeat, notApplicable } = view;
    const rate = repeat && markup` <small>${repeat.passes}/${repeat.trials}</small>`;
    const anchor = notApplicable
      ? reasonAnchor(reasons.findIndex(({ reason }) => reason === notApplicable))
      : anchorOf(view);
    const title = [column, notApplicable].filter(Boolean).join(": ");
    return markup`<td${edge(column)}><a href="#${anchor}" title="${title}">${badge(mark)}${rate}</a></td>`;
  };
  const lines = rows.map((row) => {
    const { slug, title } = row[0] as RunView;
    const marks = row.map(({ mark }) => mark).join(" ");
    return markup`<tr data-name="${slug} ${title}" data-marks="${marks}"><th scope="row">${slug}</th>${row.map(cell)}</tr>\n`;
  });
  const tallies = talliedMarks(columns).map((mark) => {
    const counts = columns.map(({ label, counts }) => markup`<td${edge(label)}>${counts.get(mark) ?? 0}</td>`);
    return markup`<tr><th scope="row">${badge(mark)}</th>${counts}</tr>\n`;
  });
  return markup`<h2>Matrix</h2><div class="matrix${columns.length > 6 && " dense"}" tabindex="0" role="region" aria-label="Matrix"><table>
<thead><tr><th class="corner" scope="col" rowspan="${twoLines ? 2 : 1}">Scenario</th>${uppers}</tr>${twoLines && markup`<tr>${lowers}</tr>`}</thead>
<tbody>${lines}</tbody><tfoot>${tallies}</tfoot></table></div>${reasonList(reasons)}`;
}

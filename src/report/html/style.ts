export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --well: #f3f5f8; --line: #dfe3e9; --ink: #1a2029; --soft: #576170; --accent: #2b5fd0;
  --ok: #14713a; --ok-wash: #e2f5e8; --fail: #bd1f2b; --fail-wash: #fdeceb; --warn: #835400; --warn-wash: #fdf1d2;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #161b22; --well: #1d232d; --line: #2d3542; --ink: #e4e9f0; --soft: #9ba6b5; --accent: #7ba7ff;
    --ok: #5fd38a; --ok-wash: #14301f; --fail: #ff8a85; --fail-wash: #381b1e; --warn: #edbd55; --warn-wash: #352a10;
  }
}
.ok { --tone: var(--ok); --wash: var(--ok-wash); --sign: "✓" }
.fail { --tone: var(--fail); --wash: var(--fail-wash); --sign: "✕" }
.warn { --tone: var(--warn); --wash: var(--warn-wash); --sign: "!" }
.idle { --tone: var(--soft); --wash: var(--well); --sign: "–" }

* { box-sizing: border-box; min-width: 0 }
[hidden] { display: none !important }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px }
body {
  max-width: 70rem; margin: 0 auto; padding: 2rem 1.5rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", "Liberation Sans", sans-serif; overflow-wrap: anywhere;
}
h1, h3, h4, p, dl, dd, pre { margin: 0 }
h1 { margin-top: .6rem; font-size: 1.9rem; line-height: 1.2; letter-spacing: -.02em }
h2 { margin: 1.6rem 0 .5rem; color: var(--soft); font-size: .75rem; letter-spacing: .08em; text-transform: uppercase }
small, time, footer, .about, .note, .nothing { color: var(--soft); font-size: .85rem; font-weight: 400 }
footer, .nothing { margin-top: 1.25rem }
code, pre, .check dd, .call summary span, .step { font: .8rem/1.55 var(--mono) }
code { padding: .1em .3em; border-radius: 4px; background: var(--well) }
pre { max-height: 30rem; padding: .6rem .75rem; overflow: auto; border-radius: 6px; background: var(--well); white-space: pre-wrap }

.suite { color: var(--soft); font-family: var(--mono); font-size: .85rem }
.suite b { margin-right: .6rem; padding: .15rem .4rem; border-radius: 5px; background: var(--ink); color: var(--page) }
.about { margin-top: .25rem }
header .remark { margin-top: .5rem }
.shares { display: block; width: 100%; height: 8px; margin: 1rem 0; border-radius: 4px }
.shares rect { fill: var(--tone); shape-rendering: crispEdges }
.filters { display: flex; flex-wrap: wrap; gap: .5rem }
button, input { padding: .35rem .8rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card); color: inherit; font: inherit }
button { cursor: pointer }
button b { color: var(--tone) }
button:hover, button[aria-pressed="true"] { border-color: var(--tone) }
button[aria-pressed="true"] { background: var(--wash); box-shadow: inset 0 0 0 1px var(--tone) }
input { flex: 0 1 16rem; margin-left: auto }
@media (scripting: none), print { input { display: none } }

.badge {
  display: inline-block; padding: .1rem .55rem; border-radius: 1rem; background: var(--wash); color: var(--tone);
  font-size: .75rem; font-weight: 700; white-space: nowrap;
}
.badge::before { margin-right: .35em; content: var(--sign) / "" }

.matrix, .results { border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
.matrix { max-height: 92vh; overflow: auto }
.matrix table { width: 100%; border-spacing: 0 }
.matrix th, .matrix td { padding: .4rem 1rem; border-top: 1px solid var(--line); text-align: left; white-space: nowrap }
.matrix thead { position: sticky; z-index: 2; top: 0 }
.matrix tfoot { position: sticky; z-index: 2; bottom: 0; font-weight: 600; font-variant-numeric: tabular-nums }
.matrix thead th { border-top: 0; vertical-align: top; white-space: normal; overflow-wrap: normal }
.matrix thead th, .matrix tfoot th, .matrix tfoot td { background: var(--well) }
.matrix thead tr + tr th { padding-top: 0 }
.matrix thead small { display: block }
.matrix tbody th { background: var(--card); font-weight: 500 }
.matrix [scope="row"], .matrix .corner { position: sticky; left: 0 }
.matrix .first { border-left: 1px solid var(--line) }
.matrix tbody tr:hover > * { background: var(--well) }
.matrix tbody .idle { background: none; font-weight: 400 }
body:has(.dense) { max-width: 90rem }
.dense { font-size: .85rem }
.dense th, .dense td { padding: .15rem .2rem; text-align: center }
.dense [scope="row"], .dense .corner { padding-inline: .6rem; text-align: left }
.dense small { font-size: .72rem }
.dense .badge { padding: 0 .4rem; font-size: .7rem }
.dense td .badge::before { content: none }
.reasons { border: 1px solid var(--line); border-radius: 10px; background: var(--card); font-size: .9rem; overflow: hidden }
.reasons div { margin-top: -1px; padding: .45rem 1rem; border-top: 1px solid var(--line) }
.reasons div:target { background: var(--well); box-shadow: inset 3px 0 var(--accent) }
.reasons dt { font-weight: 600 }
.matrix a { display: block; border-radius: 1rem; text-decoration: none }

summary { cursor: pointer; list-style: none }
summary::-webkit-details-marker { display: none }
.result > summary::after, .fold > summary::before {
  width: .42rem; height: .42rem; border: solid var(--soft); border-width: 0 1.5px 1.5px 0; content: ""; rotate: -45deg; align-self: center; flex: none;
}
.result[open] > summary::after, .fold[open] > summary::before { rotate: 45deg }
.results { --badges: 4.4rem; overflow: hidden }
.results:has(> .warn, > .idle) { --badges: 7.4rem }
.result { margin-top: -1px; border-top: 1px solid var(--line) }
.result > summary {
  display: grid; grid-template-columns: var(--badges) minmax(0, 17rem) 1fr auto auto; gap: .15rem .8rem;
  align-items: baseline; justify-items: start; padding: .55rem 1rem;
}
.result > summary:hover, .call > summary:hover { background: var(--well) }
.result:not(.ok, .idle), .result:not(.ok, .idle) > summary { box-shadow: inset 3px 0 var(--tone) }
h3 { font-size: 1em; font-weight: 600 }
h3 small { margin-left: .3rem }
time { white-space: nowrap; font-variant-numeric: tabular-nums }
.headline { color: var(--soft); font-size: .9rem }
.result:not([open]) .headline { max-width: 100%; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.body { padding: 0 1.25rem 1rem }
.body > * { margin-top: .6rem }
.title { color: var(--soft) }
.remark { padding: .4rem .75rem; border-radius: 6px; background: var(--warn-wash); color: var(--warn); font-size: .9rem }
.note { white-space: pre-wrap }

.fold { padding-top: .6rem; border-top: 1px solid var(--line) }
.fold > summary { display: flex; gap: .6rem; align-items: baseline; padding: 0 .2rem; font-size: .9rem }
.fold > summary b { flex: none; font-weight: 600 }
.fold > summary span { color: var(--soft) }
.fold > summary + * { margin-top: .6rem }
.finding { padding: .3rem 0 .6rem }
.finding > * + * { margin-top: .4rem }
h4 { display: flex; gap: .6rem; align-items: baseline; font-size: 1em; font-weight: 600 }
h4 .badge, h4 b { flex: none }
.prose { font-size: .92rem }
.prose ul, .prose ol, .prose blockquote { margin: .2rem 0; padding-left: 1.2rem }
.prose blockquote { border-left: 3px solid var(--line) }
.finding .prose > ul:only-child:has(> li:only-child) { padding: 0; list-style: none }
.check { display: grid; grid-template-columns: 1fr 1fr; gap: 2px; overflow: hidden; border-radius: 6px }
.check div { padding: .4rem .75rem; background: var(--well) }
.check:not(.ok, .idle) div + div { background: var(--wash) }
.check dt { color: var(--soft); font-size: .68rem; font-weight: 700; letter-spacing: .06em; text-transform: uppercase }
.check:not(.ok) div + div dt { color: var(--tone) }
.check dd.prose { font-family: inherit; font-size: .92rem }
.check dd:not(.prose) { white-space: pre-wrap }
.trials { margin-bottom: 0; font-size: .9rem; line-height: 1.9 }
.facts { display: flex; flex-wrap: wrap; gap: .1rem 1.25rem; padding-top: .6rem; border-top: 1px solid var(--line); font-size: .8rem }
.facts div { display: flex; gap: .4rem }
.facts dt { flex: none; color: var(--soft) }

.terminal { --soft: #98a4b5; --accent: #8db4ff; padding: .25rem 1rem .75rem; border-radius: 8px; background: #0b0f15; color: #dbe2ec; color-scheme: dark }
.step > p { display: flex; flex-wrap: wrap; gap: 0 .6rem; margin-top: .7rem; white-space: pre-wrap }
.step b { color: var(--accent) }
.step i, .step em { color: var(--soft); font-style: normal }
.step span { flex: 1 1 8rem; color: #fff }
.step .bad { color: #ff8a85 }
.step small { display: block; margin-top: .3rem; font-size: .7rem }
.step pre { margin-top: .2rem; padding: 0 .75rem; border-left: 2px solid #39445a; border-radius: 0; background: none }
.step .recorded { border-left-style: dotted; color: #aeb9c9 }
.step figure { width: fit-content; max-width: 100%; margin: .5rem 0 0; overflow: hidden; border: 1px solid #39445a; border-radius: 6px }
.step figcaption { padding: .1rem .75rem; overflow: hidden; background: #1d232d; color: var(--soft); font-size: .7rem; text-overflow: ellipsis; white-space: nowrap }
.step figcaption b { margin-left: .75rem; color: #dbe2ec }
.step .screen { max-height: none; margin: 0; padding: .5rem .75rem; border: 0; background: #000; line-height: 1.2; white-space: pre; overflow-wrap: normal }
.call > summary { display: grid; grid-template-columns: 9rem 1fr auto; gap: 0 .8rem; align-items: center; padding: .2rem; border-radius: 4px }
.call > summary > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.call summary span { color: var(--soft) }
.call summary b { color: var(--ink) }
.call em { color: var(--warn); font-style: normal; font-weight: 700 }
.call svg { width: 16rem; height: 8px; border-radius: 2px; background: var(--well) }
.call rect { fill: var(--accent) }
.call rect.bad, .shares .warn { fill: #dd9a1b }
.call > small { display: block; margin: .3rem .2rem .1rem }
.call > pre:last-child { margin-bottom: .6rem }

@media (max-width: 44rem) {
  body { padding: 1.25rem .75rem }
  h1 { font-size: 1.45rem }
  input { flex: 1 1 100% }
  .result > summary { grid-template-columns: auto 1fr auto auto; padding: .55rem .75rem }
  .headline { grid-area: 2 / 1 / auto / -1 }
  .body { padding: 0 .75rem .75rem }
  .check { grid-template-columns: 1fr }
  .matrix th, .matrix td { padding: .4rem .6rem }
  .matrix [scope="row"], .matrix .corner, .matrix tfoot { position: static }
  .call > summary { grid-template-columns: 5rem 1fr }
  .call svg { grid-column: 1 / -1; width: 100% }
}
`;

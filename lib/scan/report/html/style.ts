/** Dark colours apply only on screen, so that a printout is always dark on white. */
const THEME = `
:root {
  color-scheme: light;
  --page: #f4f5f7; --card: #fff; --well: #f1f3f6; --line: #dde1e7; --edge: #848d9c;
  --text: #181d26; --faint: #566070; --accent: #2353c4;
  --red: #c0262d; --amber: #935500; --amber-fill: #e39a1c; --green: #17753f; --violet: #6d46bd; --slate: #566070;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark;
    --page: #0e1116; --card: #171b22; --well: #20262f; --line: #2d343f; --edge: #6d7787;
    --text: #e7eaf0; --faint: #a0a9b8; --accent: #86aefc;
    --red: #ff8582; --amber: #f0b54d; --amber-fill: #e3a63a; --green: #5cce8a; --violet: #bba2f7; --slate: #a0a9b8;
  }
}
:root.blind { --green: var(--accent); }
.ended, .critical, .warning, .info, .unchecked, .snoozed, .within, .aws { --fill: var(--ink); }
.ended { --ink: var(--red); --shape: '✕'; --fill: repeating-linear-gradient(135deg, var(--ink) 0 5px, var(--card) 5px 7px); }
.critical { --ink: var(--red); --shape: '◆'; }
.warning { --ink: var(--amber); --shape: '▲'; --fill: var(--amber-fill); }
.info { --ink: var(--accent); --shape: '●'; }
.unchecked { --ink: var(--slate); --shape: '?'; --fill: repeating-linear-gradient(45deg, var(--edge) 0 2px, var(--well) 2px 6px); }
.snoozed { --ink: var(--violet); --shape: '◐'; }
.within { --ink: var(--green); --shape: '✓'; }
.aws { --ink: var(--slate); --shape: '○'; }
.standard, .forced, .other { --fill: var(--accent); }
.extended { --fill: repeating-linear-gradient(135deg, var(--edge) 0 2px, var(--well) 2px 5px); }
`;

const PAGE = `
* { box-sizing: border-box; margin: 0; print-color-adjust: exact; }
[hidden] { display: none !important; }
body {
  max-width: 1200px; margin: auto; padding: 28px 24px; background: var(--page); color: var(--text);
  font: 14px/1.45 -apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif;
  font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
ul { padding: 0; list-style: none; }
a { color: var(--accent); }
b, strong, h1, h2, h3 { font-weight: 600; }
small { font-size: 12px; color: var(--faint); }
code { font: 12px/1.5 ui-monospace, Menlo, Consolas, 'Liberation Mono', monospace; }
button, input, select { font: inherit; color: inherit; }
button, summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
header, nav { display: flex; flex-wrap: wrap; gap: 8px 18px; justify-content: space-between; align-items: end; }
header { margin-bottom: 20px; color: var(--faint); }
header b, h1 { color: var(--text); }
h1 { font-size: 28px; line-height: 1.25; letter-spacing: -.02em; }
.brand { color: var(--accent); font-weight: 700; }
nav { justify-content: start; }
nav a { padding-top: 4px; color: inherit; text-decoration: none; }
nav a:hover { color: var(--accent); text-decoration: underline; }
section, .card { padding: 18px 22px; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
section { margin-top: 14px; }
h2 { font-size: 17px; }
h3 { margin-top: 20px; font-size: 14px; }
.lead, footer { color: var(--faint); }
footer { display: grid; gap: 4px; padding: 20px 22px 0; font-size: 12px; }
details { border-top: 1px solid var(--line); }
summary { padding: 9px 0; }
summary .badge { margin-left: 10px; }
time { white-space: nowrap; }
.badge { color: var(--ink); font-size: 12px; font-weight: 600; white-space: nowrap; }
.badge::before { content: var(--shape) / ''; display: inline-block; width: 1.25em; }
.alert {
  margin-bottom: 14px; padding: 12px 18px; border: 1px solid var(--amber-fill); border-left-width: 5px;
  border-radius: 10px; background: color-mix(in srgb, var(--amber-fill) 12%, var(--card));
}
.alert.critical { border-color: var(--red); background: color-mix(in srgb, var(--red) 8%, var(--card)); }
.summary { display: grid; grid-template-columns: 2.6fr 1fr 1fr 1fr; gap: 14px; }
.card h2 { font-size: 13px; color: var(--faint); }
.share p { display: flex; gap: 14px; align-items: center; }
.share strong { flex: none; font-size: 40px; line-height: 1.25; letter-spacing: -.02em; color: var(--ink); }
.stack { display: flex; gap: 2px; height: 12px; margin: 6px 0 10px; border-radius: 6px; overflow: hidden; }
.stack:empty { background: var(--well); }
.stack i { min-width: 4px; background: var(--fill); }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; }
.tile { padding-inline: 16px; color: inherit; text-decoration: none; }
.tile:hover { border-color: var(--accent); }
.tile strong { display: block; margin: 12px 0 6px; font-size: 26px; line-height: 1.2; letter-spacing: -.02em; }
.tile .badge { display: block; }
`;

const CHARTS = `
.chart { margin: 10px 0 4px; }
.chart li { display: grid; grid-template-columns: 24% 1fr 190px; gap: 0 20px; align-items: center; padding: 4px 0; }
.chart li > :first-child { line-height: 1.25; }
.chart li > :first-child small { display: block; }
.chart li > :last-child { display: flex; gap: 12px; align-items: baseline; justify-content: end; white-space: nowrap; }
.chart li > :last-child .badge { flex: none; width: 110px; }
.axis { color: var(--faint); font-size: 12px; }
.chart .axis > :last-child { justify-content: start; margin-left: -4px; }
.axis div { position: relative; height: 18px; }
.axis span { position: absolute; transform: translateX(-50%); white-space: nowrap; }
.axis .now { transform: none; font-weight: 600; color: var(--text); }
.track, .spread {
  position: relative;
  background: linear-gradient(90deg, var(--well) var(--w, 100%),
    color-mix(in srgb, var(--amber-fill) 17%, var(--card)) 0 var(--c, 100%), color-mix(in srgb, var(--red) 12%, var(--card)) 0);
}
.track { height: 22px; border-radius: 4px; }
.track i { position: absolute; top: 5px; left: 0; height: 12px; min-width: 3px; border-radius: 0 3px 3px 0; background: var(--fill); }
.track .over { clip-path: polygon(0 0, calc(100% - 9px) 0, 100% 50%, calc(100% - 9px) 100%, 0 100%); }
[role=img]::before, [role=img]::after { content: ''; position: absolute; z-index: 1; top: -2px; bottom: -2px; }
[role=img]::before { left: var(--w); border-left: 2px dotted var(--text); }
[role=img]::after { left: var(--c); border-left: 2px solid var(--text); }
.key { padding-left: 5px; margin-left: 3px; border-left: 2px solid var(--text); color: var(--text); }
.key.warning { border-left-style: dotted; }
.blank { padding: 0 8px; border: 1px dashed var(--ink); background: none; color: var(--ink); font-size: 12px; line-height: 20px; }
figure { margin: 16px 0 8px; }
.spread { display: flex; height: 110px; margin: 6px 0 4px; padding-top: 20px; border-radius: 4px 4px 0 0; }
.spread div { display: flex; flex: 1; flex-direction: column; justify-content: end; min-width: 0; padding: 0 2px; }
.spread i { flex: none; min-height: 2px; background: var(--fill); }
.spread small { align-self: center; font-size: 11px; white-space: nowrap; }
.trend { display: grid; grid-template-columns: auto 1fr; gap: 4px 8px; margin-top: 22px; }
.trend .scale { display: flex; flex-direction: column; justify-content: space-between; margin: -9px 0; color: var(--faint); font-size: 12px; text-align: right; }
.trend svg { width: 100%; height: 200px; overflow: visible; }
.trend path { fill: none; stroke: var(--line); vector-effect: non-scaling-stroke; }
.trend .line { stroke: var(--accent); stroke-width: 2; stroke-linejoin: round; stroke-linecap: round; }
.trend .axis { grid-column: 2; }
.trend rect.none { fill: var(--edge); opacity: .45; }
.trend rect.partial { fill: var(--amber-fill); opacity: .25; }
.swatch.none { --fill: color-mix(in srgb, var(--edge) 45%, var(--card)); }
.swatch.partial { --fill: color-mix(in srgb, var(--amber-fill) 25%, var(--card)); }
.figures th, .figures td { padding-block: 5px; }
.lane { padding: 4px 0; }
.lane .track { height: 14px; border-left: 2px solid var(--text); border-radius: 0 4px 4px 0; }
.lane .track i { top: 0; height: 14px; border-radius: 0; border-right: 2px solid var(--text); }
.lane small { display: flex; flex-wrap: wrap; gap: 0 18px; margin-top: 3px; }
.lane b { color: var(--text); white-space: nowrap; }
.swatch { color: var(--text); white-space: nowrap; }
.swatch::before { content: ''; display: inline-block; width: 16px; height: 10px; margin: 0 5px 0 3px; background: var(--fill); }
`;

const TABLES = `
.controls, .copy { display: none; }
.scripted .controls { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-top: 14px; }
.scripted .copy { display: block; }
input, select, .more, .copy { padding: 5px 10px; border: 1px solid var(--edge); border-radius: 6px; background: var(--card); }
input { flex: 0 1 260px; min-width: 0; }
input::placeholder { color: var(--faint); }
select { max-width: 170px; }
output { margin-left: auto; color: var(--faint); font-size: 12px; }
table { width: 100%; margin-top: 8px; border-collapse: collapse; table-layout: fixed; }
th, td { padding: 9px 14px 9px 0; text-align: left; vertical-align: baseline; }
th { color: var(--faint); font-size: 12px; font-weight: 600; }
th button { padding: 4px 0; border: 0; background: none; white-space: nowrap; }
th button::after { content: ' ↕' / ''; }
th[aria-sort] { color: var(--text); }
[aria-sort=ascending] button::after { content: ' ↑' / ''; }
[aria-sort=descending] button::after { content: ' ↓' / ''; }
tbody tr { border-top: 1px solid var(--line); }
td small { display: block; }
th.state { width: 128px; }
th.place { width: 19%; }
th.word { width: 14%; }
th.number { width: 70px; }
th.gauge { width: 36%; }
#accounts th.place { width: 24%; }
#accounts .prose .badge { margin-right: 8px; }
.bar { display: flex; gap: 10px; align-items: center; }
.bar b { flex: none; width: 38px; }
.bar .stack { flex: 1; max-width: 300px; height: 8px; margin: 0; }
.number { padding-right: 22px; text-align: right; white-space: nowrap; }
.unit { display: none; }
.prose { padding-right: 0; }
.prose > * + :is(p, div) { margin-top: 4px; }
.prose p code { display: inline-block; color: var(--faint); }
.prose p b { margin-right: 6px; }
.note { color: var(--faint); }
.snooze { color: var(--violet); }
.links a { margin-right: 10px; font-size: 12px; }
.command { display: flex; gap: 10px; align-items: start; padding: 7px 8px 7px 10px; border-radius: 6px; background: var(--well); }
.command code { flex: 1; white-space: pre-wrap; }
.command span { display: inline-block; }
.copy { min-width: 68px; padding: 3px 8px; font-size: 12px; white-space: nowrap; }
.more { width: 100%; margin-top: 6px; }
.filter { display: none; font-weight: 600; }
.covers { margin-top: 4px; }
.prose details { margin-top: 4px; border: 0; }
.prose summary { padding: 2px 0; }
.override { color: var(--text); }
@media screen { .scripted .later { display: none; } }
`;

const OTHER_MEDIA = `
@media (max-width: 960px) {
  .summary { grid-template-columns: repeat(3, 1fr); }
  .share { grid-column: 1 / -1; }
  .tile strong { margin-top: 4px; }
  .tile .badge { display: inline-block; margin-right: 6px; }
}
@media screen and (max-width: 820px) {
  body { padding: 16px 10px; }
  header { padding: 0 4px; }
  nav { gap: 0 10px; font-size: 12px; }
  section, .card { padding: 14px; }
  .summary { gap: 8px; }
  .tile { padding: 10px; }
  .tile h2 { font-size: 11px; letter-spacing: -.02em; }
  .tile strong { font-size: 17px; }
  .chart li { grid-template-columns: 1fr auto; gap: 4px 10px; padding: 7px 0; }
  .chart li > :nth-child(2) { grid-area: 2 / 1 / 3 / 3; }
  .chart li > :last-child { flex-direction: column; gap: 0; align-items: end; line-height: 1.25; }
  .chart li > :last-child .badge { width: auto; }
  .chart .axis { padding: 0; }
  .chart .axis > :not(:nth-child(2)) { display: none; }
  .spread { height: 130px; padding-top: 36px; }
  .spread small { padding-top: 3px; line-height: 1; writing-mode: vertical-rl; rotate: 180deg; }
  .spread div { padding: 0 1px; }
  input { flex: 1 0 100%; font-size: 16px; }
  select { flex: 1 0 40%; max-width: none; min-width: 0; }
  table, thead, tbody { display: block; }
  thead .prose { display: none; }
  thead tr { display: flex; flex-wrap: wrap; gap: 0 14px; }
  thead tr th[class] { width: auto; padding: 4px 0; }
  tbody tr { display: flex; flex-wrap: wrap; gap: 4px 12px; align-items: baseline; padding: 10px 0; }
  td, td.number { padding: 0; }
  td:empty { display: none; }
  td.place { order: -1; width: 100%; }
  td.prose, td.gauge { width: 100%; }
  .figures { display: table; font-size: 12px; }
  .figures thead { display: table-header-group; }
  .figures tbody { display: table-row-group; }
  .figures tr { display: table-row; }
  .figures th, .figures td { padding: 5px 6px 5px 0; overflow-wrap: normal; }
  .trend .axis { font-size: 10px; }
  #accounts th.place, #accounts td.place { width: auto; }
  #accounts td.place { flex: 1; }
  td.word, td.number { color: var(--faint); font-size: 12px; }
  td.place small, td.state small, .unit { display: inline; }
  .command { flex-direction: column; gap: 6px; }
  .copy { padding: 6px 8px; }
}
@media (forced-colors: active) { .stack, .track i, .spread i, .swatch::before { forced-color-adjust: none; } }
@page { margin: 14mm 12mm; @bottom-right { content: counter(page) ' / ' counter(pages); font: 9px sans-serif; } }
@media print {
  body { max-width: none; padding: 0; background: none; zoom: .72; }
  ::details-content { content-visibility: visible; }
  .filter { display: block; margin-top: 6px; }
  tr:has(details) { break-inside: auto; }
  nav, .more, .links, .controls :is(input, select), .scripted .copy, th button::after { display: none; }
  .scripted .controls { margin: 0; }
  section { padding: 14px 0 0; border-width: 1px 0 0; border-radius: 0; }
  th button { display: contents; }
  footer { padding-inline: 0; }
  tr, li, figure, .card, footer { break-inside: avoid; }
  h2, h3, summary, .lead, .filter, .controls, .chart .axis { break-after: avoid; }
}
`;

export const STYLE = [THEME, PAGE, CHARTS, TABLES, OTHER_MEDIA].join('').replace(/\s*\n\s*/g, ' ');

/** The share within policy, day by day. */
import { groupBy } from '../../../model/collections';
import { wholeDays } from '../../../model/time';
import { figureTable, percent, section } from '../../../scan/report/html/parts';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { dayAfter } from '../../gaps';
import type { History } from '../../history';
import { meanShare, type DayShare } from '../../shares';

const MOST_TICKS = 5;
const dateOf = (day: string, options: Intl.DateTimeFormatOptions): string =>
  new Date(day).toLocaleDateString('en-US', { ...options, timeZone: 'UTC' });

export function lowestOf(shares: readonly DayShare[]): DayShare | undefined {
  return shares.filter((share) => share.percent !== undefined).sort((a, b) => (a.percent ?? 0) - (b.percent ?? 0))[0];
}

/** A day is one unit wide, and the line breaks where a day has no share. */
function chart({ shares, period }: History): Markup {
  const span = wholeDays(period.from, period.to) + 1;
  const byDay = new Map(shares.map((share) => [share.day, share]));
  const days = Array.from({ length: span }, (_, i) => byDay.get(dayAfter(period.from, i)));
  const line = days.map((share, i) => {
    if (share?.percent === undefined) return '';
    const y = 100 - share.percent;
    return `${days[i - 1]?.percent === undefined ? `M${i} ${y}` : `V${y}`}h1`;
  });
  const kinds = days.map((share) => (share?.percent === undefined ? 'none' : share.incomplete && 'partial'));
  const bands = kinds.map((kind, i) => {
    if (!kind || kinds[i - 1] === kind) return undefined;
    const length = [...kinds.slice(i), undefined].findIndex((other) => other !== kind);
    return markup`<rect class="${kind}" x="${i}" width="${length}" height="100"/>`;
  });
  const count = Math.min(span, MOST_TICKS);
  const ticks = Array.from({ length: count }, (_, i) => Math.floor(((i + 0.5) * span) / count)).map(
    (day) =>
      markup`<span style="left:${percent(day + 0.5, span)}">${dateOf(dayAfter(period.from, day), span > 200 ? { month: 'short', year: 'numeric' } : { month: 'short', day: 'numeric' })}</span>`,
  );
  const label = `The share within policy on each day from ${period.from} to ${period.to}. The table below has each month's figures.`;
  return markup`<figure class="trend">
    <div class="scale" aria-hidden="true">${[100, 75, 50, 25, 0].map((mark) => markup`<span>${mark}%</span>`)}</div>
    <svg viewBox="0 0 ${span} 100" preserveAspectRatio="none" role="img" aria-label="${label}">
      ${bands}<path d="${[0, 25, 50, 75, 100].map((y) => `M0 ${y}H${span}`).join('')}"/><path class="line" d="${line.join('')}"/>
    </svg>
    <div class="axis" aria-hidden="true"><div>${ticks}</div></div>
  </figure>`;
}

function months(shares: readonly DayShare[]): Content {
  const shown = (share: number | undefined): string => (share === undefined ? '–' : `${share}%`);
  const rows = [...groupBy(shares, ({ day }) => day.slice(0, 7))].map(
    ([month, own]) => markup`<tr><th scope="row">${dateOf(month, { month: 'short', year: 'numeric' })}</th>
      <td>${shown(meanShare(own))}</td><td>${shown(lowestOf(own)?.percent)}</td><td>${shown(own.at(-1)?.percent)}</td><td>${own.length}</td></tr>`,
  );
  const headings = ['Month', 'Mean', 'Lowest', 'Last day', 'Days scanned'];
  return figureTable('The share within policy by month', headings, rows);
}

export function trendSection(history: History): Markup {
  const { shares } = history;
  const title = 'Within policy over time';
  if (meanShare(shares) === undefined)
    return section('share', title, 'No scan of this period could judge a node pool.', undefined);
  const lead = markup`The share of node pools within their patch policy at each day’s last scan, on ${plural(shares.length, 'day')}. 
    Shading marks days with <span class="swatch partial">an incomplete scan</span> or <span class="swatch none">no figure</span>.`;
  return section('share', title, lead, [chart(history), months(shares)]);
}

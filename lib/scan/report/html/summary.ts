import { groupBy } from '../../../model/collections';
import { splitResource, type Unchecked } from '../../../model/finding';
import { coverageOf, type ScanReport } from '../../../model/scan';
import { daysLeft } from '../../../model/time';
import { tallyOf } from '../../../text/findings';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { POOL_STATES, shareOf, type PoolCompliance } from '../compliance';
import { doubtsOnFlaws, urgentFlaws } from '../flaws';
import { nothingSeen, unreadRegions } from '../summary';
import { nextDeadline, whenOf } from './deadlines';
import { badge, figure } from './parts';

/** Whether a gap may hide pools that are not even in the inventory. */
function hidesPools({ resource, check }: Unchecked): boolean {
  if (check !== undefined) return false;
  if (resource === undefined) return true;
  const { kind, name } = splitResource(resource);
  return name === '*' && (kind === 'karpenter' || kind === 'self-managed');
}

function alertOf(report: ScanReport): Content {
  const nothing = nothingSeen(report);
  const gaps = report.unchecked.length;
  const unseen = report.unchecked.some(hidesPools);
  const link = gaps > 0 && markup` <a href="#unchecked">See what was not checked.</a>`;
  if (nothing) return markup`<p class="alert"><b>${nothing}</b>${link}</p>`;
  return (
    gaps > 0 &&
    markup`<p class="alert"><b>This scan is incomplete.</b> ${plural(gaps, 'item')} could not be checked
      ${unseen && ', so there may be node pools that these figures leave out'}.${link}</p>`
  );
}

function flawAlerts(report: ScanReport): Content {
  const [urgent, doubts] = [urgentFlaws(report), doubtsOnFlaws(report)];
  return [
    urgent && markup`<p class="alert critical"><b>${urgent}</b> <a href="#findings">See the findings.</a></p>`,
    doubts && markup`<p class="alert"><b>${doubts}</b> <a href="#notes">See the notes.</a></p>`,
  ];
}

function shareCard(pools: readonly PoolCompliance[]): Markup {
  const { percent, sentence } = shareOf(pools);
  const byState = groupBy(pools, ({ state }) => state);
  const counts = POOL_STATES.toReversed().flatMap((state) => {
    const count = byState.get(state)?.length;
    return count ? [{ state, count }] : [];
  });
  const counted = counts.filter(({ state }) => state !== 'aws');
  const apart = counts.filter(({ state }) => state === 'aws');
  return markup`<div class="card share">
    <h2>Within patch policy</h2>
    <p><strong${percent === 100 && markup` class="within"`}>${percent === undefined ? '–' : `${percent}%`}</strong> ${sentence}</p>
    <div class="stack" aria-hidden="true">
      ${counted.map(({ state, count }) => markup`<i class="${state}" style="flex:${count}"></i>`)}
    </div>
    <ul class="legend">
      ${counted.map(({ state, count }) => markup`<li>${badge(state)} <b>${figure(count)}</b></li>`)}
      ${apart.map(({ state, count }) => markup`<li>${badge(state)} <b>${figure(count)}</b> <small>outside the share</small></li>`)}
    </ul>
  </div>`;
}

function tile(target: string, title: string, value: string, detail: Content): Markup {
  return markup`<a class="card tile" href="#${target}"><h2>${title}</h2><strong>${value}</strong><small>${detail}</small></a>`;
}

function findingsTile(report: ScanReport): Markup {
  const counts = tallyOf(report.findings).map(
    ({ state, count }) => markup`${badge(state, `${figure(count)} ${state}`)} `,
  );
  const open = report.findings.filter(({ snoozed }) => !snoozed).length;
  return tile('findings', 'Open findings', nothingSeen(report) ? '–' : figure(open), counts);
}

export function summaryOf(report: ScanReport, pools: readonly PoolCompliance[]): Markup {
  const { clusters, checked } = coverageOf(report);
  const next = nextDeadline(report);
  const unread = unreadRegions(report).length;
  const regions = `${checked < clusters ? 'in full; ' : 'in '}${plural(report.regions.length, 'region')}${unread > 0 ? `, ${unread} not checked` : ''}`;
  return markup`${flawAlerts(report)}${alertOf(report)}<div class="summary">
    ${shareCard(pools)}
    ${findingsTile(report)}
    ${tile('deadlines', 'Next deadline', next ? whenOf(daysLeft(next.day, report.generatedAt)) : '–', next ? markup`${next.title}<br>${next.day}` : 'none known')}
    ${tile('unchecked', 'Clusters checked', `${figure(checked)} of ${figure(clusters)}`, regions)}
  </div>`;
}

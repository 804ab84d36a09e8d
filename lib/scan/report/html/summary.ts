import { splitResource, type Unchecked } from '../../../model/finding';
import { coverageOf, type ScanReport } from '../../../model/scan';
import { daysLeft } from '../../../model/time';
import { accountCoverage } from '../../../text/accounts';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { amiEndOfLife } from '../../checks/ami-end-of-life';
import { unreadAccounts } from '../accounts';
import { shareOf, type PoolCompliance } from '../compliance';
import { doubtsOnFlaws, urgentFlaws } from '../flaws';
import { nothingSeen, unreadRegions } from '../summary';
import { nextDeadline, whenOf } from './deadlines';
import { badge, countsOf, figure, findingBadges, stack, tile } from './parts';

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
  const unread = unreadAccounts(report);
  const accounts = unread && markup` <b>${unread}</b>`;
  if (nothing) return markup`<p class="alert"><b>${nothing}</b>${accounts}${link}</p>`;
  return (
    gaps > 0 &&
    markup`<p class="alert"><b>This scan is incomplete.</b> ${plural(gaps, 'item')} could not be checked
      ${unseen && ', so there may be node pools that these figures leave out'}.${accounts}${link}</p>`
  );
}

function flawAlerts(report: ScanReport): Content {
  const [urgent, doubts] = [urgentFlaws(report), doubtsOnFlaws(report)];
  return [
    urgent && markup`<p class="alert critical"><b>${urgent}</b> <a href="#findings">See the findings.</a></p>`,
    doubts && markup`<p class="alert"><b>${doubts}</b> <a href="#notes">See the notes.</a></p>`,
  ];
}

/** A share that some checks had no part in must not pass for the whole truth. */
function checksAlert({ checks }: ScanReport, pools: readonly PoolCompliance[]): Content {
  return (
    !checks.includes(amiEndOfLife.id) &&
    pools.some(({ state }) => state === 'unchecked') &&
    markup`<p class="alert"><b>Only some checks ran:</b> ${checks.join(', ')}. Without ${amiEndOfLife.id}, an image that gets no more patches cannot be told from a current one.</p>`
  );
}

function shareCard(pools: readonly PoolCompliance[]): Markup {
  const excused = pools.filter(({ state, item }) => state === 'within' && item.overrides).length;
  const { percent, sentence } = shareOf(pools);
  const counts = countsOf(pools);
  const counted = counts.filter(({ state }) => state !== 'aws');
  const apart = counts.filter(({ state }) => state === 'aws');
  return markup`<div class="card share">
    <h2>Within patch policy</h2>
    <p><strong${percent === 100 && markup` class="within"`}>${percent === undefined ? '–' : `${percent}%`}</strong> ${sentence}</p>
    ${stack(pools)}
    <ul class="legend">
      ${counted.map(({ state, count }) => markup`<li>${badge(state)} <b>${figure(count)}</b></li>`)}
      ${apart.map(({ state, count }) => markup`<li>${badge(state)} <b>${figure(count)}</b> <small>outside the share</small></li>`)}
      ${excused > 0 && markup`<li><small><a href="#exceptions">${figure(excused)} of those within policy ${excused > 1 ? 'have' : 'has'} an override</a></small></li>`}
    </ul>
  </div>`;
}

function deadlineTile(report: ScanReport): Markup {
  const next = nextDeadline(report);
  if (!next) return tile('deadlines', 'Next deadline', '–', 'none known');
  const days = daysLeft(next.day, report.generatedAt);
  return tile(
    'deadlines',
    'Next deadline',
    days < 0 ? `${plural(-days, 'day')} overdue` : whenOf(days),
    markup`${next.title}<br>${next.day}`,
  );
}

function findingsTile(report: ScanReport): Markup {
  const open = report.findings.filter(({ snoozed }) => !snoozed).length;
  return tile('findings', 'Open findings', nothingSeen(report) ? '–' : figure(open), findingBadges(report.findings));
}

export function summaryOf(report: ScanReport, pools: readonly PoolCompliance[]): Markup {
  const coverage = coverageOf(report);
  const { clusters, checked } = coverage;
  const unread = unreadRegions(report, false);
  const accounts = accountCoverage(coverage);
  const regions = `${checked < clusters ? 'in full; ' : 'in '}${plural(report.regions.length, 'region')}${unread ? `, ${unread}` : ''}${accounts ? `; ${accounts}` : ''}`;
  return markup`${flawAlerts(report)}${alertOf(report)}${checksAlert(report, pools)}<div class="summary">
    ${shareCard(pools)}
    ${findingsTile(report)}
    ${deadlineTile(report)}
    ${tile('unchecked', 'Clusters checked', `${figure(checked)} of ${figure(clusters)}`, regions)}
  </div>`;
}

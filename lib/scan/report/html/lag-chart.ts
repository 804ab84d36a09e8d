/** Days behind for each pool, against that pool's own thresholds. */
import { groupBy } from '../../../model/collections';
import type { Policy } from '../../../model/scan';
import { namingOf, type Naming, type OfAccounts } from '../../../text/accounts';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { POOL_STATES, type PoolCompliance, type PoolState } from '../compliance';
import { badge, figure, fold, LABELS, percent, place, section } from './parts';

/** A larger fleet gets its spread, then only its worst pools until more are asked for. */
const ALL_ROWS_UP_TO = 24;
const WORST_ROWS = 10;
/** In a scan of accounts, which may hold any number of pools. The inventory has them all, and can be filtered. */
const MOST_FOLDED_ROWS = 200;
const OPEN_SPREADS = 3;
const BINS_TO_CRITICAL = 12;

const NO_FIGURE: Partial<Record<PoolState, string>> = {
  ended: 'Gets no more patches',
  snoozed: 'Snoozed, with no figure',
  aws: 'AWS patches these nodes',
};

/** A pool that was not checked has no firm figure, whatever was estimated. */
function daysOf({ item, state }: PoolCompliance): number | undefined {
  return ['unchecked', 'ended', 'aws'].includes(state) ? undefined : item.daysBehind;
}

function worstFirst(a: PoolCompliance, b: PoolCompliance): number {
  return (
    Number(b.vulnerable) - Number(a.vulnerable) ||
    POOL_STATES.indexOf(a.state) - POOL_STATES.indexOf(b.state) ||
    (daysOf(b) ?? 0) - (daysOf(a) ?? 0)
  );
}

function largest(values: readonly number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 1);
}

/** The axis holds every threshold, but one ancient pool must not flatten the rest. */
function ticksFor(pools: readonly PoolCompliance[]): number[] {
  const critical = largest(pools.map(({ item }) => item.policy.criticalAfterDays));
  const reach = Math.max(1.2 * critical, Math.min(3 * critical, largest(pools.map((pool) => daysOf(pool) ?? 0))));
  const step = [1, 2, 5, 10, 15, 30, 60, 90, 180].find((days) => 5 * days >= reach) ?? 365 * Math.ceil(reach / 1825);
  return Array.from({ length: Math.ceil(reach / step) + 1 }, (_, i) => i * step);
}

function zones({ warnAfterDays, criticalAfterDays }: Policy, span: number): string {
  return `--w:${percent(warnAfterDays, span)};--c:${percent(criticalAfterDays, span)}`;
}

function row(pool: PoolCompliance, span: number, naming: Naming): Markup {
  const { item, state, finding, vulnerable } = pool;
  const label = vulnerable ? badge('critical', 'Urgent flaw') : badge(state);
  const days = daysOf(pool);
  const start = markup`<li class="${state}"><div>${place(item, naming)}${item.overrides && markup`<small><a href="#exceptions">under an override</a></small>`}</div>`;
  if (days === undefined) {
    return markup`${start}<div class="track blank">${NO_FIGURE[state] ?? 'Unknown'}</div><div>${label}</div></li>`;
  }
  const { warnAfterDays, criticalAfterDays } = item.policy;
  return markup`${start}
    <div class="track" style="${zones(item.policy, span)}" role="img" aria-label="Warning at ${warnAfterDays} days, critical at ${criticalAfterDays}">
      <i${days > span && markup` class="over"`} style="width:${percent(days, span)}"></i>
    </div>
    <div><b>${finding?.estimated && '≤ '}${plural(days, 'day')}</b> ${label}</div>
  </li>`;
}

function rows(all: readonly PoolCompliance[], ticks: readonly number[], report: OfAccounts): Markup {
  const pools = report.accounts ? all.slice(0, MOST_FOLDED_ROWS) : all;
  const naming = namingOf(report);
  const more =
    all.length > pools.length &&
    markup`<p class="lead">The <a href="#inventory">inventory</a> has the other ${figure(all.length - pools.length)}.</p>`;
  const span = largest(ticks);
  const axis = markup`<li class="axis" aria-hidden="true"><div></div><div>
    ${ticks.map((days) => markup`<span style="left:${percent(days, span)}">${days}</span>`)}
  </div><div>days</div></li>`;
  return markup`<ul class="chart">${pools.some((pool) => daysOf(pool) !== undefined) && axis}${pools.map((pool) => row(pool, span, naming))}</ul>${more}`;
}

/** A histogram of the pools that share thresholds. Its last bin takes everything beyond the axis. */
function spread(pools: readonly [PoolCompliance, ...PoolCompliance[]]): Markup {
  const { policy } = pools[0].item;
  const width = Math.max(1, Math.ceil(policy.criticalAfterDays / BINS_TO_CRITICAL));
  const last = 2 * BINS_TO_CRITICAL;
  const span = (last + 1) * width;
  const bins = groupBy(pools, (pool) => Math.min(last, Math.floor((daysOf(pool) ?? 0) / width)));
  const tallest = largest([...bins.values()].map(({ length }) => length));
  const columns = Array.from({ length: last + 1 }, (_, bin) => {
    const members = bins.get(bin) ?? [];
    const range = `${bin * width}${bin === last ? ' or more' : ` to ${(bin + 1) * width - 1}`} days`;
    const parts = [...groupBy(members, ({ state }) => state)].map(
      ([state, { length }]) => markup`<i class="${state}" style="height:${percent(length, tallest)}"></i>`,
    );
    const count = members.length > 0 && markup`<small>${figure(members.length)}</small>`;
    return markup`<div title="${range}: ${plural(members.length, 'pool')}">${count}${parts}</div>`;
  });
  const tally = [...groupBy(pools, ({ state }) => state)].map(([state, { length }]) => `${LABELS[state]}: ${length}`);
  const isApart = Math.min(policy.warnAfterDays, policy.criticalAfterDays - policy.warnAfterDays) > span / 12;
  const ticks = [0, ...(isApart ? [policy.warnAfterDays] : []), policy.criticalAfterDays, last * width];
  return markup`<figure>
    <figcaption><b>${plural(pools.length, 'pool')}</b> with a warning at ${plural(policy.warnAfterDays, 'day')} and critical at ${policy.criticalAfterDays}</figcaption>
    <div class="spread" style="${zones(policy, span)}" role="img" aria-label="${tally.join(', ')}">${columns}</div>
    <div class="axis" aria-hidden="true"><div>
      ${ticks.map((days, i) => markup`<span style="left:${percent(days, span)}">${days}${i === ticks.length - 1 && '+ d'}</span>`)}
    </div></div>
  </figure>`;
}

function largeFleet(pools: readonly PoolCompliance[], report: OfAccounts): Content {
  const measured = pools.filter((pool) => daysOf(pool) !== undefined);
  // One that gets no more patches has no figure, and is among the worst all the same.
  const isRanked = (pool: PoolCompliance): boolean =>
    daysOf(pool) !== undefined || pool.state === 'ended' || pool.vulnerable;
  const ranked = pools.filter(isRanked);
  const unmeasured = groupBy(
    pools.filter((pool) => !isRanked(pool)),
    ({ state }) => state,
  );
  const policies = groupBy(measured, ({ item: { policy } }) => `${policy.warnAfterDays}/${policy.criticalAfterDays}`);
  const spreads = [...policies.values()].sort((a, b) => b.length - a.length).map(spread);
  const ticks = ticksFor(measured);
  const rest = ranked.slice(WORST_ROWS);
  const otherSpreads = spreads.slice(OPEN_SPREADS);
  return [
    spreads.slice(0, OPEN_SPREADS),
    otherSpreads.length > 0 && fold(plural(otherSpreads.length, 'more policy', 'more policies'), otherSpreads),
    ranked.length > 0 && markup`<h3>The worst pools</h3>${rows(ranked.slice(0, WORST_ROWS), ticks, report)}`,
    rest.length > 0 && fold(plural(rest.length, 'more pool'), rows(rest, ticks, report)),
    [...unmeasured].map(([state, group]) =>
      fold(markup`${plural(group.length, 'pool')} without a figure ${badge(state)}`, rows(group, ticks, report)),
    ),
  ];
}

export function lagSection(report: OfAccounts, compliance: readonly PoolCompliance[]): Markup {
  if (compliance.length === 0) return section('behind', 'Days behind', 'No node pool was seen.', undefined);
  const pools = compliance.toSorted(worstFirst);
  const lead = markup`Days since AWS built the first release that a pool missed, or the age of any other image, against the pool’s own 
    <span class="key warning">warning</span> and <span class="key critical">critical</span> thresholds.`;
  const chart = pools.length > ALL_ROWS_UP_TO ? largeFleet(pools, report) : rows(pools, ticksFor(pools), report);
  return section('behind', 'Days behind', lead, chart);
}

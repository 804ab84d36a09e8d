/** Each override and snooze, with its reason and what it covers. */
import { groupBy, uniqueBy } from '../../../model/collections';
import { locationId, type Snoozed } from '../../../model/finding';
import type { ScanReport } from '../../../model/scan';
import { siteOf, type Naming, type OfAccounts } from '../../../text/accounts';
import { placeOf, snoozeOrigin, thresholdsOf } from '../../../text/findings';
import { markup, type Content } from '../../../text/html';
import { plural } from '../../../text/prose';
import { furthestFirst, type Covered } from '../../exceptions';
import { dataTable, type DataTable } from './data-table';
import { badge, fold, section } from './parts';

const UNFOLDED = 4;

export interface Exception {
  readonly kind: 'override' | 'snooze';
  readonly match: string;
  readonly terms: string;
  readonly reason?: string;
  /** When it was in force, on a page about a period. */
  readonly period?: string;
  /** The furthest behind first. */
  readonly covers: readonly Covered[];
}

const keyOf = ({ until, reason, by, addedOn }: Snoozed): string => JSON.stringify([until, reason, by, addedOn]);

export function exceptionsIn({ overrides = [], snoozes, inventory, findings, unchecked }: ScanReport): Exception[] {
  const eachOnce = (covers: readonly Covered[]): Covered[] =>
    uniqueBy(covers.toSorted(furthestFirst), (one) => locationId({ cluster: '', resource: '', ...one }));
  const silenced = groupBy([...findings, ...unchecked], ({ snoozed }) => snoozed && keyOf(snoozed));
  // A scan that an earlier version saved has its snoozes only on what they cover.
  const listed =
    snoozes ??
    [...silenced.values()].flatMap(([{ snoozed }]) => (snoozed ? { ...snoozed, match: 'what is listed here' } : []));
  return [
    ...overrides.map((override, index): Exception => ({
      ...{ kind: 'override', match: override.match, terms: thresholdsOf(override), reason: override.reason },
      covers: eachOnce(inventory.filter((item) => item.overrides?.includes(index))),
    })),
    // A finding says only until when and why it is snoozed, so the snoozes that agree in that are one exception.
    ...[...groupBy(listed, keyOf)].map(([key, same]): Exception => ({
      kind: 'snooze',
      match: same.map(({ match }) => match).join('; or '),
      terms: `until ${same[0].until}${snoozeOrigin(same[0])}`,
      reason: same[0].reason,
      covers: eachOnce(silenced.get(key) ?? []),
    })),
  ];
}

function coverage({ covers }: Exception, naming: Naming): Content {
  if (covers.length === 0) return markup`<p class="note">It covers nothing that was seen.</p>`;
  const list = (some: readonly Covered[]): Content =>
    markup`<ul class="covers">${some.map(
      (one) =>
        markup`<li>${placeOf(one)} <span class="note">${siteOf(naming, one)}${one.daysBehind !== undefined && ` · ${plural(one.daysBehind, 'day')} behind`}</span></li>`,
    )}</ul>`;
  const [first, rest] =
    covers.length > UNFOLDED + 1 ? [covers.slice(0, UNFOLDED), covers.slice(UNFOLDED)] : [covers, []];
  return [list(first), rest.length > 0 && fold(plural(rest.length, 'more resource'), list(rest))];
}

const EXCEPTIONS: DataTable<Exception> = {
  noun: 'exceptions',
  columns: [
    {
      title: 'Kind',
      style: 'state',
      cell: ({ kind }) => (kind === 'snooze' ? badge('snoozed', 'Snooze') : badge('info', 'Override')),
    },
    {
      title: 'Applies to',
      style: 'place',
      cell: ({ match, period }) => markup`<b>${match}</b> <small>${period}</small>`,
    },
    { title: 'Terms', style: 'word', cell: ({ terms }) => terms },
    {
      title: 'Reason, and what it covers',
      style: 'prose',
      cell: (row, naming) => markup`<p><b>${row.reason ?? 'No reason was given.'}</b></p>${coverage(row, naming)}`,
    },
  ],
  filters: { kind: ({ kind }) => kind },
};

export function exceptionSection(exceptions: readonly Exception[], report: OfAccounts): Content {
  const lead =
    'An override gives some resources other thresholds. A snooze silences findings until a day, and an overdue pool under one still counts against the share.';
  return exceptions.length > 0 && section('exceptions', 'Exceptions', lead, dataTable(EXCEPTIONS, exceptions, report));
}

/** The audit page's tables. */
import { URGENCY_WORDS } from '../../../cve/words';
import { EVERY } from '../../../model/finding';
import { isoDay } from '../../../model/time';
import { dataTable, type DataTable } from '../../../scan/report/html/data-table';
import { exceptionSection, type Exception } from '../../../scan/report/html/exceptions';
import { badge, days, figure, figureTable, fold, place, searchWords, section } from '../../../scan/report/html/parts';
import { namingOf, siteOf, type Naming } from '../../../text/accounts';
import { placeOf } from '../../../text/findings';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import type { Episode } from '../../episodes';
import type { FlawHistory } from '../../exposures';
import type { RecordGap } from '../../gaps';
import type { History } from '../../history';
import type { Patch } from '../../patches';
import { isOpenLag, spreadOf } from '../../time-to-patch';
import {
  flawDoubt,
  matchText,
  openFirst,
  originOf,
  patchMethod,
  periodOf,
  reasonOf,
  ruleText,
  termsOf,
  wholeRecord,
} from '../phrases';

const UNFOLDED = 5;

function figuresOf({ patches, episodes }: History): Markup {
  const kinds: [string, readonly { readonly days?: number }[]][] = [
    ['All patches', patches],
    ['On time', patches.filter(({ onTime }) => onTime)],
    ['Late', patches.filter(({ onTime }) => !onTime)],
    ['By replacing the pool', patches.filter(({ replacedBy }) => replacedBy)],
    ['Overdue at the end', episodes.filter(isOpenLag).map(({ daysBehind }) => ({ days: daysBehind }))],
  ];
  const rows = kinds.map(([title, own]) => {
    const spread = spreadOf(own.flatMap((one) => one.days ?? []));
    const cells = [spread?.median, spread?.p90, spread?.longest].map(
      (value) => markup`<td>${value === undefined ? '–' : figure(value)}</td>`,
    );
    return markup`<tr><th scope="row">${title}</th><td>${figure(own.length)}</td>${cells}</tr>`;
  });
  const headings = ['Pools', 'Count', 'Median days', '90th percentile', 'Longest'];
  return figureTable('Days since the first missed release', headings, rows);
}

const LATE: DataTable<Patch> = {
  noun: 'late patches',
  columns: [
    { title: 'Patched', style: 'state', cell: ({ at }) => markup`<time>${isoDay(at)}</time>` },
    { title: 'Where', style: 'place', cell: place },
    { title: 'Days', style: 'number', cell: (patch) => days(patch.days, patch.estimated), rank: (patch) => patch.days },
    {
      title: 'Change',
      style: 'prose',
      cell: (patch) => markup`<code>${patch.from} → ${patch.to}</code> 
        <small>${[patch.days === undefined && 'The old image no longer got patches.', patch.replacedBy && `Replaced by ${patch.replacedBy}.`].filter(Boolean).join(' ')}</small>`,
    },
  ],
  filters: { cluster: ({ cluster }) => cluster },
  words: searchWords,
  accountOf: ({ account }) => account,
};

export function patchSection(history: History): Markup {
  const late = history.patches.filter(({ onTime }) => !onTime).sort((a, b) => (b.days ?? 1e9) - (a.days ?? 1e9));
  return section('patching', 'Time to patch', patchMethod(history.timeToPatch.sinceRelease), [
    figuresOf(history),
    late.length > 0 && markup`<h3>Late patches, the longest first</h3>${dataTable(LATE, late, history)}`,
  ]);
}

const OPEN: DataTable<Episode> = {
  noun: 'open findings',
  columns: [
    {
      title: 'Severity',
      style: 'state',
      cell: ({ status, severity }) => badge(status === 'snoozed' ? status : severity),
    },
    { title: 'Where', style: 'place', cell: place },
    { title: 'Check', style: 'word', cell: ({ check }) => check },
    {
      title: 'Finding',
      style: 'prose',
      cell: ({ summary, countedFrom, predatesRecord }) =>
        markup`${summary} <small>since ${predatesRecord && 'before '}${isoDay(countedFrom)}</small>`,
    },
  ],
  filters: { check: ({ check }) => check, cluster: ({ cluster }) => cluster },
  words: searchWords,
  accountOf: ({ account }) => account,
};

export function openSection(history: History): Markup {
  const open = history.episodes.filter(({ endedAt }) => endedAt === undefined).sort(openFirst);
  const lead =
    open.length > 0
      ? `${plural(open.length, 'finding was', 'findings were')} open at the period’s last scan.`
      : 'No finding was open at the period’s last scan.';
  return section(
    'open',
    'Open at the end',
    history.scans.count > 0 ? lead : 'The period has no scan.',
    dataTable(OPEN, open, history),
  );
}

function exposedPools({ pools }: FlawHistory, naming: Naming): Content {
  const list = (some: FlawHistory['pools']): Markup =>
    markup`<ul class="covers">${some.map(
      (pool) =>
        markup`<li>${placeOf(pool)} <span class="note">${siteOf(naming, pool)} · ${plural(pool.days, 'day')}, ${pool.to ? periodOf(pool.from, pool.to) : `since ${isoDay(pool.from)} and not ended`}</span></li>`,
    )}</ul>`;
  return [
    list(pools.slice(0, UNFOLDED)),
    pools.length > UNFOLDED && fold(plural(pools.length - UNFOLDED, 'more pool'), list(pools.slice(UNFOLDED))),
  ];
}

const FLAWS: DataTable<FlawHistory> = {
  noun: 'flaws',
  columns: [
    {
      title: 'State',
      style: 'state',
      cell: ({ open }) => (open > 0 ? badge('critical', `${figure(open)} exposed`) : badge('aws', 'Ended')),
    },
    {
      title: 'Flaw',
      style: 'place',
      cell: ({ id, reasons, exploitedSince }) =>
        markup`<b>${id}</b> <small>${reasons.map((reason) => URGENCY_WORDS[reason]).join(', ')}${exploitedSince && `, listed by CISA on ${exploitedSince}`}</small>`,
    },
    {
      title: 'Days',
      style: 'number',
      cell: ({ longestDays }) => days(longestDays),
      rank: ({ longestDays }) => longestDays,
    },
    { title: 'Pools, the longest exposed first', style: 'prose', cell: exposedPools },
  ],
  filters: {},
};

export function flawSection(history: History): Markup {
  const { flaws, flawDays } = history;
  const method =
    flaws.length > 0
      ? 'Days of exposure run from the first scan that reported a flaw as urgent and fixable to the first that no longer did.'
      : flawDays.checked > 0 && 'No scan reported an urgent flaw that an update would fix.';
  const doubts = [
    flawDoubt(flawDays),
    flawDays.unfixed.length > 0 &&
      `Some nodes also had ${flawDays.unfixed.join(', ')} while no image fixed it, and those days are not counted.`,
  ];
  return section(
    'flaws',
    'Exploited and urgent flaws',
    [method, ...doubts].filter(Boolean).join(' ') || 'The period has no scan.',
    dataTable(FLAWS, flaws, history),
  );
}

export function ruleSection(history: History): Content {
  const naming = namingOf(history);
  const exceptions = history.exceptions.map((rule): Exception => ({
    ...{
      kind: rule.kind === 'snooze' ? 'snooze' : 'override',
      match: matchText(naming, rule),
      terms: termsOf(rule) + originOf(rule),
      reason: reasonOf(rule),
    },
    period: periodOf(rule.firstSeenAt, rule.lastSeenAt),
    covers: rule.covers ?? [],
  }));
  const policies = history.policies.map(
    (rule) => markup`<li><b>${periodOf(rule.firstSeenAt, rule.lastSeenAt)}:</b> ${ruleText(naming, rule)}</li>`,
  );
  return [
    exceptions.length > 0
      ? exceptionSection(exceptions, history)
      : section('exceptions', 'Exceptions', 'No override or snooze applied.', undefined),
    section('policy', 'Policy', 'What the fleet was held to.', markup`<ul class="covers">${policies}</ul>`),
  ];
}

const GAP_KINDS = { 'no-scan': 'No scan', incomplete: 'Incomplete', unreadable: 'Unreadable' };

const GAPS: DataTable<RecordGap> = {
  noun: 'gaps',
  columns: [
    { title: 'Kind', style: 'state', cell: ({ kind }) => badge('unchecked', GAP_KINDS[kind]) },
    {
      title: 'When',
      style: 'place',
      cell: (gap) => markup`<b>${gap.kind === 'unreadable' ? gap.key : periodOf(gap.from, gap.to)}</b>`,
    },
    {
      title: 'Days',
      style: 'number',
      cell: (gap) => gap.kind !== 'unreadable' && days(gap.days),
      rank: (gap) => (gap.kind === 'unreadable' ? undefined : gap.days),
    },
    {
      title: 'Why',
      style: 'prose',
      cell(gap, naming) {
        const account = gap.kind !== 'unreadable' && naming(gap.account ?? EVERY);
        return account ? `no scan could read ${account}: ${gap.reason}` : gap.reason;
      },
    },
  ],
  filters: { kind: ({ kind }) => GAP_KINDS[kind] },
};

export function gapSection(history: History): Markup {
  const lead =
    history.unchecked.length > 0
      ? 'The figures on this page say nothing of what these gaps hide.'
      : wholeRecord(history.shares);
  return section('gaps', 'Gaps in the record', lead, dataTable(GAPS, history.unchecked, history));
}

import { FLAW_CHECK, isFlawFinding } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { EVERY, locationId } from '../../model/finding';
import { isoDay, wholeDays } from '../../model/time';
import { accountLabel, namingOf, type Naming } from '../../text/accounts';
import { accountOf, placeOf } from '../../text/findings';
import { grid, type Row } from '../../text/grid';
import { plural, someOf } from '../../text/prose';
import { page, paragraph, type Screen, type Tone } from '../../text/terminal';
import type { Episode } from '../episodes';
import type { RecordReport, History } from '../history';
import type { SeenResource, Snapshot } from '../snapshot';
import type { Spread, TimeToPatch } from '../time-to-patch';
import { reasonOf, ruleText } from './phrases';

/** Wide enough for the longest label, UNCHECKED. */
const indent = 10;
const MOST_KEYS = 10;

const dayOf = (moment: string | undefined): string => (moment === undefined ? '-' : isoDay(moment));
const period = (from: string, to: string): string =>
  isoDay(from) === isoDay(to) ? isoDay(from) : `${isoDay(from)} to ${isoDay(to)}`;

function heading(screen: Screen, { account, accountName, accounts, scans, source }: RecordReport): string[] {
  const who =
    account &&
    (accounts
      ? `${plural(accounts.length, 'account')}, watched from ${accountLabel(account, accountName)}`
      : accountOf({ account, accountName }));
  const when = scans.first && scans.last && period(scans.first, scans.last);
  return [
    ...paragraph(screen, [who, plural(scans.count, 'scan'), when].filter(Boolean).join(' · '), { tone: 'strong' }),
    ...paragraph(screen, `From ${source}`, { tone: 'faint' }),
  ];
}

function ruleLines(screen: Screen, report: RecordReport): string[] {
  const naming = namingOf(report);
  return [...report.policies, ...report.exceptions].flatMap((rule) => {
    const matched = rule.findings === undefined ? '' : ` · matched ${plural(rule.findings, 'finding')}`;
    const reason = reasonOf(rule);
    const label = { text: rule.kind.toUpperCase(), tone: 'strong' } as const;
    return [
      ...paragraph(screen, `${period(rule.firstSeenAt, rule.lastSeenAt)} · ${ruleText(naming, rule)}${matched}`, {
        indent,
        label,
      }),
      ...(reason === undefined ? [] : paragraph(screen, `Reason: ${reason}`, { indent })),
    ];
  });
}

function gapLines(screen: Screen, report: RecordReport): string[] {
  const { unchecked } = report;
  const naming = namingOf(report);
  const say = (text: string): string[] =>
    paragraph(screen, text, { indent, label: { text: 'UNCHECKED', tone: 'warning' } });
  const days = groupBy(
    unchecked.filter((gap) => gap.kind !== 'unreadable'),
    ({ from, to, reason }) => [from, to, reason].join(),
  );
  const objects = groupBy(
    unchecked.filter((gap) => gap.kind === 'unreadable'),
    ({ reason }) => reason,
  );
  return [
    ...[...days.values()].flatMap((same) => {
      const [gap] = same;
      const accounts = same.flatMap(({ account = EVERY }) => naming(account) ?? []);
      const unread = accounts.length > 0 ? `no scan could read ${someOf(accounts, MOST_KEYS)}: ` : '';
      return say(`${period(gap.from, gap.to)} (${plural(gap.days, 'day')}): ${unread}${gap.reason}`);
    }),
    ...[...objects].flatMap(([reason, same]) => {
      const rest = same.length > MOST_KEYS ? [`and ${same.length - MOST_KEYS} more: --format json names them all`] : [];
      const keys = [...same.slice(0, MOST_KEYS).map(({ key }) => key), ...rest];
      return [...say(`Left out, because ${reason}:`), ...keys.flatMap((key) => paragraph(screen, key, { indent }))];
    }),
  ];
}

function episodeRow(naming: Naming, episode: Episode): Row {
  const { status, region, check, firstSeenAt, announcedAt, endedAt, days, predatesRecord } = episode;
  const tones: Partial<Record<Episode['status'], Tone>> = {
    open: episode.severity,
    patched: 'good',
    replaced: 'good',
    fixed: 'good',
  };
  const dates = [firstSeenAt, announcedAt, endedAt].map(dayOf);
  const lasted = `${predatesRecord ? '≥' : ''}${days.toFixed(1)}`.padStart(6);
  const shown = endedAt === undefined && episode.absentSince ? `${status}, absent` : status;
  return {
    cells: [shown, placeOf(episode), naming(episode.account) ?? '', region, check, ...dates, lasted],
    tone: tones[status],
  };
}

const spreadText = ({ median, p90, longest }: Spread): string =>
  `median ${median}, 90th percentile ${p90}, longest ${longest}`;

function figureLines(screen: Screen, figures: TimeToPatch): string[] {
  const { patched, replaced, days, daysBehind, predateRecord, open, openDays, openPastMedian, endedUnpatched } =
    figures;
  const others = Object.entries(endedUnpatched).flatMap(([how, count]) => (count > 0 ? `${count} ${how}` : []));
  const pastMedian = openPastMedian ? `, ${openPastMedian} for longer than the median` : '';
  const lines: [string | false | undefined, Tone?][] = [
    [
      days
        ? `Days to patch: ${spreadText(days)} (${plural(patched, 'patch', 'patches')}${replaced > 0 ? `, ${replaced} by replacing the pool` : ''}).`
        : 'Days to patch: no overdue pool was patched.',
      'strong',
    ],
    [daysBehind && `Days behind when patched: ${spreadText(daysBehind)}.`],
    [predateRecord > 0 && `Overdue before the record began, so longer than counted: ${predateRecord} of those.`],
    openDays
      ? [
          `Not patched yet, and not in those figures: ${plural(open, 'AMI finding')}, open up to ${plural(openDays.longest, 'day')}${pastMedian}.`,
          'warning',
        ]
      : ['No AMI finding was open at the last scan.'],
    [others.length > 0 && `Ended without a patch: ${others.join(', ')}.`],
    [figures.method, 'faint'],
  ];
  return lines.flatMap(([text, tone]) => (text ? paragraph(screen, text, { tone }) : []));
}

/** Days to patch are about lag alone, or a pool that is both overdue and exposed would count twice. */
function flawLines(screen: Screen, { episodes }: History): string[] {
  const all = episodes.filter(isFlawFinding);
  if (all.length === 0) return [];
  const open = all.filter(({ endedAt }) => endedAt === undefined).length;
  const ids = someOf(unique(all.flatMap(({ cves = [] }) => cves)), 3);
  const text = `Not in those figures: ${plural(all.length, 'episode')} of ${FLAW_CHECK}, ${open} still open (${ids}).`;
  return paragraph(screen, text, { tone: open > 0 ? 'critical' : undefined });
}

function closing(screen: Screen, { unchecked }: RecordReport): string[] {
  if (unchecked.length === 0) return paragraph(screen, 'Every day has a complete scan.');
  return paragraph(screen, 'The record is incomplete: see UNCHECKED above.', { tone: 'warning' });
}

export function historyTable(history: History, screen: Screen): string {
  const columns = [
    'STATUS',
    'RESOURCE',
    history.accounts ? 'ACCOUNT' : '',
    'REGION',
    'CHECK',
    'FIRST SEEN',
    'ANNOUNCED',
    'ENDED',
    '  DAYS',
  ];
  const naming = namingOf(history);
  const isBlank = history.account === undefined;
  return page([
    heading(screen, history),
    grid(
      screen,
      columns,
      history.episodes.map((episode) => episodeRow(naming, episode)),
      4,
    ),
    history.episodes.length === 0 && history.scans.count > 0 ? paragraph(screen, 'No finding reached warning.') : [],
    ruleLines(screen, history),
    gapLines(screen, history),
    [
      ...(isBlank ? [] : figureLines(screen, history.timeToPatch)),
      ...flawLines(screen, history),
      ...closing(screen, history),
    ],
  ]);
}

function resourceRow(naming: Naming, item: SeenResource, { scans }: Snapshot): Row {
  const { region, kubernetesVersion = '-', current = '-', daysBehind, firstSeenAt, lastSeenAt, findings } = item;
  const allDay = firstSeenAt === scans.first && lastSeenAt === scans.last;
  const seen = allDay ? 'every scan' : `${firstSeenAt.slice(11, 16)}-${lastSeenAt.slice(11, 16)}Z`;
  const found = findings.map(({ check, snoozed }) => (snoozed ? `${check} (snoozed)` : check)).join(', ');
  const worst = findings.find(({ snoozed }) => !snoozed)?.severity;
  const behind = daysBehind === undefined ? '-' : plural(daysBehind, 'day');
  return {
    cells: [
      placeOf(item),
      naming(item.account) ?? '',
      region,
      kubernetesVersion,
      current,
      behind,
      seen,
      worst ? `${worst}: ${found}` : found,
    ],
    tone: worst === 'info' ? undefined : worst,
  };
}

/** Says that the answer is not from the day that was asked for; nothing if it is. */
export function staleness({ at, scannedOn }: Snapshot): string | undefined {
  if (scannedOn === undefined) return `No scan up to ${at} could be read.`;
  if (scannedOn === at) return undefined;
  return `${at} has no readable scan. This is what ran on ${scannedOn}, ${plural(wholeDays(scannedOn, at), 'day')} earlier.`;
}

export function snapshotTable(snapshot: Snapshot, screen: Screen): string {
  const columns = [
    'RESOURCE',
    snapshot.accounts ? 'ACCOUNT' : '',
    'REGION',
    'K8S',
    'RAN',
    'BEHIND',
    'SEEN',
    'FINDINGS',
  ];
  const naming = namingOf(snapshot);
  const rows = snapshot.inventory.map((item) => resourceRow(naming, item, snapshot));
  const resources = new Set(snapshot.inventory.map(locationId)).size;
  const stale = staleness(snapshot);
  return page([
    heading(screen, snapshot),
    grid(screen, columns, rows, 5),
    ruleLines(screen, snapshot),
    gapLines(screen, snapshot),
    paragraph(screen, stale ?? `The scans of ${snapshot.at} saw ${plural(resources, 'resource')}.`, {
      tone: stale ? 'warning' : 'strong',
    }),
  ]);
}

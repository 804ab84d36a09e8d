import { URGENCY_WORDS } from '../../cve/words';
import { groupBy, unique } from '../../model/collections';
import { EVERY, locationId } from '../../model/finding';
import { isoDay, wholeDays } from '../../model/time';
import { namingOf, type Naming } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { grid, type Row } from '../../text/grid';
import { plural, someOf } from '../../text/prose';
import { page, paragraph, type Screen, type Tone } from '../../text/terminal';
import type { Episode } from '../episodes';
import type { RecordReport, History } from '../history';
import { describeScope } from '../scope';
import { meanShare } from '../shares';
import type { SeenResource, Snapshot } from '../snapshot';
import type { Spread } from '../time-to-patch';
import { flawDoubt, openFirst, patchMethod, periodOf, reasonOf, ruleText, wholeRecord, whoseRecord } from './phrases';

/** Wide enough for the longest label, UNCHECKED. */
const indent = 10;
const MOST_KEYS = 10;
const MOST_FLAWS = 3;
/** Of the episodes that have ended, the latest so many are listed. */
const MOST_ENDED = 50;

const dayOf = (moment: string | undefined): string => (moment === undefined ? '-' : isoDay(moment));

function heading(screen: Screen, report: RecordReport): string[] {
  const { scans, source, scope } = report;
  const when = scans.first && scans.last && periodOf(scans.first, scans.last);
  const parts = [whoseRecord(report), scope && `only ${describeScope(scope) ?? ''}`, plural(scans.count, 'scan'), when];
  return [
    ...paragraph(screen, parts.filter(Boolean).join(' · '), { tone: 'strong' }),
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
      ...paragraph(screen, `${periodOf(rule.firstSeenAt, rule.lastSeenAt)} · ${ruleText(naming, rule)}${matched}`, {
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
      return say(`${periodOf(gap.from, gap.to)} (${plural(gap.days, 'day')}): ${unread}${gap.reason}`);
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

function figureLines(screen: Screen, { timeToPatch: figures, shares }: History): string[] {
  const { sinceRelease, patched, days, predateRecord, open, openDays, openPastMedian, endedUnpatched } = figures;
  const { patches, onTime, replaced } = sinceRelease;
  const others = Object.entries(endedUnpatched).flatMap(([how, count]) => (count > 0 ? `${count} ${how}` : []));
  const pastMedian = openPastMedian ? `, ${openPastMedian} for longer than that median` : '';
  const [mean, last] = [meanShare(shares), shares.findLast(({ percent }) => percent !== undefined)];
  const counts = `${plural(patches, 'patch', 'patches')}, ${plural(onTime, 'on time', 'on time')}${replaced > 0 ? `, ${replaced} by replacing the pool` : ''}`;
  const lines: [string | false | undefined, Tone?][] = [
    [
      sinceRelease.days
        ? `Days to patch, since the first missed release: ${spreadText(sinceRelease.days)} (${counts}).`
        : `Days to patch: ${patches > 0 ? `not known (${counts})` : 'no pool was patched'}.`,
      'strong',
    ],
    [last && `Within policy: ${mean ?? 0}% of pools on average, and ${last.percent ?? 0}% on ${last.day}.`, 'strong'],
    [days && `Days from the warning to the patch: ${spreadText(days)} (${plural(patched, 'overdue pool')}).`],
    [predateRecord > 0 && `Overdue before the record began, so longer than counted: ${predateRecord} of those.`],
    openDays
      ? [
          `Not patched yet, and not in those figures: ${plural(open, 'AMI finding')}, open up to ${plural(openDays.longest, 'day')}${pastMedian}.`,
          'warning',
        ]
      : ['No AMI finding was open at the last scan.'],
    [others.length > 0 && `Ended without a patch: ${others.join(', ')}.`],
    [patchMethod(sinceRelease), 'faint'],
  ];
  return lines.flatMap(([text, tone]) => (text ? paragraph(screen, text, { tone }) : []));
}

function flawLines(screen: Screen, { flaws, flawDays }: History): string[] {
  const lines = flaws.slice(0, MOST_FLAWS).flatMap(({ id, reasons, pools, longestDays, open }) => {
    const why = reasons.map((reason) => URGENCY_WORDS[reason]).join(', ') || 'urgent';
    const text = `${id} (${why}): ${plural(unique(pools.map(locationId)).length, 'pool')} exposed for up to ${plural(longestDays, 'day')}${open > 0 ? `, ${open} still exposed` : ''}.`;
    return paragraph(screen, text, { tone: open > 0 ? 'critical' : undefined });
  });
  const rest =
    flaws.length > MOST_FLAWS && `And ${plural(flaws.length - MOST_FLAWS, 'more flaw')}: --format html lists them all.`;
  return [...lines, ...[rest, flawDoubt(flawDays)].flatMap((text) => (text ? paragraph(screen, text) : []))];
}

function closing(screen: Screen, { unchecked, shares }: History): string[] {
  if (unchecked.length === 0) return paragraph(screen, wholeRecord(shares));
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
  const earlier = new Set(history.episodes.filter(({ endedAt }) => endedAt !== undefined).slice(0, -MOST_ENDED));
  const listed = history.episodes.filter((episode) => !earlier.has(episode)).sort(openFirst);
  const isBlank = history.account === undefined;
  return page([
    heading(screen, history),
    grid(
      screen,
      columns,
      listed.map((episode) => episodeRow(naming, episode)),
      4,
    ),
    earlier.size > 0
      ? paragraph(
          screen,
          `${plural(earlier.size, 'earlier episode has', 'earlier episodes have')} ended too: --format csv lists them all.`,
          { tone: 'faint' },
        )
      : [],
    history.episodes.length === 0 && history.scans.count > 0 ? paragraph(screen, 'No finding reached warning.') : [],
    ruleLines(screen, history),
    gapLines(screen, history),
    [...(isBlank ? [] : figureLines(screen, history)), ...flawLines(screen, history), ...closing(screen, history)],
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

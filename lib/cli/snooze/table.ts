/** What the three commands print for a person. */
import { describeMatch } from '../../config/match';
import type { Deployment } from '../../doctor/deployment';
import { ago } from '../../doctor/probes/probe';
import { EVERY } from '../../model/finding';
import { daysLeft, isoDay } from '../../model/time';
import { accountLabel } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { plural, sentenceList } from '../../text/prose';
import { alignColumns, commandLine, page, paragraph, type Screen } from '../../text/terminal';
import type { StoredSnooze } from '../../watch/store/snoozes';
import { countOf, type Matches } from './matches';

const MOST_ROWS = 30;

export const stackOf = ({ stack, account, region }: Deployment): string => `${stack} (${account}, ${region})`;

export function lastScan({ scannedAt }: Matches): string {
  return scannedAt === undefined ? 'so far, as no scan has finished' : `in the last scan, of ${ago(scannedAt)}`;
}

const nextScan = ({ summary }: Deployment): string => `the next scan, within ${plural(summary.scanEveryHours, 'hour')}`;

function entry(screen: Screen, { id, match, until, reason, by, addedAt }: StoredSnooze): string[] {
  const indent = id.length + 2;
  return [
    ...paragraph(screen, describeMatch(match), { indent, label: { text: id, tone: 'strong' } }),
    ...paragraph(screen, `Until ${until} (${plural(daysLeft(until, new Date()), 'day')}): ${reason}`, { indent }),
    ...paragraph(screen, `Added on ${isoDay(addedAt)} by ${by}`, { indent, tone: 'faint' }),
  ];
}

function matched(screen: Screen, { summary }: Deployment, matches: Matches): string[] {
  const { findings, unchecked, notices } = matches;
  const counts = [
    findings.length > 0 ? plural(findings.length, 'finding') : [],
    unchecked.length > 0 ? plural(unchecked.length, 'unchecked item') : [],
    notices.length > 0 ? plural(notices.length, 'AWS Health notice') : [],
  ].flat();
  if (counts.length === 0) return paragraph(screen, `It matches nothing ${lastScan(matches)}.`);
  const items = [
    ...findings.map((item) => ({ ...item, kind: item.severity, text: item.summary })),
    ...unchecked.map((item) => ({ ...item, kind: 'unchecked', text: item.reason })),
    ...notices.map((item) => ({ ...item, kind: 'notice', text: item.code })),
  ];
  const shown = items.slice(0, MOST_ROWS);
  const places = shown.map(({ kind, account = EVERY, accountName, region = '', check = '', cluster, resource }) => [
    kind,
    summary.accounts && account !== EVERY ? accountLabel(account, accountName) : '',
    region === EVERY ? '' : region,
    placeOf({ account, region, cluster, resource }),
    check,
  ]);
  const whole = alignColumns(places.map((cells, i) => [...cells, shown[i]?.text ?? ''])).map((row) => `  ${row}`);
  const rows = whole.every(({ length }) => length <= screen.width)
    ? whole
    : alignColumns(places).flatMap((place, i) => [
        ...paragraph(screen, place, { indent: 2 }),
        ...paragraph(screen, shown[i]?.text ?? '', { indent: 4, tone: 'faint' }),
      ]);
  const more = countOf(matches) - shown.length;
  return [
    ...paragraph(screen, `It matches ${sentenceList(counts)} ${lastScan(matches)}:`),
    ...rows,
    ...(more > 0 ? [`  and ${more} more, which --format json lists`] : []),
  ];
}

export function addedTable(
  screen: Screen,
  deployment: Deployment,
  snooze: StoredSnooze,
  matches: Matches,
  undo: string,
): string {
  return page([
    paragraph(screen, `Added a snooze to ${stackOf(deployment)}.`, { tone: 'strong' }),
    entry(screen, snooze),
    matched(screen, deployment, matches),
    [
      ...paragraph(
        screen,
        `It counts from ${nextScan(deployment)}, and ends at 00:00 UTC on ${snooze.until}. To end it early, run:`,
      ),
      commandLine(screen, undo, 2),
    ],
  ]);
}

export function listTable(screen: Screen, deployment: Deployment, snoozes: readonly StoredSnooze[]): string {
  const count = snoozes.length > 0 ? plural(snoozes.length, 'snooze') : 'no snooze';
  return page([
    paragraph(screen, `${stackOf(deployment)} stores ${count}.`, { tone: 'strong' }),
    ...snoozes.map((snooze) => entry(screen, snooze)),
    paragraph(
      screen,
      "The file's snoozes are not listed here. They are under `snoozes` in the patchwatch.yaml, or the construct's " +
        'props, that the stack was deployed with.',
    ),
  ]);
}

export function removedTable(screen: Screen, deployment: Deployment, snoozes: readonly StoredSnooze[]): string {
  return page([
    paragraph(screen, `Removed ${plural(snoozes.length, 'snooze')} from ${stackOf(deployment)}.`, { tone: 'strong' }),
    ...snoozes.map((snooze) => entry(screen, snooze)),
    paragraph(screen, `What no other snooze matches counts again from ${nextScan(deployment)}.`),
  ]);
}

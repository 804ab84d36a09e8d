/** Every row names its type and its account, or else the deployment's, so that the files of many accounts make one sheet. */
import { namesOf, namingOf } from '../../text/accounts';
import { csvText, type CsvValue } from '../../text/csv';
import type { RecordReport, History } from '../history';
import type { Snapshot } from '../snapshot';
import { reasonOf, ruleText } from './phrases';

/** Promises: new columns go at the end. */
const SHARED = ['account', 'accountName', 'type', 'region', 'cluster', 'resource', 'check', 'severity'] as const;
const HISTORY = [
  ...SHARED,
  ...(['status', 'from', 'announcedAt', 'to', 'days', 'countedFrom', 'predatesRecord', 'daysBehind'] as const),
  ...(['current', 'resolvedTo', 'summary', 'snoozedUntil', 'reason', 'cves'] as const),
];
const SNAPSHOT = [
  ...SHARED,
  ...(['at', 'from', 'to', 'kubernetesVersion', 'amiType', 'current', 'recommended', 'daysBehind', 'nodes'] as const),
  ...(['summary', 'snoozedUntil', 'reason'] as const),
];

type Column = (typeof HISTORY | typeof SNAPSHOT)[number];
type Row = Partial<Record<Column, CsvValue>> & { readonly account?: string };

function sheet(
  answer: RecordReport,
  columns: readonly Column[],
  own: readonly Row[],
  header: boolean,
  at?: string,
): string {
  const { policies, exceptions, unchecked } = answer;
  const [naming, nameOf] = [namingOf(answer), namesOf(answer)];
  const rules = [...policies, ...exceptions].map((rule): Row => ({
    type: rule.kind,
    from: rule.firstSeenAt,
    to: rule.lastSeenAt,
    summary: ruleText(naming, rule),
    snoozedUntil: rule.kind === 'snooze' ? rule.until : undefined,
    reason: reasonOf(rule),
  }));
  const gaps = unchecked.map((gap): Row => ({ ...gap, type: gap.kind, summary: 'key' in gap ? gap.key : undefined }));
  const rows = [...own, ...rules, ...gaps].map(({ account = answer.account, ...row }): Row => ({
    ...row,
    account,
    accountName: nameOf(account),
    at,
  }));
  return csvText([...(header ? [columns] : []), ...rows.map((row) => columns.map((column) => row[column]))]);
}

export function historyCsv(history: History, header: boolean): string {
  const rows = history.episodes.map(({ snoozed, cves, ...episode }): Row => ({
    ...episode,
    type: 'episode',
    cves: cves?.join(' '),
    from: episode.firstSeenAt,
    to: episode.endedAt,
    snoozedUntil: snoozed?.until,
    reason: snoozed?.reason,
  }));
  return sheet(history, HISTORY, rows, header);
}

export function snapshotCsv(snapshot: Snapshot, header: boolean): string {
  const rows = snapshot.inventory.map(({ findings, ...item }): Row => {
    const worst = findings.find(({ snoozed }) => !snoozed) ?? findings[0];
    return {
      ...item,
      ...worst,
      type: 'resource',
      from: item.firstSeenAt,
      to: item.lastSeenAt,
      snoozedUntil: worst?.snoozed?.until,
      reason: worst?.snoozed?.reason,
    };
  });
  return sheet(snapshot, SNAPSHOT, rows, header, snapshot.at);
}

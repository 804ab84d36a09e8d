import type { Finding, Unchecked } from '../../model/finding';
import type { ScanReport } from '../../model/scan';
import { namesOf } from '../../text/accounts';
import { csvText, type CsvValue } from '../../text/csv';
import { feedAges } from '../../text/feeds';
import { doubtsOnFlaws } from './flaws';
import { listed } from './phrases';
import { nothingSeen } from './summary';

/** A promise: new columns go at the end. */
const COLUMNS = [
  'status',
  'severity',
  'check',
  'account',
  'region',
  'cluster',
  'resource',
  'summary',
  'current',
  'recommended',
  'daysBehind',
  'releasesBehind',
  'estimated',
  'deadline',
  'fix',
  'fixKind',
  'notes',
  'snoozedUntil',
  'snoozeReason',
  'tags',
  'id',
  'accountName',
  'generatedAt',
  'cves',
  'flawData',
  'snoozedBy',
  'snoozeAddedOn',
] as const;

type Row = Partial<Record<(typeof COLUMNS)[number], CsvValue>> & { readonly account: string };

type SharedColumn = 'snoozedUntil' | 'snoozeReason' | 'snoozedBy' | 'snoozeAddedOn' | 'tags';

function sharedCells({ snoozed, tags = {} }: Finding | Unchecked): Record<SharedColumn, CsvValue> {
  return {
    snoozedUntil: snoozed?.until,
    snoozeReason: snoozed?.reason,
    snoozedBy: snoozed?.by,
    snoozeAddedOn: snoozed?.addedOn,
    tags: Object.keys(tags).length > 0 ? JSON.stringify(tags) : undefined,
  };
}

function findingRow(finding: Finding): Row {
  const status = finding.snoozed ? 'snoozed' : 'open';
  return {
    ...finding,
    ...sharedCells(finding),
    status,
    notes: finding.notes?.join(' '),
    cves: finding.cves?.join(' '),
  };
}

function uncheckedRow(item: Unchecked): Row {
  return { ...item, ...sharedCells(item), status: 'unchecked', summary: item.reason, fixKind: item.fix && 'advice' };
}

export function renderCsv(report: ScanReport): string {
  const { account, generatedAt } = report;
  const nameOf = namesOf(report);
  const rows = [...listed(report.findings).map(findingRow), ...report.unchecked.map(uncheckedRow)];
  // A heading with no row under it must mean a healthy fleet, never a scan of the wrong region.
  const nothing = nothingSeen(report);
  if (nothing && rows.length === 0) rows.push({ status: 'unchecked', account, summary: nothing });
  const flawData = [doubtsOnFlaws(report), feedAges(report.feeds, generatedAt)].filter(Boolean).join(' ');
  const cellsOf = (row: Row): CsvValue[] => COLUMNS.map((column) => row[column]);
  return csvText([
    COLUMNS,
    ...rows.map((row) => cellsOf({ ...row, accountName: nameOf(row.account), generatedAt, flawData })),
  ]);
}

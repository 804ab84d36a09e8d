import { namesOf } from '../../../text/accounts';
import { csvText, type CsvValue } from '../../../text/csv';
import { feedAges } from '../../../text/feeds';
import type { ExposureReport, FlawExposure } from '../result';
import { gapsOf, summaryOf } from './phrases';

/** A promise: new columns go at the end. */
const COLUMNS = [
  ...(['cve', 'status', 'account', 'region', 'cluster', 'resource', 'nodes', 'totalNodes', 'amiType'] as const),
  ...(['kubernetesVersion', 'current', 'base', 'package', 'version', 'fixedVersion', 'advisory', 'severity'] as const),
  ...(['fixedIn', 'fix', 'fixKind', 'reason', 'notes', 'knownExploited', 'tags', 'accountName'] as const),
  ...(['generatedAt', 'flawData'] as const),
];

type Row = Partial<Record<(typeof COLUMNS)[number], CsvValue>> & { readonly account?: string };

function rowsOf(flaw: FlawExposure, report: ExposureReport): Row[] {
  const shared = { cve: flaw.id, knownExploited: flaw.knownExploited };
  // A file with no row for a flaw would read as a fleet without it.
  if (flaw.pools.length === 0) return [{ ...shared, status: 'unchecked', reason: summaryOf(flaw, report) }];
  return flaw.pools.map(({ notes, tags, ...pool }) => ({
    ...{ ...shared, ...pool, notes: notes?.join(' ') },
    tags: Object.keys(tags).length > 0 ? JSON.stringify(tags) : undefined,
  }));
}

export function renderExposureCsv(report: ExposureReport): string {
  const { account, generatedAt, cves, feeds, feedFailures } = report;
  const rows: Row[] = [
    ...cves.flatMap((flaw) => rowsOf(flaw, report)),
    ...gapsOf(report).map((gap) => ({ ...gap, status: 'unchecked', fixKind: gap.fix && 'advice', tags: undefined })),
    ...feedFailures.map((reason) => ({ status: 'unchecked', reason })),
  ];
  const nameOf = namesOf(report);
  const always: Row = { account, generatedAt, flawData: feedAges(feeds, generatedAt) };
  const named = rows.map((row): Row => ({ ...row, accountName: nameOf(row.account ?? account) }));
  return csvText([COLUMNS, ...named.map((row) => COLUMNS.map((column) => row[column] ?? always[column]))]);
}

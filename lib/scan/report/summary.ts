/** The sentences that sum a scan up, in any format. */
import { groupBy, unique } from '../../model/collections';
import { EVERY, type ResourceKind } from '../../model/finding';
import { coverageOf, type ScanReport } from '../../model/scan';
import { worstSeverity } from '../../model/severity';
import { accountCoverage, accountLabel } from '../../text/accounts';
import { accountOf, tallyLine } from '../../text/findings';
import { plural } from '../../text/prose';
import type { Tone } from '../../text/terminal';
import { checkOf } from '../checks';
import { unreadAccounts } from './accounts';
import { doubtsOnFlaws, uncheckedFlaws, urgentFlaws } from './flaws';

const NOUNS: readonly [ResourceKind, string][] = [
  ['nodegroup', 'node group'],
  ['karpenter', 'Karpenter pool'],
  ['self-managed', 'self-managed group'],
  ['addon', 'add-on'],
];

type Scope = Pick<ScanReport, 'account' | 'accountName' | 'accounts' | 'regions' | 'clusterPattern' | 'generatedAt'>;

function regionsOf({ regions }: Scope): string {
  return regions.length > 0 && regions.length <= 4 ? regions.join(', ') : plural(regions.length, 'region');
}

/** Whose clusters the report is about. */
export function subjectOf(report: Scope): string {
  const { account, accountName, accounts } = report;
  if (!accounts) return accountOf(report);
  const [only] = accounts;
  if (only && accounts.length === 1) return accountOf({ account: only.id, accountName: only.name });
  return `${plural(accounts.length, 'account')}, scanned from ${accountLabel(account, accountName)}`;
}

export function headingOf(report: Scope): string {
  const only = report.clusterPattern !== undefined && `only ${report.clusterPattern}`;
  return [
    subjectOf(report),
    report.accounts && report.regions.length === 0 ? '' : regionsOf(report),
    only,
    `${report.generatedAt.slice(0, 16)}Z`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Why a scan saw no cluster; nothing if it saw one. */
export function nothingSeen(report: ScanReport): string | undefined {
  if (report.inventory.length > 0 || report.findings.length > 0) return undefined;
  if (report.unchecked.length > 0) return 'Nothing was checked: no cluster could be read.';
  if (report.accounts?.length === 0)
    return 'No account is left to scan, so nothing was checked. Check `accounts` and `excludeAccounts`.';
  const accounts = report.accounts ? ` of ${plural(report.accounts.length, 'account')}` : '';
  return `No EKS cluster was found in ${regionsOf(report)}${accounts}, so nothing was checked. Check the account and the regions.`;
}

/** Says so if whole regions were not checked, which with accounts may hold for a region of only some. */
export function unreadRegions({ unchecked, accounts }: ScanReport, noun = true): string | undefined {
  const gaps = unchecked.filter(({ region, cluster }) => cluster === undefined && region !== EVERY);
  const regions = unique(gaps.map(({ region }) => region)).length;
  if (regions === 0) return undefined;
  const within = accounts ? ` in ${plural(unique(gaps.map(({ account }) => account)).length, 'account')}` : '';
  return `${noun ? plural(regions, 'region') : regions} not checked${within}`;
}

interface Conclusion {
  readonly text: string;
  readonly tone: Tone;
}

function verdictOf(report: ScanReport): Conclusion {
  const nothing = nothingSeen(report);
  if (nothing) return { text: nothing, tone: 'warning' };
  const open = report.findings.filter(({ snoozed }) => !snoozed);
  const blind = report.unchecked.length > 0;
  if (report.findings.length === 0) {
    const checks = report.checks.filter((check) => checkOf({ check })?.kind !== 'flaw' || !uncheckedFlaws(report));
    return blind || checks.length === 0
      ? { text: 'Incomplete: no findings in what could be checked.', tone: 'warning' }
      : { text: `No findings from ${checks.join(', ')}.`, tone: 'good' };
  }
  return {
    text: `${tallyLine(report.findings)}${blind ? ' The scan is incomplete.' : ''}`,
    tone: worstSeverity([...open.map(({ severity }) => severity), unreadAccounts(report) ? 'warning' : 'info']),
  };
}

/** What is only a note about flaws changes no exit code, but it does keep the conclusion from being green. */
export function conclusionOf(report: ScanReport): Conclusion {
  const { text, tone } = verdictOf(report);
  const doubts = doubtsOnFlaws(report);
  return {
    text: [text, unreadAccounts(report), urgentFlaws(report), doubts].filter(Boolean).join(' '),
    tone: tone === 'good' && doubts ? 'warning' : tone,
  };
}

export function coverageLine(report: ScanReport): string {
  const coverage = coverageOf(report);
  const { clusters, checked } = coverage;
  const kinds = groupBy(report.inventory, ({ kind }) => kind);
  const seen = NOUNS.flatMap(([kind, noun]) => (kinds.has(kind) ? [plural(kinds.get(kind)?.length ?? 0, noun)] : []));
  return [
    `Checked ${checked} of ${plural(clusters, 'cluster')}${checked < clusters ? ' in full' : ''}`,
    accountCoverage(coverage),
    seen.length > 0 && `saw ${seen.join(', ')}`,
    unreadRegions(report),
  ]
    .filter(Boolean)
    .join(' · ');
}

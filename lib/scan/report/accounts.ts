/** How each account of a scan is doing. */
import { groupBy } from '../../model/collections';
import { EVERY, kindOfHarm, type Finding, type Unchecked } from '../../model/finding';
import { coverageOf, type ScanReport } from '../../model/scan';
import { worstSeverity } from '../../model/severity';
import { accountLabel } from '../../text/accounts';
import { tallyOf } from '../../text/findings';
import { plural } from '../../text/prose';
import { shareOf, type PoolCompliance, type Share } from './compliance';

/** Worst first, each with the words for accounts in that state. */
export const ACCOUNT_STATES = {
  critical: 'with critical findings',
  unread: 'not checked',
  warning: 'with warnings',
  incomplete: 'checked in part',
  snoozed: 'with snoozed findings',
  quiet: 'with no open warning',
  empty: 'with no clusters',
} as const;

export type AccountState = keyof typeof ACCOUNT_STATES;

export interface Standing {
  readonly id: string;
  readonly name?: string;
  readonly label: string;
  readonly state: AccountState;
  readonly clusters: number;
  readonly pools: readonly PoolCompliance[];
  readonly share: Share;
  readonly findings: readonly Finding[];
  readonly gaps: readonly Unchecked[];
}

/** A line for each account stays readable up to here. Past it, the worst few stand for the rest. */
const ALL_LINES_UP_TO = 25;
const WORST_LINES = 15;

function stateOf(own: Pick<ScanReport, 'accounts' | 'inventory' | 'unchecked' | 'findings'>): AccountState {
  const worst = worstSeverity(own.findings.flatMap(({ severity, snoozed }) => (snoozed ? [] : severity)));
  if (worst !== 'info') return worst;
  if (own.inventory.length === 0 && coverageOf(own).accountsRead === 0) return 'unread';
  if (own.unchecked.length > 0) return 'incomplete';
  if (own.findings.some(({ severity }) => severity !== 'info')) return 'snoozed';
  return own.inventory.length > 0 ? 'quiet' : 'empty';
}

export function rankOf({ state }: Standing): number {
  return Object.keys(ACCOUNT_STATES).indexOf(state);
}

function harmIn({ findings }: Standing): number {
  return findings.reduce((worst, finding) => (finding.snoozed ? worst : Math.min(worst, kindOfHarm(finding))), 3);
}

/** Worst first. Empty for a scan that was given no accounts. */
export function standingsOf(report: ScanReport, compliance: readonly PoolCompliance[]): Standing[] {
  const byAccount = <T extends { account: string }>(items: readonly T[]): ((id: string) => T[]) => {
    const groups = groupBy(items, ({ account }) => account);
    return (id) => groups.get(id) ?? [];
  };
  const [itemsIn, gapsIn, findingsIn] = [
    byAccount(report.inventory),
    byAccount(report.unchecked),
    byAccount(report.findings),
  ];
  const poolsIn = groupBy(compliance, ({ item }) => item.account);
  const standings = (report.accounts ?? []).map((account): Standing => {
    const { id, name } = account;
    const own = { accounts: [account], inventory: itemsIn(id), unchecked: gapsIn(id), findings: findingsIn(id) };
    const pools = poolsIn.get(id) ?? [];
    return {
      ...{ id, name, label: accountLabel(id, name), state: stateOf(own), clusters: coverageOf(own).clusters },
      ...{ pools, share: shareOf(pools), findings: own.findings, gaps: own.unchecked },
    };
  });
  return standings.sort(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      harmIn(a) - harmIn(b) ||
      (a.share.percent ?? 100) - (b.share.percent ?? 100) ||
      a.label.localeCompare(b.label, 'en', { numeric: true }),
  );
}

/** `2 with warnings, 1 not checked`. */
export function tallyOfAccounts(standings: readonly Standing[]): string {
  const states = [...groupBy(standings, ({ state }) => state)];
  return states.map(([state, same]) => plural(same.length, ACCOUNT_STATES[state], ACCOUNT_STATES[state])).join(', ');
}

/** The account, its clusters, its share within policy and its findings. */
export function cellsOf({ label, state, clusters, share, findings, gaps }: Standing): string[] {
  if (state === 'unread' || state === 'empty')
    return [label, state === 'unread' ? 'not checked' : 'no clusters', '', ''];
  const counts = tallyOf(findings).map(({ state, count }) => `${count} ${state}`);
  return [
    label,
    plural(clusters, 'cluster'),
    share.percent === undefined ? '-' : `${share.percent}% of ${plural(share.total, 'pool')}`,
    [...counts, ...(gaps.length > 0 ? [`${gaps.length} unchecked`] : [])].join(', ') || 'none',
  ];
}

export const ACCOUNT_HEADINGS = ['Account', 'Clusters', 'Within policy', 'Findings'];

/** The accounts that get a line, and a sentence that counts the others. */
export function folded(standings: readonly Standing[]): { shown: readonly Standing[]; rest?: string } {
  if (standings.length <= ALL_LINES_UP_TO) return { shown: standings };
  const shown = standings.slice(0, WORST_LINES).filter(({ state }) => state !== 'empty');
  const rest = standings.slice(shown.length);
  return {
    shown,
    rest: `${plural(rest.length, shown.length > 0 ? 'more account' : 'account')}: ${tallyOfAccounts(rest)}. --format html has a row for each.`,
  };
}

/** Says so if whole accounts are missing from every figure. */
export function unreadAccounts({ unchecked }: Pick<ScanReport, 'unchecked'>): string | undefined {
  const whole = unchecked.filter(({ region }) => region === EVERY);
  const unread = whole.filter(({ account }) => account !== EVERY).length;
  const sentences = [
    unread > 0 && `${plural(unread, 'account')} could not be read.`,
    unread < whole.length && 'The accounts could not all be listed, so there may be more.',
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

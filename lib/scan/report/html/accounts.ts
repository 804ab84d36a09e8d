/** A row for each account, with its share within policy. */
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { rankOf, tallyOfAccounts, type AccountState, type Standing } from '../accounts';
import { dataTable, type DataTable } from './data-table';
import { badge, figure, findingBadges, section, stack, type State } from './parts';

const STATES: Readonly<Record<AccountState, [State, string]>> = {
  critical: ['critical', 'Critical'],
  unread: ['unchecked', 'Not checked'],
  warning: ['warning', 'Warning'],
  incomplete: ['unchecked', 'Checked in part'],
  snoozed: ['snoozed', 'Snoozed'],
  quiet: ['within', 'No warning'],
  empty: ['aws', 'No clusters'],
};

function shareCell({ state, pools, share: { percent, sentence }, gaps: [gap] }: Standing): Markup {
  if (state === 'unread') return markup`<small>No share is known: ${gap?.reason}</small>`;
  if (state === 'empty')
    return markup`<small>This account has no EKS cluster in the regions that were scanned.</small>`;
  const bar = percent !== undefined && markup`<div class="bar"><b>${percent}%</b>${stack(pools)}</div>`;
  return markup`${bar}<small>${sentence}</small>`;
}

function findingsCell({ state, findings, gaps }: Standing): Content {
  const isPartial = state !== 'unread' && gaps.length > 0;
  return [findingBadges(findings), isPartial && badge('unchecked', `${figure(gaps.length)} unchecked`)];
}

function nameCell({ id, name, state, clusters, findings }: Standing): Markup {
  const target = findings.length > 0 ? 'findings' : clusters > 0 ? 'inventory' : 'unchecked';
  const title = markup`<b>${name ?? id}</b>`;
  const facts = [name !== undefined && id, clusters > 0 && plural(clusters, 'cluster')].filter(Boolean).join(' · ');
  return markup`${state === 'empty' ? title : markup`<a href="#${target}" data-only="${id}">${title}</a>`} <small>${facts}</small>`;
}

const ACCOUNTS: DataTable<Standing> = {
  noun: 'accounts',
  columns: [
    { title: 'State', style: 'state', cell: ({ state }) => badge(...STATES[state]), rank: (row) => -rankOf(row) },
    { title: 'Account', style: 'place', cell: nameCell },
    { title: 'Within policy', style: 'gauge', cell: shareCell, rank: ({ share }) => share.percent },
    { title: 'Findings', style: 'prose', cell: findingsCell, rank: ({ findings }) => findings.length },
  ],
  filters: { state: ({ state }) => STATES[state][1] },
};

export function accountSection(standings: readonly Standing[]): Markup {
  const lead =
    standings.length > 0
      ? `${plural(standings.length, 'account')}: ${tallyOfAccounts(standings)}. Choose one to narrow the tables below to it.`
      : 'No account was scanned.';
  return section('accounts', 'Accounts', lead, dataTable(ACCOUNTS, standings, {}));
}

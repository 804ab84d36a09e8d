/** How reports and messages name an account. */
import { EVERY, type Unchecked } from '../model/finding';
import type { Coverage, WatchedAccount } from '../model/scan';
import { plural } from './prose';

/** `acme-prod (111122223333)`, or the id alone. */
export function accountLabel(id: string, name: string | undefined): string {
  return name === undefined ? id : `${name} (${id})`;
}

/** An account's label. Nothing where only the caller's own account is watched, since the heading names that. */
export type Naming = (id: string) => string | undefined;

export interface OfAccounts {
  readonly account?: string;
  readonly accountName?: string;
  readonly accounts?: readonly Pick<WatchedAccount, 'id' | 'name'>[];
}

/** An account's name, if it is known. */
export function namesOf({ account, accountName, accounts = [] }: OfAccounts): (id?: string) => string | undefined {
  const names = new Map(accounts.map(({ id, name }) => [id, name]));
  return (id = '') => names.get(id) ?? (id === account ? accountName : undefined);
}

export function namingOf(report: OfAccounts): Naming {
  const nameOf = namesOf(report);
  return (id) => (report.accounts && id !== EVERY ? accountLabel(id, nameOf(id)) : undefined);
}

/** `read 13 of 15 accounts`. Nothing for a scan that was given no accounts. */
export function accountCoverage({ accounts, accountsRead = 0, accountsUnlisted }: Coverage): string | undefined {
  if (accounts === undefined) return undefined;
  if (accountsUnlisted && accounts === 0) return 'the accounts could not be listed';
  return `read ${accountsRead.toLocaleString('en-US')} of ${plural(accounts, 'account')}${accountsUnlisted ? ', and could not list them all' : ''}`;
}

/** `acme-prod (111122223333) · eu-west-1`, less what there is no need to say. */
export function siteOf(naming: Naming, { account, region }: Pick<Unchecked, 'account' | 'region'>): string {
  return [naming(account), region !== EVERY && region].filter(Boolean).join(' · ');
}

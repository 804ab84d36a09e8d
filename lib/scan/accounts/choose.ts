/** Which accounts to watch, given those that were asked for and what AWS Organizations says. */
import type { OrganizationAccount } from '../../aws/organization';
import { unique } from '../../model/collections';
import { EVERY, type Note, type Unchecked } from '../../model/finding';
import { failure, type Listing } from '../../model/read';
import type { WatchedAccount } from '../../model/scan';
import { listingTrouble } from './trouble';

const INACTIVE = ['PENDING_ACTIVATION', 'SUSPENDED', 'PENDING_CLOSURE', 'CLOSED'];

export type NamedAccount = Pick<WatchedAccount, 'id' | 'name'>;

export interface AccountChoice {
  readonly accounts: readonly string[] | 'all';
  readonly excludeAccounts?: readonly string[];
  /** The name of the caller's own account. */
  readonly accountName?: string;
}

/** Plain JSON. */
export interface AccountList {
  /** The id of the caller's own account, which need not be among the others. */
  readonly caller: string;
  /** In the order of their ids. */
  readonly accounts: readonly NamedAccount[];
  /** Present exactly when the list is not whole. */
  readonly gap?: Unchecked;
  readonly notes: readonly Note[];
}

function stateNote({ id, state = 'ACTIVE' }: OrganizationAccount, named: boolean): Note[] {
  const place = { account: id, region: EVERY };
  if (INACTIVE.includes(state)) {
    return named ? [{ ...place, code: 'account-inactive', text: `The account is ${state}, so it is skipped.` }] : [];
  }
  const text = `AWS Organizations gives the account the unfamiliar state ${state}, so it is treated as active.`;
  return state === 'ACTIVE' ? [] : [{ ...place, code: 'account-state-unknown', text }];
}

export function chooseAccounts(
  { accounts, excludeAccounts, accountName }: AccountChoice,
  caller: string,
  listing: Listing<OrganizationAccount>,
): AccountList {
  const named = accounts !== 'all';
  const known = new Map(listing.items.map((account) => [account.id, account]));
  const excluded = new Set(excludeAccounts);
  // An organization has at least the account that asks.
  const empty = known.size === 0 ? failure('other', 'organizations:ListAccounts listed no accounts') : undefined;
  const broken = named ? undefined : (listing.failure ?? empty);
  const wanted = unique(named ? accounts : [...known.keys(), ...(broken ? [caller] : [])])
    .filter((id) => !excluded.has(id))
    .sort()
    .map((id): OrganizationAccount => known.get(id) ?? { id });
  return {
    caller,
    accounts: wanted
      .filter(({ state = '' }) => !INACTIVE.includes(state))
      .map(({ id, name }) => ({ id, name: id === caller ? (accountName ?? name) : name })),
    gap: broken && { account: EVERY, region: EVERY, ...listingTrouble(broken) },
    notes: wanted.flatMap((account) => stateNote(account, named)),
  };
}

import { cannotScan, nearRegionOf, readAccountId } from '../../aws/account';
import { readOrganization, type OrganizationAccount } from '../../aws/organization';
import { openSession, type Session, type SignIn } from '../../aws/session';
import { UNKNOWN_ACCOUNT } from '../../model/fleet';
import type { Listing } from '../../model/read';
import { SECOND } from '../../model/time';
import type { FleetOptions } from '../fleet';
import { chooseAccounts, type AccountChoice, type AccountList } from './choose';

/** For each page, with all its attempts, when the listing only adds names and states to a list of ids. */
const NAMES_WITHIN = 3 * SECOND;

export interface ListOptions extends AccountChoice, Pick<FleetOptions, 'regions' | 'signal'> {
  /** @default - STS is asked */
  readonly caller?: string;
  /** @default - the standard credential chain */
  readonly signIn?: SignIn;
}

async function readCaller(session: Session, region: string): Promise<string> {
  const read = await readAccountId(session, region);
  if (!read.ok && read.kind !== 'stopped') throw cannotScan(read);
  return (read.ok ? read.value : undefined) ?? UNKNOWN_ACCOUNT;
}

/** Reads only until it has met all the ids, and gives up on a page that is slow. */
async function lookUp(
  ids: readonly string[],
  region: string,
  { signal, signIn }: ListOptions,
): Promise<Listing<OrganizationAccount>> {
  const slow = new AbortController();
  const giveUp = (): void => {
    slow.abort();
  };
  let timer = setTimeout(giveUp, NAMES_WITHIN);
  const session = openSession(signal ? AbortSignal.any([signal, slow.signal]) : slow.signal, { signIn });
  const missing = new Set(ids);
  try {
    return await readOrganization(session.inRegion(region), (page) => {
      clearTimeout(timer);
      timer = setTimeout(giveUp, NAMES_WITHIN);
      for (const { id } of page) missing.delete(id);
      return missing.size === 0;
    });
  } finally {
    clearTimeout(timer);
    session.close();
  }
}

/** The accounts to watch. It throws only if it must ask who the caller is, and cannot find out. */
export async function listAccounts(options: ListOptions): Promise<AccountList> {
  const { accounts, signal, signIn } = options;
  const region = await nearRegionOf(options.regions);
  const session = openSession(signal, { signIn });
  try {
    const caller = options.caller ?? (await readCaller(session, region));
    const listing = await (accounts === 'all'
      ? readOrganization(session.inRegion(region))
      : lookUp(accounts, region, options));
    return chooseAccounts(options, caller, listing);
  } finally {
    session.close();
  }
}

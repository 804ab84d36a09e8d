/** Reads the fleet of one account among several. */
import { nearRegionOf, readEnabledRegions } from '../../aws/account';
import { assumeRole } from '../../aws/role';
import { openSession, type Session, type SessionOptions } from '../../aws/session';
import type { Config } from '../../config/config';
import { messageOf } from '../../model/errors';
import type { Fleet } from '../../model/fleet';
import { failure, ok, valueOf, type Read } from '../../model/read';
import { readRegions, type FleetOptions, type Wanted } from '../fleet';
import { crashTrouble, readTrouble, roleTrouble, type Trouble } from './trouble';

/** Its `signIn` is the caller's. */
export interface MemberOptions extends Omit<FleetOptions, 'account'>, SessionOptions {
  readonly config: Config;
  /** The id of the caller's own account, which needs no role. */
  readonly caller: string;
}

/** A region that the account has not enabled rejects its credentials, and can hold no cluster. */
async function withoutDisabled(session: Session, fleet: Fleet, nearRegion: string): Promise<Fleet> {
  const rejecting = fleet.regions.filter(({ clusters }) => clusters.failure?.kind === 'rejected');
  if (rejecting.length === 0) return fleet;
  // A service control policy may deny every call outside the regions that are in use.
  const working = fleet.regions.find(({ clusters }) => !clusters.failure)?.region ?? nearRegion;
  const enabled = valueOf(await readEnabledRegions(session, working)) ?? [];
  if (enabled.length === 0) return fleet;
  const disabled = rejecting.map(({ region }) => region).filter((region) => !enabled.includes(region));
  return { ...fleet, regions: fleet.regions.filter(({ region }) => !disabled.includes(region)), disabled };
}

/** Fails when not one region could be read. */
async function readWithin(
  session: Session,
  account: string,
  options: MemberOptions,
  wanted: Wanted,
): Promise<Read<Fleet>> {
  const nearRegion = await nearRegionOf(options.regions);
  const names = options.regions === 'all' ? await readEnabledRegions(session, nearRegion) : ok(options.regions);
  if (!names.ok) return names;
  if (names.value.length === 0) return failure('other', 'ec2:DescribeRegions listed no regions');
  const regions = await readRegions(session, names.value, options, wanted, () => Promise.resolve(account));
  const read = { account, regions };
  const fleet = options.regions === 'all' ? read : await withoutDisabled(session, read, nearRegion);
  const isBlind = fleet.regions.every(({ clusters }) => clusters.failure && clusters.items.length === 0);
  return (isBlind ? fleet.regions[0]?.clusters.failure : undefined) ?? ok(fleet);
}

async function inSession<T>(options: MemberOptions, work: (session: Session) => Promise<T>): Promise<T> {
  const session = openSession(options.signal, options);
  try {
    return await work(session);
  } finally {
    session.close();
  }
}

async function readAs(
  caller: Session,
  account: string,
  options: MemberOptions,
  wanted: Wanted,
): Promise<Fleet | Trouble> {
  if (account === options.caller) {
    const fleet = await readWithin(caller, account, options, wanted);
    return fleet.ok ? fleet.value : readTrouble(fleet);
  }
  const name = options.config.accountRole;
  const sessionName = `patchwatch-${options.caller}`;
  const role = await assumeRole(caller, await nearRegionOf(options.regions), { account, name, sessionName });
  if (!role.ok) return roleTrouble(role, name, options.caller);
  const read = await inSession({ ...options, signIn: role.value }, (session) =>
    readWithin(session, account, options, wanted),
  );
  const fleet = role.value.lapse() ?? read;
  return fleet.ok ? fleet.value : readTrouble(fleet, name);
}

/** Never rejects. The account has clients of its own, even for STS, so that its throttling and stalls slow no other. */
export function readMember(account: string, options: MemberOptions, wanted: Wanted): Promise<Fleet | Trouble> {
  return inSession(options, (caller) => readAs(caller, account, options, wanted)).catch((error: unknown) =>
    crashTrouble(messageOf(error)),
  );
}

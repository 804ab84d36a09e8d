import { cannotScan, nearRegionOf, readAccountId, readEnabledRegions } from '../../aws/account';
import { isBadReply } from '../../aws/failures';
import { openSession, type Session } from '../../aws/session';
import type { Pattern } from '../../config/settings';
import { unique } from '../../model/collections';
import { UNKNOWN_ACCOUNT, type Fleet, type RegionFleet } from '../../model/fleet';
import { ok, valueOf } from '../../model/read';
import { plural } from '../../text/prose';
import type { Pool } from '../pools';
import { readLaunch } from './launch';
import { readRegion, type RegionQuery } from './region';
import type { UpdateReader } from './updates';

export interface FleetOptions {
  readonly regions: readonly string[] | 'all';
  /** @default - STS is asked */
  readonly account?: string;
  /** @default - every cluster */
  readonly cluster?: Pattern;
  /** Ends the reading early. What is left is unchecked. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (text: string) => void;
}

/** What the chosen checks want to have read. */
export interface Wanted extends Pick<RegionQuery, 'needs' | 'upTo'> {
  /** Reads update history, once the rest of a region is known. */
  readonly history?: UpdateReader;
  /** Picks the groups whose room to launch is read, at the same point. */
  readonly due?: (fleet: Fleet) => readonly Pool[];
}

type AccountOf = (regions: readonly RegionFleet[]) => Promise<string | undefined>;

/** Reads one account's regions side by side. */
export function readRegions(
  session: Session,
  regions: readonly string[],
  options: Pick<FleetOptions, 'cluster' | 'onProgress'>,
  { needs, upTo, history, due }: Wanted,
  accountOf: AccountOf,
): Promise<RegionFleet[]> {
  const names = unique(regions);
  const total = { found: 0, read: 0 };
  const progress: RegionQuery['progress'] = ({ found = 0, read = 0 }) => {
    total.found += found;
    total.read += read;
    options.onProgress?.(
      `Read ${total.read} of ${plural(total.found, 'cluster')} in ${plural(names.length, 'region')}`,
    );
  };
  const query = { needs, upTo, cluster: options.cluster ?? '*', progress };
  return Promise.all(
    names.map(async (name) => {
      const region = await readRegion(session, name, query);
      if (!history && !due) return region;
      const known = { account: (await accountOf([region])) ?? UNKNOWN_ACCOUNT, regions: [region] };
      const api = session.inRegion(name);
      const [launch, updates] = await Promise.all([
        due && readLaunch(api, region, due(known)),
        history?.read(api, known, options.onProgress),
      ]);
      return { ...region, ...launch, updates };
    }),
  );
}

async function readAccount(session: Session, options: FleetOptions, wanted: Wanted): Promise<Fleet> {
  const nearRegion = await nearRegionOf(options.regions);
  const identity = options.account === undefined ? readAccountId(session, nearRegion) : ok(options.account);
  const names = options.regions === 'all' ? await readEnabledRegions(session, nearRegion) : ok(options.regions);
  if (!names.ok) throw cannotScan(names, 'Scanning all regions needs that call; otherwise list the regions by name.');
  const accountOf: AccountOf = async (regions) => {
    const clusters = regions.flatMap((region) => region.clusters.items);
    return valueOf(await identity) ?? clusters.map(({ details }) => valueOf(details)?.account).find(Boolean);
  };
  const regions = await readRegions(session, names.value, options, wanted, accountOf);

  const caller = await identity;
  const account = await accountOf(regions);
  // Where a proxy answers everything, the regions' gaps say so, and a report of them serves a program better than an error.
  const explained = !caller.ok && isBadReply(caller) && regions.some(({ clusters }) => clusters.failure);
  const unidentified =
    account === undefined && !caller.ok && caller.kind !== 'stopped' && !explained ? caller : undefined;
  const fatal = session.badCredentials() ?? unidentified;
  if (fatal) throw cannotScan(fatal);
  return { account: account ?? UNKNOWN_ACCOUNT, regions };
}

/** Reads the caller's own account. Only unusable credentials throw: any other failure is part of the result. */
export async function readFleet(options: FleetOptions, wanted: Wanted): Promise<Fleet> {
  const session = openSession(options.signal);
  try {
    return await readAccount(session, options, wanted);
  } finally {
    session.close();
  }
}

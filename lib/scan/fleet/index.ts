import { cannotScan, readAccountId, readEnabledRegions } from '../../aws/account';
import { isBadReply } from '../../aws/failures';
import { currentRegion } from '../../aws/profile';
import { openSession, type Session } from '../../aws/session';
import type { Pattern } from '../../config/settings';
import { unique } from '../../model/collections';
import type { Fleet, RegionFleet } from '../../model/fleet';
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
interface Wanted {
  readonly needs: RegionQuery['needs'];
  /** Reads update history, once the rest of a region is known. */
  readonly history?: UpdateReader;
  /** Picks the groups whose room to launch is read, at the same point. */
  readonly due?: (fleet: Fleet) => readonly Pool[];
}

async function readAccount(session: Session, options: FleetOptions, { needs, history, due }: Wanted): Promise<Fleet> {
  const named = options.regions === 'all' ? undefined : unique(options.regions);
  const nearRegion = named?.[0] ?? (await currentRegion().catch(() => 'us-east-1'));
  const identity = options.account === undefined ? readAccountId(session, nearRegion) : ok(options.account);
  const names = named ?? (await readEnabledRegions(session, nearRegion));

  const total = { found: 0, read: 0 };
  const progress: RegionQuery['progress'] = ({ found = 0, read = 0 }) => {
    total.found += found;
    total.read += read;
    options.onProgress?.(
      `Read ${total.read} of ${plural(total.found, 'cluster')} in ${plural(names.length, 'region')}`,
    );
  };
  const query = { needs, cluster: options.cluster ?? '*', progress };
  const accountOf = async (regions: readonly RegionFleet[]): Promise<string | undefined> => {
    const clusters = regions.flatMap((region) => region.clusters.items);
    return valueOf(await identity) ?? clusters.map(({ details }) => valueOf(details)?.account).find(Boolean);
  };
  const regions = await Promise.all(
    names.map(async (name) => {
      const region = await readRegion(session, name, query);
      if (!history && !due) return region;
      const known = { account: (await accountOf([region])) ?? 'unknown', regions: [region] };
      const api = session.inRegion(name);
      const [launch, updates] = await Promise.all([
        due && readLaunch(api, region, due(known)),
        history?.read(api, known, options.onProgress),
      ]);
      return { ...region, ...launch, updates };
    }),
  );

  const caller = await identity;
  const account = await accountOf(regions);
  // Where a proxy answers everything, the regions' gaps say so, and a report of them serves a program better than an error.
  const explained = !caller.ok && isBadReply(caller) && regions.some(({ clusters }) => clusters.failure);
  const unidentified =
    account === undefined && !caller.ok && caller.kind !== 'stopped' && !explained ? caller : undefined;
  const fatal = session.badCredentials() ?? unidentified;
  if (fatal) throw cannotScan(fatal, 'Check the network, the region and AWS_ENDPOINT_URL.');
  return { account: account ?? 'unknown', regions };
}

/** Reads every region side by side. Only unusable credentials throw: any other failure is part of the result. */
export async function readFleet(options: FleetOptions, wanted: Wanted): Promise<Fleet> {
  const session = openSession(options.signal);
  try {
    return await readAccount(session, options, wanted);
  } finally {
    session.close();
  }
}

/** What a digest must say about flaws that no finding stands for. */
import type { Config } from '../../config/config';
import { FLAW_CHECK, type Advisories } from '../../model/alert';
import { unique } from '../../model/collections';
import { EVERY, type ResourceKind } from '../../model/finding';
import { FLAW_NOTE, type FlawFeed } from '../../model/flaw';
import { listingId, type ScanReport } from '../../model/scan';
import { namingOf } from '../../text/accounts';
import { truncate } from '../../text/prose';
import { possibleRoutes } from './audience';

const POOLS: readonly ResourceKind[] = ['nodegroup', 'karpenter', 'self-managed'];
const MOST = { unfixed: 10, unknown: 2 };

/** For each feed that the last scan could not read: when it was last read, or else when it first failed. */
export type StaleFeeds = Readonly<Partial<Record<FlawFeed, string>>>;

export function trackFeeds(before: StaleFeeds | undefined, { feeds = [], generatedAt }: ScanReport): StaleFeeds {
  const failed = feeds.filter(({ failure }) => failure !== undefined);
  return Object.fromEntries(failed.map(({ feed, readAt }) => [feed, readAt ?? before?.[feed] ?? generatedAt]));
}

/** Nothing when there is nothing to admit, or when no flaw could reach the route. */
export function advisoriesOf(
  route: string,
  report: ScanReport,
  since: StaleFeeds,
  config: Config,
): Advisories | undefined {
  const { inventory, feeds, notes = [], generatedAt } = report;
  const pools = inventory.filter(
    (item) => POOLS.includes(item.kind) && possibleRoutes(config, { ...item, check: FLAW_CHECK }).includes(route),
  );
  if (pools.length === 0) return undefined;
  const isBlind = notes.some(({ code }) => code === FLAW_NOTE.unchecked);
  if (isBlind && (!feeds || config.feeds.offline)) return { off: true };
  const regions = new Set(pools.flatMap((pool) => [listingId(pool), listingId({ ...pool, region: EVERY })]));
  // A note that many accounts share has them as its `names`.
  const ours = notes.filter(({ account, region, names = [] }) =>
    [account, ...names].some((one) => regions.has(listingId({ account: one, region }))),
  );
  const stale = (feeds ?? []).flatMap(({ feed, failure }) =>
    failure === undefined ? [] : { feed, since: since[feed] ?? generatedAt, failure: truncate(failure, 200) },
  );
  const unfixed = unique(ours.flatMap(({ code, names = [] }) => (code === FLAW_NOTE.unfixed ? names : [])));
  const naming = namingOf(report);
  const unknown = ours.flatMap(({ code, text, account, names }) => {
    const label = names ? undefined : naming(account);
    return code === FLAW_NOTE.unknown ? truncate(label === undefined ? text : `In ${label}: ${text}`, 250) : [];
  });
  if (stale.length + unfixed.length + unknown.length === 0) return undefined;
  return {
    stale: stale.length > 0 ? stale : undefined,
    unfixed: unfixed.length > 0 ? { cves: unfixed.slice(0, MOST.unfixed), count: unfixed.length } : undefined,
    unknown: unknown.length > 0 ? { texts: unknown.slice(0, MOST.unknown), count: unknown.length } : undefined,
  };
}

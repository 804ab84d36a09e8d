/** What the last scans saw, kept for the other functions, and through the scans that cannot see it. */
import { groupBy, unique } from '../../model/collections';
import type { Tags } from '../../model/finding';
import { lineId } from '../../model/fleet';
import { clusterId, listingId, type WatchedAccount, type WatchedImage } from '../../model/scan';
import { isWatched, type Sight } from './sight';

/** Tags by `clusterId`. */
export type ClusterTags = Readonly<Record<string, Tags>>;

export interface KnownImage extends WatchedImage {
  /** Those that may run it. */
  readonly accounts: readonly string[];
}

/** EKS's AMI type for a group whose launch template chooses the image, which may then be of any line. */
const ANY_TYPE = 'CUSTOM';

function isUnread(place: { account: string; region: string }, sight: Sight): boolean {
  return isWatched(place, sight) && !sight.listed.has(listingId(place));
}

/** A cluster that could not be read keeps the tags it had, so that news about it still finds its route. */
export function rememberTags(before: ClusterTags, sight: Sight): ClusterTags {
  const unread = Object.entries(before).filter(([key]) => {
    const [account = '', region = ''] = key.split('/');
    return isUnread({ account, region }, sight);
  });
  const seen = sight.report.inventory
    .filter(({ kind }) => kind === 'cluster')
    .map(({ status, tags, ...cluster }): [string, Tags] => {
      const key = clusterId(cluster);
      return [key, status === undefined ? { ...before[key], ...tags } : tags];
    });
  return Object.fromEntries([...unread, ...seen]);
}

/** The images that this scan saw, and those of the accounts and regions that it could not read. */
export function rememberImages(
  before: readonly KnownImage[],
  seen: readonly WatchedImage[],
  sight: Sight,
): KnownImage[] {
  const pools = groupBy(
    sight.report.inventory.filter(({ kind }) => kind !== 'cluster' && kind !== 'addon'),
    ({ region, amiType = ANY_TYPE }) => `${region}/${amiType}`,
  );
  const current = seen.map((image): KnownImage => {
    const users = [image.amiType, ANY_TYPE].flatMap((type) => pools.get(`${image.region}/${type}`) ?? []);
    return { ...image, accounts: users.map(({ account }) => account) };
  });
  const unread = before.flatMap((image) => {
    const accounts = image.accounts.filter((account) => isUnread({ account, region: image.region }, sight));
    return accounts.length > 0 ? { ...image, accounts } : [];
  });
  const same = groupBy([...current, ...unread], (image) => `${image.region}/${lineId(image)}`);
  return [...same.values()].map((all) => ({ ...all[0], accounts: unique(all.flatMap(({ accounts }) => accounts)) }));
}

export type NamedAccount = Pick<WatchedAccount, 'id' | 'name'>;

/** By id: this scan's accounts, and the last one's. A name stays while AWS Organizations cannot be read. */
export function nameAccounts(before: readonly NamedAccount[], { report }: Sight): Map<string, NamedAccount> {
  const named = new Map(before.map((account) => [account.id, account]));
  for (const { id, name } of report.accounts ?? []) named.set(id, { id, name: name ?? named.get(id)?.name });
  return named;
}

import { createHash } from 'node:crypto';
import { DescribeUpdateCommand, EKSClient, ListUpdatesCommand, type Update } from '@aws-sdk/client-eks';
import pLimit from 'p-limit';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import { unique } from '../../model/collections';
import { groupId, type Fleet, type GroupName, type UpdateHistory, type VersionUpdate } from '../../model/fleet';
import { ok, type Failure, type Listing, type Read } from '../../model/read';
import type { CachedUpdates, UpdateCache } from '../../model/scan';
import { DAY, elapsed } from '../../model/time';
import { plural, truncate } from '../../text/prose';
import { issueOf, maxResults } from './eks';

/** Few enough that a scan which is cut short has finished most of the groups that it began. */
const GROUPS_AT_ONCE = 16;
const STARVED_AFTER = DAY;
/** How long a group that no scan can see is remembered. */
const FORGOTTEN_AFTER = 7 * DAY;
const MOST_ERRORS = 5;
const MOST_RESOURCES = 20;

/** Which groups' history is wanted, the most urgent kind first, and which groups surely need none. */
export type Triage = (fleet: Fleet) => Record<'overdue' | 'behind' | 'settled', readonly GroupName[]>;

export interface UpdateReader {
  read(api: RegionApi, fleet: Fleet, onProgress?: (text: string) => void): Promise<Map<string, Read<UpdateHistory>>>;
  /** What the next scan should know. */
  cache(): UpdateCache;
}

/** 48 bits tell one group's updates apart, in a fifth of the space of their ids. */
function keyOf(id: string): string {
  return createHash('sha256').update(id).digest('base64url').slice(0, 8);
}

function versionUpdateOf({ type, status, createdAt, errors = [] }: Update): VersionUpdate | undefined {
  if (type !== 'VersionUpdate' || !createdAt) return undefined;
  const issues = errors
    .slice(0, MOST_ERRORS)
    .map(({ errorCode: code, errorMessage = '', resourceIds }) =>
      issueOf({ code, message: truncate(errorMessage, 300), resourceIds: resourceIds?.slice(0, MOST_RESOURCES) }),
    );
  const unfinished = status === 'Failed' || status === 'Successful' ? undefined : true;
  return { createdAt: createdAt.toISOString(), errors: status === 'Failed' ? issues : undefined, unfinished };
}

function newestOf<T extends VersionUpdate>(updates: readonly (T | undefined)[]): T | undefined {
  return updates.reduce((a, b) => (b && (!a || b.createdAt > a.createdAt) ? b : a), undefined);
}

type Group = Pick<GroupName, 'cluster' | 'name'>;

export function listUpdates(api: RegionApi, { cluster: name, name: nodegroupName }: Group): Promise<Listing<string>> {
  return readPages(api, 'eks:ListUpdates', async (nextToken, options) => {
    const command = new ListUpdatesCommand({ name, nodegroupName, maxResults, nextToken });
    const page = await api.client(EKSClient).send(command, options);
    return [page.updateIds, page.nextToken];
  });
}

export function readUpdate(
  api: RegionApi,
  { cluster: name, name: nodegroupName }: Group,
  updateId: string,
): Promise<Read<Update>> {
  return api.call('eks:DescribeUpdate', async (options) => {
    const command = new DescribeUpdateCommand({ name, nodegroupName, updateId });
    return (await api.client(EKSClient).send(command, options)).update ?? {};
  });
}

/** ListUpdates has no order, so every update must be described. A finished one never changes, so once is enough. */
async function readGroup(
  api: RegionApi,
  group: GroupName,
  before: CachedUpdates,
): Promise<{ known: CachedUpdates; running?: VersionUpdate; failure?: Failure }> {
  const listing = await listUpdates(api, group);
  if (listing.failure?.kind === 'absent') return { known: { ...before, finished: [], newest: undefined } };
  if (listing.failure) return { known: before, failure: listing.failure };

  const listed = unique(listing.items).map((updateId) => ({ updateId, key: keyOf(updateId) }));
  // Without its newest update, this is another group of the same name.
  const same = !before.newest || listed.some(({ key }) => key === before.newest?.key);
  const finished = new Set(same ? before.finished : []);
  const ended = [same ? before.newest : undefined];
  const running: (VersionUpdate | undefined)[] = [];
  let failed: Failure | undefined;
  await Promise.all(
    listed
      .filter(({ key }) => !finished.has(key))
      .map(async ({ updateId, key }) => {
        const read = await readUpdate(api, group, updateId);
        if (!read.ok) {
          if (read.kind !== 'absent') failed ??= read;
          return;
        }
        const update = versionUpdateOf(read.value);
        if (['Successful', 'Failed', 'Cancelled'].includes(read.value.status ?? '')) {
          finished.add(key);
          ended.push(update && { ...update, key });
        } else running.push(update);
      }),
  );
  const known = {
    since: before.since,
    complete: same && before.complete,
    finished: listed.map(({ key }) => key).filter((key) => finished.has(key)),
    newest: newestOf(ended),
  };
  return { known, running: newestOf(running), failure: failed };
}

/** With a cache, what there is no time for is left to later scans. Without one it is unchecked at once. */
export function openUpdateReader(triage: Triage, now: Date, cache?: UpdateCache): UpdateReader {
  const earlier = new Map(Object.entries(cache?.updates ?? {}));
  const next = new Map([...earlier].filter(([, { since }]) => elapsed(since, now) < FORGOTTEN_AFTER));
  const blank: CachedUpdates = { since: now.toISOString(), complete: false, finished: [] };
  const total = { wanted: 0, read: 0 };

  async function historyOf(api: RegionApi, group: GroupName, before: CachedUpdates): Promise<Read<UpdateHistory>> {
    const { known, running, failure } = await readGroup(api, group, before);
    next.set(groupId(group), failure ? known : { ...known, since: blank.since, complete: true });
    if (!failure) return ok({ newest: newestOf([known.newest, running]) });
    if (!cache || (failure.kind !== 'stopped' && failure.kind !== 'throttled')) return failure;
    if (elapsed(known.since, now) >= STARVED_AFTER) return ok({ deferred: true, starved: true });
    return ok({ deferred: true, newest: known.complete ? known.newest : undefined });
  }

  return {
    async read(api, fleet, onProgress) {
      const { overdue, behind, settled } = triage(fleet);
      for (const group of settled) next.delete(groupId(group));
      // Within each kind, those that have waited longest go first, and of those the ones that were never read.
      const queue = [overdue, behind].flatMap((groups) =>
        groups
          .map((group) => ({ group, before: earlier.get(groupId(group)) ?? blank }))
          .sort(({ before: a }, { before: b }) => elapsed(b.since, a.since) || Number(a.complete) - Number(b.complete)),
      );
      total.wanted += queue.length;
      const limit = pLimit(GROUPS_AT_ONCE);
      const reads = queue.map(({ group, before }) =>
        limit(async () => {
          const history = await historyOf(api, group, before);
          onProgress?.(`Read the update history of ${++total.read} of ${plural(total.wanted, 'node group')}`);
          return [groupId(group), history] as const;
        }),
      );
      return new Map(await Promise.all(reads));
    },
    cache: () => ({ version: 1, updates: Object.fromEntries(next) }),
  };
}

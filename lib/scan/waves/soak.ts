/** What AWS shows of how long a pool has been healthy on its release. */
import type { Nodegroup, Release } from '../../model/fleet';
import { valueOf } from '../../model/read';
import { isoDay, MINUTE } from '../../model/time';
import type { WavePool } from '../../model/waves';
import { someOf } from '../../text/prose';
import { historyOf } from '../checks/nodegroup-update-failed';
import type { Pool } from '../pools';
import type { AwsImage } from '../running-image';

/** Users report 30 minutes for two nodes, and about 5 for each further turn of nodes. */
export function updateMinutes(group: Omit<Nodegroup, 'tags'>): number | undefined {
  const { nodes, maxUnavailablePercentage = 0 } = group;
  if (nodes === undefined) return undefined;
  const atOnce = Math.max(1, group.maxUnavailable ?? Math.floor((nodes * maxUnavailablePercentage) / 100));
  return nodes === 0 ? 5 : 20 + 5 * Math.max(2, Math.ceil(nodes / atOnce));
}

function faultOf(pool: Pool): string | undefined {
  const { status = 'of unknown status', issues = [] } = pool.group;
  const { createdAt, errors, unfinished } = valueOf(historyOf(pool))?.newest ?? {};
  if (status !== 'ACTIVE') return `is ${status}`;
  if (issues.length > 0) return `has a health issue (${someOf(issues.map(({ code }) => code))})`;
  if (createdAt === undefined || (!errors && !unfinished)) return undefined;
  return `${errors ? 'failed' : 'has not finished'} its update of ${isoDay(createdAt)}`;
}

export function healthOf(pool: Pool): Pick<NonNullable<WavePool['group']>, 'fault' | 'updatesUnread'> {
  const history = historyOf(pool);
  const untimely = history?.ok && !history.value.deferred ? undefined : 'there was no time to read them';
  return { fault: faultOf(pool), updatesUnread: history?.ok === false ? history.reason : untimely };
}

/** EKS says only when an update began, so its likely length is added. A group that had none has run it from birth. */
function groupSince(pool: Pool): { began?: string; minutes?: number } {
  const update = valueOf(historyOf(pool))?.newest;
  return update ? { began: update.createdAt, minutes: updateMinutes(pool.group) } : { began: pool.group.createdAt };
}

function nodesSince({ onImage }: Pool): ReturnType<typeof groupSince> {
  return { began: onImage.flatMap(({ stopped, launchedAt }) => (stopped ? [] : (launchedAt ?? []))).sort()[0] };
}

/** Nothing if the time is from before the release was built, since whatever brought the release is then not shown. */
export function runningSince(part: Pool, { history }: AwsImage, release: Release): string | undefined {
  const { began, minutes = 0 } = part.onImage.length === 0 ? groupSince(part) : nodesSince(part);
  const builtAt = release.date ?? valueOf(history)?.find((one) => one.release.label === release.label)?.builtAt;
  if (began === undefined || (builtAt !== undefined && began < builtAt)) return undefined;
  return new Date(Date.parse(began) + minutes * MINUTE).toISOString();
}

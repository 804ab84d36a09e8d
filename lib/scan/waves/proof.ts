/** The release that a wave has proved, for one image type and Kubernetes version. */
import type { Wave } from '../../config/config';
import { unique } from '../../model/collections';
import { lineId, type Release } from '../../model/fleet';
import { DAY } from '../../model/time';
import type { WaveImage, WavePool } from '../../model/waves';
import { placeOf } from '../../text/findings';
import { plural, someOf } from '../../text/prose';
import { compareReleases } from '../ami/families';
import { CUSTOM } from '../ami/types';

/** Why a pool cannot move yet. */
export interface Hold {
  readonly code:
    | 'soaking'
    | 'earlier-wave-unhealthy'
    | 'no-counterpart'
    | 'earlier-wave-unread'
    | 'soak-unknown'
    | 'health-unknown'
    | 'release-not-offered'
    | 'release-withdrawn'
    | 'release-unconfirmed'
    | 'not-in-release'
    | 'unread';
  /** A clause. */
  readonly reason: string;
  readonly until?: string;
}

/** Without `hold`, the release is proved. With it, the release is the furthest that could be. */
export type Proof =
  | { readonly release: Release; readonly hold?: Hold; readonly remarks?: readonly string[] }
  | { readonly release?: undefined; readonly hold: Hold; readonly remarks?: undefined };

/** Images prove nothing for each other unless this is the same. */
export const kindOfImage = (image: WaveImage): string => `${lineId(image)}/${String(image.ownImage)}`;

export function describeImage({ amiType, kubernetesVersion, ownImage }: WaveImage): string {
  return `${ownImage ? 'your own image of ' : ''}${amiType} on Kubernetes ${kubernetesVersion}`;
}

export function oldestOf(releases: readonly Release[]): Release | undefined {
  return releases.toSorted(compareReleases)[0];
}

interface Witness {
  readonly pool: WavePool;
  readonly image: WaveImage;
}

/** A pool whose image could not be read may be of any kind, unless EKS names another. */
function mayRun({ unread, group, images }: WavePool, wanted: WaveImage): boolean {
  if (unread === undefined) return false;
  const { amiType = CUSTOM, kubernetesVersion = wanted.kubernetesVersion } = group ?? {};
  const isNamed = amiType !== CUSTOM && images.length <= 1;
  return !isNamed || lineId({ amiType, kubernetesVersion }) === lineId(wanted);
}

function healthHold(witnesses: readonly Witness[], wave: Wave): Hold | undefined {
  for (const { pool } of witnesses) {
    const { fault } = pool.group ?? {};
    if (fault) return { code: 'earlier-wave-unhealthy', reason: `in wave ${wave.name}, ${placeOf(pool)} ${fault}` };
  }
  const { pool } = witnesses.find((one) => one.pool.group?.updatesUnread !== undefined) ?? {};
  const why = pool?.group?.updatesUnread;
  return (
    pool && {
      code: 'soak-unknown',
      reason: `in wave ${wave.name}, the updates of ${placeOf(pool)} are not known (${why ?? ''})`,
    }
  );
}

/** `onIt` are the wave's pools that run the release. */
function soakHold(onIt: readonly Witness[], wave: Wave, now: Date): Hold | undefined {
  if (wave.soakDays === 0) return undefined;
  const groups = onIt.filter(({ image }) => image.declared);
  // Karpenter's nodes come and go, so their age counts only where no managed group can speak for the release.
  const timed = groups.length > 0 ? groups : onIt;
  const undated = timed.find(({ image }) => image.since === undefined);
  if (undated) {
    const reason = `in wave ${wave.name}, AWS does not show since when ${placeOf(undated.pool)} has run ${undated.image.release.releaseVersion}`;
    return { code: 'soak-unknown', reason };
  }
  const last = timed.reduce((a, b) => ((b.image.since ?? '') > (a.image.since ?? '') ? b : a));
  const end = new Date(Date.parse(last.image.since ?? '') + wave.soakDays * DAY);
  if (end <= now) return undefined;
  const until = end.toISOString();
  const soak = `${plural(wave.soakDays, 'day')} on ${last.image.release.releaseVersion}`;
  const reason = `in wave ${wave.name}, ${placeOf(last.pool)} ends its soak of ${soak} on ${until.slice(0, 10)} at ${until.slice(11, 16)} UTC`;
  return { code: 'soaking', reason, until };
}

/** The pool that keeps the next wave from a release which others already run. */
function laggardRemark(witnesses: readonly Witness[], onIt: readonly Witness[], wave: Wave): string[] {
  const [first] = onIt;
  if (!first || onIt.length === witnesses.length) return [];
  const names = someOf(unique(onIt.map(({ pool }) => placeOf(pool))), 3);
  return [
    `Wave ${wave.name} runs several releases of ${describeImage(first.image)}, so the oldest counts: ${first.image.release.label}, on ${names}.`,
  ];
}

/** `pools` are the wave's, and `blind` says why it may have others. Where they differ, the oldest release counts. */
export function proofOf(
  wave: Wave,
  { pools, blind }: { readonly pools: readonly WavePool[]; readonly blind?: string },
  { image: wanted, managed }: { readonly image: WaveImage; readonly managed: boolean },
  now: Date,
): Proof {
  const living = pools.filter(({ group }) => group?.status !== 'DELETING');
  const alike = living.flatMap((pool) =>
    pool.images.flatMap((image) => (kindOfImage(image) === kindOfImage(wanted) ? { pool, image } : [])),
  );
  const witnesses = alike.filter(({ image }) => image.nodes > 0);
  const release = oldestOf(witnesses.map(({ image }) => image.release));
  const obscure = living.find((pool) => mayRun(pool, wanted));
  const unseen = blind ?? (obscure && `the image of ${placeOf(obscure)} is not known (${obscure.unread ?? ''})`);
  if (unseen !== undefined) {
    return {
      release,
      hold: { code: 'earlier-wave-unread', reason: `wave ${wave.name} was not seen in full, since ${unseen}` },
    };
  }
  if (!release) {
    const lack = `${alike.length > 0 ? 'running node' : 'pool'} with ${describeImage(wanted)}`;
    const reason = `wave ${wave.name} has no ${pools.length > 0 ? lack : 'pool at all'}`;
    return { hold: { code: 'no-counterpart', reason } };
  }
  const onIt = witnesses.filter(({ image }) => compareReleases(image.release, release) === 0);
  // A pool that is no managed group may still follow, since its owner makes the move and is told to look first.
  const unvouched = onIt.some(({ pool }) => pool.group) ? undefined : onIt[0]?.pool;
  const doubt =
    unvouched &&
    `wave ${wave.name}, no managed group runs ${release.label}, and EKS does not report the health of ${placeOf(unvouched)}, which does`;
  const unknown: Hold | undefined = doubt && managed ? { code: 'health-unknown', reason: `in ${doubt}` } : undefined;
  const hold = healthHold(witnesses, wave) ?? unknown ?? soakHold(onIt, wave, now);
  const caveat = doubt && !hold ? [`In ${doubt}. See that its nodes are well before you pin that release.`] : [];
  return { release, hold, remarks: [...laggardRemark(witnesses, onIt, wave), ...caveat] };
}

/** Where each pool of a wave goes next. `plan`, a scan's fixes and the alerts all go by this. */
import type { Config, Wave } from '../../config/config';
import { groupBy, remembered, unique, uniqueBy } from '../../model/collections';
import { locationId, splitResource } from '../../model/finding';
import type { FixAction } from '../../model/fix';
import { lineId, type Release } from '../../model/fleet';
import { clusterId } from '../../model/scan';
import type { Offer, WaveEvidence, WaveImage, WavePool } from '../../model/waves';
import { placeOf } from '../../text/findings';
import { compareReleases, type Family } from '../ami/families';
import { exactRelease, lineOf } from '../ami/types';
import { hiddenIn, unreadIn, type Scope } from './membership';
import { describeImage, kindOfImage, oldestOf, proofOf, type Hold, type Proof } from './proof';

export type Standing = (
  | { readonly kind: 'move'; readonly offer: Offer }
  /** It launches `release` or a newer one, and its wave goes no further. */
  | { readonly kind: 'reached'; readonly release: Release }
  | { readonly kind: 'held'; readonly hold: Hold; readonly release?: Release }
) & {
  /** Sentences on what the release rests on. */
  readonly remarks?: readonly string[];
};

export interface Round {
  readonly config: Config;
  readonly scope: Scope;
  readonly now: Date;
}

/** Overrides the waves: the release for an image, or nothing to leave it alone. */
type Override = (image: WaveImage) => Release | undefined;

const familyOf = (image: WaveImage): Family | undefined => lineOf(image)?.family;

/** A pool's images whose releases can be compared with this one's. */
export function alongside(lead: WaveImage, { images }: WavePool): WaveImage[] {
  return images.filter((one) => familyOf(one) === familyOf(lead) && one.kubernetesVersion === lead.kubernetesVersion);
}

/** Pools that get their image from one EC2NodeClass move together. Any other pool has a key of its own. */
function leverOf(pool: WavePool): string {
  const nodeClass = splitResource(pool.resource).kind === 'karpenter' ? pool.launch.imageSetBy : undefined;
  return nodeClass === undefined ? locationId(pool) : `${clusterId(pool)} ${nodeClass}`;
}

function sharingRemarks(pool: WavePool, sharers: readonly WavePool[]): string[] {
  const other = sharers.find(({ wave }) => wave !== pool.wave);
  if (!other) return [];
  return [
    `${placeOf(pool)} shares EC2NodeClass ${pool.launch.imageSetBy ?? ''} with ${other.resource}, which is not in wave ${pool.wave ?? ''} and would move too. Give each its own class first.`,
  ];
}

function weakest(proofs: readonly Proof[]): Proof | undefined {
  const release = oldestOf(proofs.flatMap((proof) => proof.release ?? []));
  const hold = proofs.find((proof) => proof.hold)?.hold;
  const remarks = unique(proofs.flatMap((proof) => proof.remarks ?? []));
  return proofs.find((proof) => !proof.release) ?? (release && { release, hold, remarks });
}

const held = (code: Hold['code'], reason: string, release?: Release): Standing => ({
  kind: 'held',
  hold: { code, reason },
  release,
});

/** `peers` are the pools that run the release on the same line. One in the same region shows that it exists there. */
function moveTo(
  release: Release,
  pool: WavePool,
  lead: WaveImage,
  peers: readonly { pool: WavePool; image: WaveImage }[],
): Standing {
  const { region, unlisted, byRelease } = pool;
  const listed = pool.offers.find((offer) => offer.release.label === release.label);
  const name = release.releaseVersion;
  if (!listed && !peers.some((peer) => peer.pool.region === region)) {
    const what = `release ${release.label} of ${describeImage({ ...lead, ownImage: false })} in ${region}`;
    return unlisted === undefined
      ? held('release-not-offered', `AWS has no ${what}`, release)
      : held('release-unconfirmed', `nothing shows that there is a ${what} (${unlisted})`, release);
  }
  if (listed?.abandoned) return held('release-withdrawn', `AWS's changelog marks ${name} as abandoned`, release);

  const line = lineOf(lead);
  const spellings = [...(listed ? [listed.release] : []), ...peers.map(({ image }) => image.release), release];
  const exact = spellings.find(({ releaseVersion }) => line && exactRelease(line, releaseVersion));
  if (byRelease && !exact) {
    const reason = `EKS takes release ${release.label} only by its full name, which no managed group or feed gives for Kubernetes ${lead.kubernetesVersion}: name it in full with --release`;
    return held('release-unconfirmed', reason, release);
  }
  const to = (exact ?? release).releaseVersion;
  const fix: FixAction = byRelease
    ? { action: 'update-release', to, kubernetesVersion: lead.kubernetesVersion }
    : (listed?.fix ?? { action: 'move-to-release', to, ownImage: lead.ownImage });
  return { kind: 'move', offer: { mends: [], ...listed, release: exact ?? release, fix } };
}

/** Gives nothing for a pool that is in no wave, or whose image has no releases. */
export function standingsIn(
  { pools, gaps }: WaveEvidence,
  { config, scope, now }: Round,
  chosen?: Override,
): (pool: WavePool) => Standing | undefined {
  const { waves = [] } = config;
  const byWave = groupBy(pools, ({ wave }) => wave);
  const releaseKey = (image: WaveImage, { label }: Release): string => `${lineId(image)}/${label}`;
  const running = groupBy(
    uniqueBy(
      pools.flatMap((pool) => pool.images.map((image) => ({ pool, image }))),
      ({ pool, image }) => `${pool.region}/${lineId(image)}/${image.release.releaseVersion}`,
    ),
    ({ image }) => releaseKey(image, image.release),
  );
  const levers = groupBy(pools, leverOf);
  const proofs = new Map<string, Proof>();

  function aimOf(image: WaveImage, pool: WavePool, before: Wave | undefined): Proof {
    if (chosen) {
      const release = chosen(image);
      const reason = `--release names no release of ${familyOf(image)?.name ?? image.amiType}`;
      return release ? { release } : { hold: { code: 'not-in-release', reason } };
    }
    const { recommended } = image;
    if (!recommended)
      return { hold: { code: 'unread', reason: `the recommended release in ${pool.region} is not known` } };
    if (!before || compareReleases(image.release, recommended) >= 0) return { release: recommended };
    const managed = pool.group !== undefined;
    const proof = remembered(proofs, `${before.name}/${kindOfImage(image)}/${String(managed)}`, () => {
      const blind = hiddenIn(before, scope, config) ?? unreadIn(before, waves, gaps);
      return proofOf(before, { pools: byWave.get(before.name) ?? [], blind }, { image, managed }, now);
    });
    if (!proof.release || proof.hold || compareReleases(proof.release, recommended) <= 0) return proof;
    const reason = `wave ${before.name} runs ${proof.release.releaseVersion}, but AWS recommends the older ${recommended.releaseVersion} in ${pool.region}, so that release was recalled or has not arrived there`;
    return { ...proof, hold: { code: 'release-withdrawn', reason } };
  }

  return (pool) => {
    const [lead] = pool.images;
    const index = waves.findIndex(({ name }) => name === pool.wave);
    if (index < 0) return undefined;
    const unread = pool.uncompared ?? (lead?.declared ? undefined : pool.unread);
    if (unread !== undefined) return held('unread', unread);
    if (!lead) return undefined;
    const sharers = levers.get(leverOf(pool)) ?? [pool];
    // One Karpenter alias moves every architecture of its family, in every NodePool that uses the class.
    const images = lead.declared ? [lead] : sharers.flatMap((one) => alongside(lead, one));
    const aim = weakest(images.map((image) => aimOf(image, pool, waves[index - 1])));
    if (!aim?.release) return aim && { kind: 'held', hold: aim.hold };
    const { release, hold, remarks = [] } = aim;
    const isPast = images.some((image) => compareReleases(image.release, release) > 0);
    if (isPast || compareReleases(lead.release, release) === 0) return { kind: 'reached', release, remarks };
    if (hold) return { kind: 'held', hold, release, remarks };
    const move = moveTo(release, pool, lead, running.get(releaseKey(lead, release)) ?? []);
    return { ...move, remarks: [...remarks, ...sharingRemarks(pool, sharers)] };
  };
}

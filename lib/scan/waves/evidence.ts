/** Boils one account's fleet down to what the waves need. */
import type { Wave } from '../../config/config';
import { splitResource } from '../../model/finding';
import type { Fleet, GroupName } from '../../model/fleet';
import { valueOf } from '../../model/read';
import type { WaveEvidence, WaveImage, WavePool } from '../../model/waves';
import { compareReleases } from '../ami/families';
import { renewalOf } from '../checks/ami-age';
import type { CheckContext } from '../checks/check';
import { unreadOf } from '../coverage';
import { isCurrentUbuntu } from '../image-status';
import { managedPoolsOf, partsByPool, poolsOf, type Pool } from '../pools';
import type { AwsImage } from '../running-image';
import { waveOf } from './membership';
import { offersFor } from './offers';
import { healthOf, runningSince, updateMinutes } from './soak';

const waveOfPool = (waves: readonly Wave[], { location, tags }: Pool): Wave | undefined =>
  waveOf(waves, { ...location, tags });

/** The groups whose updates must be read, because a later wave goes by them. */
export function witnessesIn(fleet: Fleet, waves: readonly Wave[]): GroupName[] {
  const followed = waves.slice(0, -1);
  return managedPoolsOf(fleet)
    .filter((pool) => pool.onImage.length === 0 && waveOfPool(followed, pool))
    .map(({ location: { region, cluster }, name }) => ({ region, cluster, name }));
}

interface Known {
  readonly part: Pool;
  readonly runs: AwsImage;
  readonly image: WaveImage;
}

function knownOf(part: Pool): Known[] {
  const runs = valueOf(part.runs);
  if (runs?.builder !== 'aws' || !runs.release.ok) return [];
  const { amiType, kubernetesVersion } = runs.line;
  const declared = part.onImage.length === 0;
  const inService = (declared ? part.instances : part.onImage).filter(({ stopped }) => !stopped).length;
  const image = {
    ...{ amiType, kubernetesVersion, release: runs.release.value, ownImage: runs.base !== undefined, declared },
    nodes: declared ? (part.group.nodes ?? inService) : inService,
    recommended: valueOf(runs.recommended)?.release,
    since: runningSince(part, runs, runs.release.value),
  };
  return [{ part, runs, image }];
}

/** What a managed group declares. For any other pool, the oldest release of the kind that it last launched. */
function leadOf(parts: readonly [Pool, ...Pool[]], known: readonly Known[]): Known | undefined {
  const launched = parts.find(({ onImage }) => onImage.length === 0 || onImage.some(({ stopped }) => !stopped));
  const newest = known.find(({ part }) => part === (launched ?? parts[0]));
  if (!newest || newest.image.declared) return newest;
  const { family, kubernetesVersion } = newest.runs.line;
  return known
    .filter(({ runs: { line } }) => line.family === family && line.kubernetesVersion === kubernetesVersion)
    .reduce((oldest, next) => (compareReleases(next.image.release, oldest.image.release) < 0 ? next : oldest));
}

function whyUnread({ runs }: Pool): string[] {
  if (!runs.ok) return [runs.reason];
  return runs.value.builder === 'aws' && !runs.value.release.ok ? [runs.value.release.reason] : [];
}

function ubuntuOf(parts: readonly Pool[]): WavePool['ubuntu'] {
  const images = parts.flatMap((part) => {
    const runs = valueOf(part.runs);
    return runs?.builder === 'ubuntu' ? { part, runs } : [];
  });
  const old = images.find(({ runs }) => !isCurrentUbuntu(runs));
  if (old) return { fix: renewalOf(old.part, old.runs) };
  return images.length === parts.length ? {} : undefined;
}

function wavePoolOf(parts: readonly [Pool, ...Pool[]], waves: readonly Wave[], context: CheckContext): WavePool {
  const [first] = parts;
  const { location, launch = {}, kind, group } = first;
  const { status, createdAt, nodes, amiType, kubernetesVersion } = group;
  const known = parts.flatMap(knownOf);
  const lead = leadOf(parts, known);
  const wave = waveOfPool(waves, first)?.name;
  return {
    ...{ ...location, wave, launch, current: (lead?.part ?? first).current },
    byRelease: lead !== undefined && lead.image.declared && !lead.runs.image,
    images: lead ? [lead, ...known.filter((one) => one !== lead)].map(({ image }) => image) : [],
    ...(lead && wave !== undefined ? offersFor(lead.part, lead.runs, context) : { offers: [], urgent: [] }),
    ubuntu: ubuntuOf(parts),
    unread: parts.flatMap(whyUnread)[0],
    group:
      kind === 'nodegroup'
        ? { status, createdAt, nodes, amiType, kubernetesVersion, minutes: updateMinutes(group), ...healthOf(first) }
        : undefined,
  };
}

/** A pool whose cluster's tags are unknown has no sure wave, so its cluster's gap stands for it. */
export function waveEvidenceOf(fleet: Fleet, waves: readonly Wave[], context: CheckContext): WaveEvidence {
  const sure = poolsOf(fleet).filter(({ provisional }) => !provisional);
  const pools = [...partsByPool(sure).values()];
  return {
    pools: pools.map((parts) => wavePoolOf(parts, waves, context)),
    gaps: unreadOf(fleet).filter(({ resource = '' }) => !['addon', 'fargate'].includes(splitResource(resource).kind)),
  };
}

/** What each line of images that a region runs has released, and now recommends. */
import type { Session } from '../../aws/session';
import { groupBy, uniqueBy } from '../../model/collections';
import { lineId, type Image, type Instance, type Nodegroup, type Recommended, type Releases } from '../../model/fleet';
import { failure, ok, valueOf, type Read } from '../../model/read';
import { minorsUpTo } from '../../model/versions';
import { WINDOWS } from '../ami/families';
import { identifyImage, isImageId, lineOf, releaseInName, type AmiLine } from '../ami/types';
import { ubuntuLineOf, ubuntuParameter } from '../ami/ubuntu';
import { readHistories } from './histories';
import { readImages, readRunningImages } from './images';
import { readParameters, recommendedRelease, type Parameters } from './releases';

const HIDDEN = failure('absent', 'the recommended image is hidden from this account');

interface Target {
  readonly line: AmiLine;
  readonly recommended: Read<Recommended>;
  readonly owner: Read<string>;
}

function targetOf(line: AmiLine, parameters: Parameters, images: ReadonlyMap<string, Read<Image>>): Target {
  const id = parameters(line.imageParameter);
  const image = id.ok ? (images.get(id.value) ?? HIDDEN) : id;
  const owner = image.ok ? ok(image.value.owner) : image;
  const stated = recommendedRelease(line, parameters);
  if (stated.ok) return { line, owner, recommended: ok({ release: stated.value, imageId: valueOf(id) }) };

  // Only the image id is documented for Windows, so the image's name stands in for a missing release.
  const named = image.ok && line.family === WINDOWS && releaseInName(line, image.value.name);
  return { line, owner, recommended: named ? ok({ release: named, imageId: valueOf(id) }) : stated };
}

/** What a group declares: a release of a line, or an image by its id. */
type Declared = Pick<Nodegroup, 'amiType' | 'kubernetesVersion' | 'releaseVersion'>;

/** The same AMI type on each later minor. */
function laterLines({ amiType, kubernetesVersion: from }: AmiLine, upTo = from): AmiLine[] {
  return minorsUpTo(from, upTo).flatMap((kubernetesVersion) => lineOf({ amiType, kubernetesVersion }) ?? []);
}

/** Everything that a region's nodes are compared with, each kind of read batched over all of them. */
export async function readRegionReleases(
  session: Session,
  region: string,
  groups: readonly Declared[],
  instances: readonly Instance[] = [],
  upTo?: string,
): Promise<Releases> {
  const api = session.inRegion(region);
  const pinned = groups.map((group) => group.releaseVersion).filter(isImageId);
  const known = await readRunningImages(session, region, pinned, instances);
  const images = [...known.images.values()].flatMap((image) => valueOf(image) ?? []);
  const uses = [
    ...groups.map((group) => ({
      line: isImageId(group.releaseVersion) ? undefined : lineOf(group),
      running: group.releaseVersion,
      name: undefined,
    })),
    ...images.map(({ id, name }) => ({ line: identifyImage(name)?.line, running: id, name })),
  ].flatMap(({ line, ...use }) => (line ? { line, ...use } : []));
  const usesByLine = groupBy(uses, ({ line }) => lineId(line));
  const used = [...usesByLine.values()].map(([{ line }]) => line);
  const lines = uniqueBy([...used, ...used.flatMap((line) => laterLines(line, upTo))], lineId);
  const ubuntu = images.flatMap((image) => ubuntuLineOf(image) ?? []).map(ubuntuParameter);

  const names = lines.flatMap((line) => [line.releaseParameter, line.imageParameter]);
  // One denied name fails its whole call, and a policy may allow AWS's parameters but not Canonical's.
  const [parameters, canonical] = await Promise.all([readParameters(api, names), readParameters(api, ubuntu)]);
  const ids = lines.map((line) => valueOf(parameters(line.imageParameter))).filter(isImageId);
  const recommendedImages = await readImages(api, ids);
  const targets = lines.map((line) => targetOf(line, parameters, recommendedImages));

  const lagging = targets.flatMap(({ line, recommended, owner }) => {
    if (!recommended.ok || !owner.ok) return [];
    const { release: newest, imageId } = recommended.value;
    const others =
      usesByLine.get(lineId(line))?.filter(({ running }) => ![newest.releaseVersion, imageId].includes(running)) ?? [];
    const inUse = others.flatMap(
      ({ running = '', name }) => (name === undefined ? line.family.parse(running) : releaseInName(line, name)) ?? [],
    );
    return others.length > 0 ? { line, owner: owner.value, newest, inUse } : [];
  });
  const histories = await readHistories(api, lagging);
  return {
    ...known,
    lines: new Map(
      targets.map(({ line, recommended, owner }) => [
        lineId(line),
        { recommended, owner, history: histories.get(lineId(line)) ?? (owner.ok ? ok([]) : owner) },
      ]),
    ),
    ubuntu: new Map(ubuntu.map((name) => [name, canonical(name)])),
  };
}

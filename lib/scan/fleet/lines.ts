/** What each line of images that a region runs has released, and now recommends. */
import type { RegionApi, Session } from '../../aws/session';
import { groupBy } from '../../model/collections';
import {
  lineId,
  type Built,
  type Image,
  type Instance,
  type Nodegroup,
  type Recommended,
  type Releases,
} from '../../model/fleet';
import { failure, ok, valueOf, type Read } from '../../model/read';
import { WINDOWS } from '../ami/families';
import { identifyImage, isImageId, lineOf, releaseInName, type AmiLine } from '../ami/types';
import { ubuntuLineOf, ubuntuParameter } from '../ami/ubuntu';
import { findImages, readImages, readRunningImages } from './images';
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

/** Restricted to the owner of the recommended image, since anyone can publish under a look-alike name. */
async function readHistories(api: RegionApi, targets: readonly Target[]): Promise<Map<AmiLine, Read<Built[]>>> {
  const histories = new Map<AmiLine, Read<Built[]>>();
  await Promise.all(
    [...groupBy(targets, ({ owner }) => valueOf(owner))].map(async ([owner, owned]) => {
      if (owner === undefined) return;
      const names = owned.flatMap(({ line }) => line.namePrefixes.map((prefix) => `${prefix}*`));
      const listing = await findImages(api, 'name', names, { Owners: [owner] });
      const images = listing.items.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
      for (const { line } of owned) {
        const history = images.flatMap(({ name, createdAt }) => {
          const release = releaseInName(line, name);
          return release ? { release, builtAt: createdAt } : [];
        });
        histories.set(line, listing.failure ?? ok(history));
      }
    }),
  );
  return histories;
}

/** What a group declares: a release of a line, or an image by its id. */
type Declared = Pick<Nodegroup, 'amiType' | 'kubernetesVersion' | 'releaseVersion'>;

/** Everything that a region's nodes are compared with, each kind of read batched over all of them. */
export async function readRegionReleases(
  session: Session,
  region: string,
  groups: readonly Declared[],
  instances: readonly Instance[] = [],
): Promise<Releases> {
  const api = session.inRegion(region);
  const pinned = groups.map((group) => group.releaseVersion).filter(isImageId);
  const known = await readRunningImages(session, region, pinned, instances);
  const images = [...known.images.values()].flatMap((image) => valueOf(image) ?? []);
  const uses = [
    ...groups.map((group) => ({
      line: isImageId(group.releaseVersion) ? undefined : lineOf(group),
      running: group.releaseVersion,
    })),
    ...images.map(({ id, name }) => ({ line: identifyImage(name)?.line, running: id })),
  ].flatMap(({ line, running }) => (line ? { line, running } : []));
  const usesByLine = groupBy(uses, ({ line }) => lineId(line));
  const lines = [...usesByLine.values()].map(([{ line }]) => line);
  const ubuntu = images.flatMap((image) => ubuntuLineOf(image) ?? []).map(ubuntuParameter);

  const names = lines.flatMap((line) => [line.releaseParameter, line.imageParameter]);
  // One denied name fails its whole call, and a policy may allow AWS's parameters but not Canonical's.
  const [parameters, canonical] = await Promise.all([readParameters(api, names), readParameters(api, ubuntu)]);
  const ids = lines.map((line) => valueOf(parameters(line.imageParameter))).filter(isImageId);
  const recommendedImages = await readImages(api, ids);
  const targets = lines.map((line) => targetOf(line, parameters, recommendedImages));

  const lagging = targets.filter(({ line, recommended }) => {
    if (!recommended.ok) return false;
    const current = [recommended.value.release.releaseVersion, recommended.value.imageId];
    return usesByLine.get(lineId(line))?.some(({ running }) => !current.includes(running));
  });
  const histories = await readHistories(api, lagging);
  return {
    ...known,
    lines: new Map(
      targets.map(({ line, recommended, owner }) => [
        lineId(line),
        { recommended, owner, history: histories.get(line) ?? (owner.ok ? ok([]) : owner) },
      ]),
    ),
    ubuntu: new Map(ubuntu.map((name) => [name, canonical(name)])),
  };
}

import { DescribeImagesCommand, EC2Client, type DescribeImagesRequest } from '@aws-sdk/client-ec2';
import { batches, readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import { groupBy, unique } from '../../model/collections';
import { lineId, type Image, type Nodegroup, type Published, type Recommended, type Releases } from '../../model/fleet';
import { failure, ok, valueOf, type Listing, type Read } from '../../model/read';
import { WINDOWS } from '../ami/families';
import { identifyImage, isImageId, lineOf, releaseInName, type AmiLine } from '../ami/types';
import { readParameters, recommendedRelease, type Parameters } from './releases';

const VALUES_A_FILTER = 200;
const HIDDEN = failure('absent', 'the recommended image is hidden from this account');

async function findImages(
  api: RegionApi,
  filter: 'image-id' | 'name',
  values: readonly string[],
  scope: DescribeImagesRequest,
): Promise<Listing<Image>> {
  const listings = await Promise.all(
    batches(values, VALUES_A_FILTER).map((Values) =>
      readPages(api, 'ec2:DescribeImages', async (NextToken, options) => {
        const input = { ...scope, Filters: [{ Name: filter, Values }], IncludeDeprecated: true, NextToken };
        const page = await api.client(EC2Client).send(new DescribeImagesCommand(input), options);
        return [page.Images, page.NextToken];
      }),
    ),
  );
  const items = listings
    .flatMap((listing) => listing.items)
    .flatMap(({ ImageId: id, Name: name = '', OwnerId: owner, ImageOwnerAlias, CreationDate: createdAt }) =>
      id && owner && createdAt ? { id, name, owner, createdAt, byAmazon: ImageOwnerAlias === 'amazon' } : [],
    );
  return { items, failure: listings.find((listing) => listing.failure)?.failure };
}

/** By filter, since asking for ids fails the whole call when one of them is gone. */
async function readImages(api: RegionApi, ids: readonly string[]): Promise<Map<string, Read<Image>>> {
  const listing = await findImages(api, 'image-id', unique(ids), { IncludeDisabled: true });
  const found = new Map(listing.items.map((image) => [image.id, ok(image)]));
  const gone = (id: string): Read<Image> => failure('absent', `image ${id} is gone, or hidden from this account`);
  return new Map(ids.map((id) => [id, found.get(id) ?? listing.failure ?? gone(id)]));
}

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
async function readHistories(api: RegionApi, targets: readonly Target[]): Promise<Map<AmiLine, Read<Published[]>>> {
  const histories = new Map<AmiLine, Read<Published[]>>();
  await Promise.all(
    [...groupBy(targets, ({ owner }) => valueOf(owner))].map(async ([owner, owned]) => {
      if (owner === undefined) return;
      const names = owned.flatMap(({ line }) => line.namePrefixes.map((prefix) => `${prefix}*`));
      const listing = await findImages(api, 'name', names, { Owners: [owner] });
      const images = listing.items.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
      for (const { line } of owned) {
        const history = images.flatMap(({ name, createdAt }) => {
          const release = releaseInName(line, name);
          return release ? { release, publishedAt: createdAt } : [];
        });
        histories.set(line, listing.failure ?? ok(history));
      }
    }),
  );
  return histories;
}

/** What some nodes run: a release of a line, or an image by its id. */
type Running = Pick<Nodegroup, 'amiType' | 'kubernetesVersion' | 'releaseVersion'>;

/** Everything that a region's nodes are compared with, each kind of read batched over all of them. */
export async function readRegionReleases(api: RegionApi, groups: readonly Running[]): Promise<Releases> {
  const images = await readImages(api, groups.map((group) => group.releaseVersion).filter(isImageId));
  const uses = groups.flatMap((group) => {
    const running = group.releaseVersion;
    const line = isImageId(running) ? identifyImage(valueOf(images.get(running))?.name ?? '')?.line : lineOf(group);
    return line ? { line, running } : [];
  });
  const usesByLine = groupBy(uses, ({ line }) => lineId(line));
  const lines = [...usesByLine.values()].map(([{ line }]) => line);

  const names = lines.flatMap((line) => [line.releaseParameter, line.imageParameter]);
  const parameters = await readParameters(api, names);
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
    images,
    lines: new Map(
      targets.map(({ line, recommended, owner }) => [
        lineId(line),
        { recommended, owner, history: histories.get(line) ?? (owner.ok ? ok([]) : owner) },
      ]),
    ),
  };
}

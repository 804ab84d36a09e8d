/** What EC2 knows of images: their names and dates, and what they were built from. */
import {
  DescribeImagesCommand,
  DescribeInstanceImageMetadataCommand,
  EC2Client,
  type DescribeImagesRequest,
  type Image as Ec2Image,
} from '@aws-sdk/client-ec2';
import { batches, readPages } from '../../aws/paging';
import type { RegionApi, Session } from '../../aws/session';
import { groupBy, unique, uniqueBy } from '../../model/collections';
import type { Image, Instance, Releases } from '../../model/fleet';
import { failure, ok, valueOf, type Listing, type Read } from '../../model/read';
import { sourceOf } from '../ami/lineage';

const VALUES_A_FILTER = 200;
/** Each costs a call. This is two years of weekly images, each built on the last. */
const MOST_GENERATIONS = 100;

function imageOf(described: Ec2Image, region: string): Image[] {
  const { ImageId: id, Name: name = '', OwnerId: owner, CreationDate: createdAt = '', SourceImageId } = described;
  if (!id || !owner || Number.isNaN(Date.parse(createdAt))) return [];
  const source = SourceImageId ? { id: SourceImageId, region: described.SourceImageRegion ?? region } : undefined;
  const byAmazon = described.ImageOwnerAlias === 'amazon';
  const seenByAll = (described.Public ?? byAmazon) && described.ImageAllowed === undefined;
  return [{ id, name, owner, createdAt, byAmazon, seenByAll, source }];
}

/** Asks by filter, since asking for ids fails the whole call when one of them is gone. */
async function readFiltered(
  values: readonly string[],
  read: (Values: string[]) => Promise<Listing<Image>>,
): Promise<Listing<Image>> {
  const listings = await Promise.all(batches(unique(values), VALUES_A_FILTER).map(read));
  return { items: listings.flatMap(({ items }) => items), failure: listings.find((one) => one.failure)?.failure };
}

export function findImages(
  api: RegionApi,
  filter: 'image-id' | 'name',
  values: readonly string[],
  scope: DescribeImagesRequest,
): Promise<Listing<Image>> {
  return readFiltered(values, (Values) =>
    readPages(api, 'ec2:DescribeImages', async (NextToken, options) => {
      const input = { ...scope, Filters: [{ Name: filter, Values }], IncludeDeprecated: true, NextToken };
      const page = await api.client(EC2Client).send(new DescribeImagesCommand(input), options);
      return [page.Images?.flatMap((image) => imageOf(image, api.region)), page.NextToken];
    }),
  );
}

async function askImages(api: RegionApi, ids: readonly string[]): Promise<Map<string, Read<Image>>> {
  const listing = await findImages(api, 'image-id', ids, { IncludeDisabled: true });
  const found = new Map(listing.items.map((image) => [image.id, ok(image)]));
  const gone = (id: string): Read<Image> => failure('absent', `image ${id} is gone, or hidden from this account`);
  return new Map(ids.map((id) => [id, found.get(id) ?? listing.failure ?? gone(id)]));
}

export function readImages(api: RegionApi, ids: readonly string[]): Promise<ReadonlyMap<string, Read<Image>>> {
  return api.shared('images', {
    keys: ids,
    read: (some) => askImages(api, some),
    isPublic: (image) => image.ok && image.value.seenByAll === true,
  });
}

/** An instance can name its image even when that is deregistered, private or not allowed. */
function askInstances(api: RegionApi, instanceIds: readonly string[]): Promise<Listing<Image>> {
  return readFiltered(instanceIds, (Values) =>
    readPages(api, 'ec2:DescribeInstanceImageMetadata', async (NextToken, options) => {
      const command = new DescribeInstanceImageMetadataCommand({
        Filters: [{ Name: 'instance-id', Values }],
        NextToken,
      });
      const page = await api.client(EC2Client).send(command, options);
      const images = page.InstanceImageMetadata?.flatMap(({ ImageMetadata = {} }) =>
        imageOf(ImageMetadata, api.region),
      );
      return [images, page.NextToken];
    }),
  );
}

/** Adds what the images were built from, in one call a generation and region. */
async function addSources(session: Session, images: Map<string, Read<Image>>): Promise<void> {
  let newest = [...images.values()];
  for (let generation = 0; generation < MOST_GENERATIONS && newest.length > 0; generation++) {
    const sources = newest.flatMap((image) => (image.ok && sourceOf(image.value)) || []);
    const unread = groupBy(
      sources.filter(({ id }) => !images.has(id)),
      ({ region }) => region,
    );
    const reads = [...unread].map(async ([region, some]) => {
      const ids = some.map(({ id }) => id);
      return [...(await readImages(session.inRegion(region), ids))];
    });
    const found = (await Promise.all(reads)).flat();
    for (const [id, image] of found) images.set(id, image);
    newest = found.map(([, image]) => image);
  }
}

/** The images that launch templates set and instances run, with their lineage. */
export async function readRunningImages(
  session: Session,
  region: string,
  declared: readonly string[],
  instances: readonly Instance[],
): Promise<Pick<Releases, 'images' | 'metadataFailure'>> {
  const api = session.inRegion(region);
  const samples = uniqueBy(instances, ({ imageId }) => imageId);
  const images = new Map(await readImages(api, [...declared, ...samples.flatMap(({ imageId }) => imageId ?? [])]));

  const isUnlisted = (id = ''): boolean => {
    const read = images.get(id);
    return read?.ok === false && read.kind === 'absent';
  };
  const witnesses = samples.filter(({ imageId }) => isUnlisted(imageId)).map(({ id }) => id);
  const named = await askInstances(api, witnesses);
  for (const image of named.items) {
    if (!valueOf(images.get(image.id))) images.set(image.id, ok({ ...image, withdrawn: true }));
  }

  await addSources(session, images);
  return { images, metadataFailure: named.failure };
}

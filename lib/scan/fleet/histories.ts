/** When each release of a line was built, from EC2's list of its images. */
import type { RegionApi } from '../../aws/session';
import { groupBy } from '../../model/collections';
import { lineId, type Built, type Release } from '../../model/fleet';
import { ok, type Read } from '../../model/read';
import { compareReleases } from '../ami/families';
import { releaseInName, type AmiLine } from '../ami/types';
import { findImages } from './images';

/** A line on which some nodes do not run the recommended release. */
export interface Lagging {
  readonly line: AmiLine;
  /** Of the recommended image. The search keeps to it, since anyone can publish under a look-alike name. */
  readonly owner: string;
  readonly newest: Release;
  readonly inUse: readonly Release[];
}

interface History {
  readonly built: readonly Built[];
  readonly seenByAll: boolean;
}

async function askHistories(api: RegionApi, lagging: readonly Lagging[]): Promise<Map<string, Read<History>>> {
  const histories = new Map<string, Read<History>>();
  await Promise.all(
    [...groupBy(lagging, ({ owner }) => owner)].map(async ([owner, owned]) => {
      const names = owned.flatMap(({ line }) => line.namePrefixes.map((prefix) => `${prefix}*`));
      const listing = await findImages(api, 'name', names, { Owners: [owner] });
      const images = listing.items.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
      const seenByAll = images.every((image) => image.seenByAll);
      for (const { line } of owned) {
        const built = images.flatMap(({ id, name, createdAt }) => {
          const release = releaseInName(line, name);
          return release ? { release, builtAt: createdAt, imageId: id } : [];
        });
        histories.set(lineId(line), listing.failure ?? ok({ built, seenByAll }));
      }
    }),
  );
  return histories;
}

/** A list that misses either end may have been cut by the settings of the account that read it. */
function spans({ built }: History, { newest, inUse }: Lagging): boolean {
  return (
    built.some(({ release }) => release.label === newest.label) &&
    inUse.every((running) => built.some(({ release }) => compareReleases(release, running) <= 0))
  );
}

/** By `lineId`, each with its oldest release first. */
export async function readHistories(
  api: RegionApi,
  lagging: readonly Lagging[],
): Promise<Map<string, Read<readonly Built[]>>> {
  const byLine = new Map(lagging.map((one) => [lineId(one.line), one]));
  const histories = await api.shared<History>('histories', {
    keys: [...byLine.keys()],
    read: (ids) =>
      askHistories(
        api,
        ids.flatMap((id) => byLine.get(id) ?? []),
      ),
    isPublic(history, id) {
      const wanted = byLine.get(id);
      return history.ok && history.value.seenByAll && wanted !== undefined && spans(history.value, wanted);
    },
  });
  return new Map([...histories].map(([id, history]) => [id, history.ok ? ok(history.value.built) : history]));
}

/** What to give `--release` when a flaw cannot wait for the waves. */
import type { Offer, WavePool } from '../../model/waves';
import type { Standing } from './standing';

/** A left-over node's flaw that the pool's own image lacks is mended by any update. */
export function mendsAll(offer: Offer, { urgent }: WavePool, flaws: readonly string[]): boolean {
  return flaws.every((id) => offer.mends.includes(id) || !urgent.includes(id));
}

/** The label of the release that the earlier wave is soaking, if that will do, or else of the newest that does. */
export function emergencyRelease(pool: WavePool, standing: Standing, flaws: readonly string[]): string | undefined {
  const recommended = pool.images[0]?.recommended?.label;
  const usable = pool.offers
    .slice(0, pool.offers.findIndex(({ release }) => release.label === recommended) + 1)
    .filter((offer) => mendsAll(offer, pool, flaws) && !offer.abandoned)
    .map(({ release }) => release.label);
  const tried = standing.kind === 'held' && standing.hold.code === 'soaking' ? standing.release?.label : undefined;
  return usable.find((label) => label === tried) ?? usable.at(-1) ?? recommended;
}

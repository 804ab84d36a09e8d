/** The releases that a pool could move to, and what each would fix. */
import { spellRelease } from '../../cve/timeline';
import { contentsOf, countFixes } from '../../cve/verdict';
import { uniqueBy } from '../../model/collections';
import type { Recommended } from '../../model/fleet';
import { valueOf } from '../../model/read';
import type { Offer, WavePool } from '../../model/waves';
import { compareReleases } from '../ami/families';
import { lagOf } from '../ami/lag';
import type { CheckContext } from '../checks/check';
import { coveredImageOf } from '../flaws/covered';
import { statusByRelease, type Flaws } from '../flaws/exposure';
import { isFixable, urgentIn } from '../flaws/urgent';
import { compareWithRecommended } from '../image-status';
import type { Pool } from '../pools';
import { moveToOlder, moveToRecommended } from '../release-moves';
import type { AwsImage } from '../running-image';

type FlawFacts = Pick<Offer, 'fixes' | 'mends' | 'abandoned'> & { spelt?: string };

function flawsOf(pool: Pool, flaws: Flaws | undefined): { urgent: string[]; factsOn: (label: string) => FlawFacts } {
  const image = valueOf(coveredImageOf(pool));
  if (!image || !flaws) return { urgent: [], factsOn: () => ({ mends: [] }) };
  const { data } = flaws;
  const urgent = urgentIn(pool, image, flaws)
    .flaws.filter(isFixable)
    .map(({ flaw: { id } }) => ({ id, statusOf: statusByRelease(image, id, flaws) }));
  return {
    urgent: urgent.map(({ id }) => id),
    factsOn(label) {
      const contents = valueOf(contentsOf(data, image.line, label));
      return {
        fixes: countFixes(data, image.line, image.label, label),
        mends: urgent.filter(({ statusOf }) => statusOf(label) === 'fixed').map(({ id }) => id),
        abandoned: contents?.os === 'al2023' ? contents.abandoned : undefined,
        spelt: spellRelease(data, image.line, label),
      };
    },
  };
}

export function offersFor(
  pool: Pool,
  runs: AwsImage,
  { now, flaws }: CheckContext,
): Pick<WavePool, 'offers' | 'urgent' | 'unlisted' | 'uncompared'> {
  const [running, comparison] = [valueOf(runs.release), compareWithRecommended(runs, now)];
  if (!running || !comparison.ok)
    return { offers: [], urgent: [], uncompared: comparison.ok ? undefined : comparison.reason };
  const history = valueOf(runs.history) ?? [];
  const { urgent, factsOn } = flawsOf(pool, flaws);
  const { target } = comparison.value;
  const known: Recommended[] = [{ release: target }, ...history];
  const offers = uniqueBy(known, ({ release }) => release.label)
    .filter(({ release }) => compareReleases(release, running) > 0)
    .map(({ release: listed, imageId }): Offer => {
      const { spelt = '', ...facts } = factsOn(listed.label);
      const release = listed.version || spelt === listed.label ? listed : (runs.line.family.parse(spelt) ?? listed);
      const fix =
        listed === target
          ? moveToRecommended(pool, runs, comparison.value)
          : moveToOlder(pool, runs, { ...release, imageId });
      return { release, fix, releases: lagOf(running, listed, history, now).releasesBehind, ...facts };
    });
  const isWhole = history.some(({ release }) => compareReleases(release, running) <= 0);
  const unlisted = runs.history.ok ? "EC2's list of images is hidden or too short" : runs.history.reason;
  return {
    offers: offers.sort((a, b) => compareReleases(a.release, b.release)),
    urgent,
    // No list is read for a pool on the recommended release.
    unlisted: isWhole || comparison.value.position === 'current' ? undefined : unlisted,
  };
}

/** Asks the public feeds about the releases that a fleet runs, and those that it could move to. */
import { compareLabels, osOf, type FlawData } from '../../cve/data';
import { readFlawData, type Span } from '../../cve/read';
import type { FeedUrls } from '../../cve/read/feeds';
import type { FeedReader } from '../../feeds/feed';
import { groupBy, unique } from '../../model/collections';
import { lineId, type Fleet } from '../../model/fleet';
import { valueOf } from '../../model/read';
import { numbersOf } from '../../model/versions';
import { coveredImageOf, type CoveredImage } from '../flaws/covered';
import { poolsOf } from '../pools';

/** EC2's list of images may be hidden, and Bottlerocket's minor releases are numbered in turn. */
function minorsBetween(from: string, to: string): string[] {
  const [[major = 1, first = 0], [, last = 0]] = [numbersOf(from), numbersOf(to)];
  return Array.from({ length: Math.min(Math.max(0, last - first), 100) }, (_, i) => `${major}.${last - i}.0`);
}

function missedBy({ line, label, target, history }: CoveredImage): string[] {
  if (target === undefined) return [];
  const listed = (valueOf(history) ?? []).map(({ release }) => release.label);
  const guessed = osOf(line) === 'bottlerocket' && listed.length === 0 ? minorsBetween(label, target) : [];
  return [...listed, ...guessed].filter((other) => compareLabels(other, label) > 0 && compareLabels(other, target) < 0);
}

export function readFleetFlaws(fleets: readonly Fleet[], reader: FeedReader, urls: FeedUrls): Promise<FlawData> {
  const images = fleets.flatMap((fleet) => poolsOf(fleet)).flatMap((pool) => valueOf(coveredImageOf(pool)) ?? []);
  const spans = [...groupBy(images, ({ line }) => lineId(line)).values()].map((same): Span => {
    const [{ line }] = same;
    const distinct = [...groupBy(same, ({ label, target }) => `${label}/${target ?? ''}`).values()].map(([one]) => one);
    return {
      ...{ amiType: line.amiType, kubernetesVersion: line.kubernetesVersion },
      needed: unique(distinct.flatMap(({ label, target }) => [label, target ?? label])),
      others: distinct.flatMap(missedBy),
    };
  });
  return readFlawData(reader, urls, spans);
}

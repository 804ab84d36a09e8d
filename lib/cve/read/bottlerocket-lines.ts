/** Nothing lists Bottlerocket's releases or variants, so its source is asked for those that could exist. */
import { groupBy, unique } from '../../model/collections';
import { UserError } from '../../model/errors';
import type { ImageLine } from '../../model/fleet';
import { valueOf } from '../../model/read';
import { numbersOf } from '../../model/versions';
import { compareLabels, variantOf, type Advisory } from '../data';
import type { Arrival } from '../first-fixes';
import type { Span } from '.';
import { kitsFeed, variantFeed, type FeedUrls } from './feeds';
import type { Sources } from './sources';

/** Releases 1.21 to 1.68 have kits. A mirror may lack some, so only a gap above those ends the search. */
const MINORS = { first: 21, known: 68, most: 200 };
const LONGEST_GAP = 3;
const AT_ONCE = 8;
const MOST_PATCHES = 9;
/** At which to read the variants. */
const MOST_RELEASES = 10;

type Kit = NonNullable<Advisory['kit']>;
/** The versions of each release's kits, by its label. */
type Releases = Map<string, Readonly<Record<string, string>>>;

function range(from: number, length: number): number[] {
  return Array.from({ length }, (_, i) => from + i);
}

function reaches(kits: Readonly<Record<string, string>> | undefined, { name, version }: Kit): boolean {
  const own = kits?.[name];
  return own !== undefined && compareLabels(own, version) >= 0;
}

/** From the newest release back to one that has none of the fixes. A patch release matters only just before a fix. */
async function findReleases(sources: Sources, urls: FeedUrls, fixes: readonly Kit[]): Promise<Releases> {
  const releases: Releases = new Map();
  const find = async (label: string): Promise<boolean> => {
    const kits = valueOf(await sources.file('bottlerocketSource', kitsFeed(urls, label), true));
    if (kits) releases.set(label, kits);
    return Boolean(kits);
  };
  const findMinors = async (minors: readonly number[]): Promise<boolean> =>
    (await Promise.all(minors.map((minor) => find(`1.${minor}.0`)))).includes(true);
  const lacksAll = (): boolean => [...releases.values()].some((kits) => !fixes.some((fix) => reaches(kits, fix)));
  const hasFailed = (): boolean => sources.account().feeds.some(({ failure }) => failure !== undefined);

  let next = MINORS.known + 1;
  while (next < MINORS.most && (await findMinors(range(next, LONGEST_GAP)))) next += LONGEST_GAP;
  for (let top = MINORS.known; top >= MINORS.first && !lacksAll() && !hasFailed(); top -= AT_ONCE) {
    await findMinors(range(top - AT_ONCE + 1, AT_ONCE).filter((minor) => minor >= MINORS.first));
  }

  const minors = [...releases.keys()].sort(compareLabels);
  const lastWithout = fixes.flatMap((fix) => minors.findLast((label) => !reaches(releases.get(label), fix)) ?? []);
  for (const label of unique(lastWithout)) {
    let patch = 1;
    while (patch <= MOST_PATCHES && (await find(label.replace(/0$/, String(patch))))) patch++;
  }
  return releases;
}

function arrivalOf(fix: Kit, releases: Releases): Arrival | undefined {
  const labels = [...releases.keys()].sort(compareLabels);
  const before = labels.findLastIndex((label) => !reaches(releases.get(label), fix));
  const label = labels[before + 1];
  if (label === undefined) return undefined;
  const minorOf = (release = '0.0'): number => numbersOf(release)[1] ?? 0;
  return { label, afterGap: minorOf(label) - minorOf(labels[before]) > 1 };
}

/** The variants among `lines` that a release has. A flavour such as `-nvidia` exists only beside the plain variant. */
async function variantsIn(
  sources: Sources,
  urls: FeedUrls,
  label: string,
  lines: readonly ImageLine[],
): Promise<string[]> {
  const has = async (variant: string): Promise<string[]> =>
    valueOf(await sources.file('bottlerocketSource', variantFeed(urls, label, variant), true)) ? [variant] : [];
  const versions = [...groupBy(lines, ({ kubernetesVersion }) => kubernetesVersion).values()];
  const found = versions.map(async (same) => {
    const [plain = '', ...flavours] = unique(same.map(variantOf)).sort();
    return (await has(plain)).length > 0 ? [plain, ...(await Promise.all(flavours.map(has))).flat()] : [];
  });
  return (await Promise.all(found)).flat();
}

export interface BottlerocketLines {
  readonly spans: readonly Span[];
  /** By the advisory's id. */
  readonly arrivals: ReadonlyMap<string, Arrival>;
}

/** Which of the `candidates` exist where these advisories' fixes arrive, or in the newest release. */
export async function findBottlerocketLines(
  sources: Sources,
  urls: FeedUrls,
  advisories: readonly Advisory[],
  candidates: readonly ImageLine[],
): Promise<BottlerocketLines> {
  const releases = await findReleases(
    sources,
    urls,
    advisories.flatMap(({ kit }) => kit ?? []),
  );
  const arrivals = new Map(
    advisories.flatMap(({ id, kit }) => {
      const arrival = kit && arrivalOf(kit, releases);
      return arrival ? [[id, arrival] as const] : [];
    }),
  );
  const newest = [...releases.keys()].sort(compareLabels).slice(-1);
  const labels = unique([...[...arrivals.values()].map(({ label }) => label), ...newest]).sort(compareLabels);
  if (labels.length > MOST_RELEASES) {
    throw new UserError(
      `The answer needs ${labels.length} releases of Bottlerocket, and at most ${MOST_RELEASES} are read. Ask about fewer ids at a time.`,
    );
  }
  const variants = await Promise.all(labels.map((label) => variantsIn(sources, urls, label, candidates)));
  const spans = candidates
    .map((line) => ({ ...line, needed: labels.filter((_, i) => variants[i]?.includes(variantOf(line))) }))
    .filter(({ needed }) => needed.length > 0);
  // A mirror that has a release's kits and none of its variants does not show which variants it lacked.
  const isRead = ({ label }: Arrival): boolean => spans.some(({ needed }) => needed.includes(label));
  return { spans, arrivals: new Map([...arrivals].filter(([, arrival]) => isRead(arrival))) };
}

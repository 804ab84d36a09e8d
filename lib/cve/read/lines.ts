/** Finds the lines of images from the feeds alone, for when there is no fleet to name them. */
import type { FeedReader } from '../../feeds/feed';
import { unique } from '../../model/collections';
import type { FeedStatus } from '../../model/flaw';
import type { ImageLine } from '../../model/fleet';
import { DAY, isoDay } from '../../model/time';
import { minorsBetween, nextMinor } from '../../model/versions';
import { osOf, repositoriesOf, type FlawData } from '../data';
import type { Lines } from '../first-fixes';
import { dayOfLabel, isStillBuilt, knownReleases } from '../timeline';
import { advisoriesNaming, verdictOn } from '../verdict';
import { readFlawData, type Span } from '.';
import { findBottlerocketLines, type BottlerocketLines } from './bottlerocket-lines';
import { changelogFeed, type FeedUrls } from './feeds';
import { openSources } from './sources';

/** Each day is one of the 60 requests an hour that GitHub's API allows. */
const MOST_DAYS = 14;
/** An image can have a fix a little before its advisory is out. */
const DAYS_EARLY = 3;
/** Bottlerocket's variants are looked for from the first of these, to one past the changelog's newest or the second. */
const KUBERNETES = { first: '1.23', known: '1.36' };

/** Between them, these lines need every source of advisories. */
const ANY: readonly Span[] = ['AL2023_x86_64_NVIDIA', 'BOTTLEROCKET_x86_64'].map((amiType) => ({
  ...{ amiType, kubernetesVersion: KUBERNETES.known },
  needed: [],
}));

export function readAllAdvisories(reader: FeedReader, urls: FeedUrls): Promise<FlawData> {
  return readFlawData(reader, urls, ANY);
}

function lineNamed(id: string): ImageLine {
  const [amiType = '', kubernetesVersion = ''] = id.split('/');
  return { amiType, kubernetesVersion };
}

/** The labels of the days after the changelog's last on which a fix that it does not show yet may have been built. */
function daysToAsk(
  data: FlawData,
  lines: readonly ImageLine[],
  ids: readonly string[],
  newest: string,
  now: Date,
): string[] {
  const starts = lines.flatMap((line) => {
    const last = knownReleases(data, line).at(-1);
    if (last === undefined || !isStillBuilt(last, newest)) return [];
    return ids.flatMap((id) => {
      const { status, advisory } = verdictOn(data, line, last, id);
      const issued = advisoriesNaming(data, repositoriesOf(line), id).find((one) => one.id === advisory)?.issued;
      const soonest = Date.parse(dayOfLabel(newest)) + DAY;
      return status === 'exposed' ? Math.max(soonest, (Date.parse(issued ?? '') || 0) - DAYS_EARLY * DAY) : [];
    });
  });
  // Each flaw's first days come before any flaw's later ones.
  const days = Array.from({ length: MOST_DAYS }, (_, i) => unique(starts).map((start) => start + i * DAY)).flat();
  const past = unique(days.filter((day) => day <= now.getTime())).slice(0, MOST_DAYS);
  return past.map((day) => isoDay(new Date(day)).replaceAll('-', '')).sort();
}

function bottlerocketCandidates(amiTypes: readonly string[], listed: readonly ImageLine[]): ImageLine[] {
  const known = [KUBERNETES.known, ...listed.map(({ kubernetesVersion }) => kubernetesVersion)];
  const versions = [KUBERNETES.first];
  // A version with a gap before it is a slip in the changelog, and must not cost a request for each one between.
  for (let last = KUBERNETES.first; minorsBetween(last, KUBERNETES.known) >= 0 || known.includes(last);) {
    versions.push((last = nextMinor(last)));
  }
  return amiTypes
    .filter((amiType) => osOf({ amiType }) === 'bottlerocket')
    .flatMap((amiType) => versions.map((kubernetesVersion) => ({ amiType, kubernetesVersion })));
}

interface Question {
  readonly ids: readonly string[];
  /** Every AMI type that EKS has. */
  readonly amiTypes: readonly string[];
  readonly now: Date;
}

async function readBottlerocket(
  reader: FeedReader,
  urls: FeedUrls,
  data: FlawData,
  ids: readonly string[],
  candidates: readonly ImageLine[],
): Promise<BottlerocketLines & { readonly status?: FeedStatus }> {
  const advisories = ids.flatMap((id) => advisoriesNaming(data, ['bottlerocket'], id));
  if (advisories.length === 0) return { spans: [], arrivals: new Map() };
  const sources = openSources(reader);
  const found = await findBottlerocketLines(sources, urls, advisories, candidates);
  const { feeds, offline } = sources.account();
  const none = found.spans.length === 0 ? 'it has no release that names its kits and variants' : undefined;
  const failure = feeds[0]?.failure ?? (offline ? 'the feeds are switched off' : none);
  return { ...found, status: { ...feeds[0], feed: 'bottlerocketSource', failure } };
}

export async function readLines(reader: FeedReader, urls: FeedUrls, { ids, amiTypes, now }: Question): Promise<Lines> {
  const [changelog] = await Promise.all([reader.read(changelogFeed(urls)), readAllAdvisories(reader, urls)]);
  const entries = Object.values(changelog.ok ? changelog.value : {});
  const listed = unique(entries.flatMap((entry) => Object.keys(entry))).map(lineNamed);
  const read = (asked: readonly string[], more: readonly Span[] = []): Promise<FlawData> =>
    readFlawData(reader, urls, [...ANY, ...listed.map((line) => ({ ...line, needed: asked })), ...more]);

  const first = await read([]);
  const asked = first.newest === undefined ? [] : daysToAsk(first, listed, ids, first.newest, now);
  const { spans, arrivals, status } = await readBottlerocket(
    reader,
    urls,
    first,
    ids,
    bottlerocketCandidates(amiTypes, listed),
  );
  const data = await read(asked, spans);
  const feeds = [...data.feeds.filter(({ feed }) => feed !== status?.feed), ...(status ? [status] : [])];
  return {
    data: { ...data, feeds },
    lines: [...listed, ...spans.map(({ amiType, kubernetesVersion }) => ({ amiType, kubernetesVersion }))],
    ...{ asked, arrivals },
  };
}

/** Reads all that the feeds say of some lines of images, and nothing of any other. */
import type { FeedReader } from '../../feeds/feed';
import { unique } from '../../model/collections';
import type { FixCount } from '../../model/flaw';
import { lineId, type ImageLine } from '../../model/fleet';
import { failure, ok, type Read } from '../../model/read';
import {
  compareLabels,
  osOf,
  repositoriesOf,
  variantOf,
  type Contents,
  type Entry,
  type FlawData,
  type Repository,
} from '../data';
import { countFixes } from '../verdict';
import * as feeds from './feeds';
import { openSources, type Sources } from './sources';

/** GitHub's API allows an address 60 requests an hour, which others may share. */
const MOST_TAGS = 30;
/** For each line. That is about three years of them. */
const MOST_OTHER_BOTTLEROCKET_RELEASES = 60;

/** The releases of one line to read, by their labels. Those in the changelog are read in any case. */
export interface Span extends ImageLine {
  /** An answer depends on these, as on a running or a recommended release. */
  readonly needed: readonly string[];
  /** These can only show that a fix came earlier. */
  readonly others?: readonly string[];
}

type Images = [line: string, releases: Map<string, Read<Contents>>][];

const newestFirst = (labels: readonly string[]): string[] => unique(labels).sort((a, b) => compareLabels(b, a));

async function readAmazonLinux(
  sources: Sources,
  urls: feeds.FeedUrls,
  spans: readonly Span[],
): Promise<{ images: Images; newest?: string }> {
  if (spans.length === 0) return { images: [] };
  const { value: changelog, doubt } = await sources.whole('amiChangelog', feeds.changelogFeed(urls));
  const entries = new Map(Object.entries(changelog ?? {}).map(([label, entry]) => [label, ok<Entry | null>(entry)]));
  const lacking = (labels: readonly string[]): string[] => newestFirst(labels).filter((label) => !entries.has(label));
  const readTags = (labels: readonly string[], needed: boolean): Promise<unknown> =>
    Promise.all(
      labels.map(async (label) => {
        entries.set(label, await sources.file('amiReleases', feeds.tagFeed(urls, label), needed));
      }),
    );

  const needed = lacking(spans.flatMap((span) => span.needed));
  const unasked = failure('transient', doubt ?? `the changelog lacks more than ${MOST_TAGS} of the releases in use`);
  for (const label of needed.slice(MOST_TAGS)) entries.set(label, unasked);
  await readTags(needed.slice(0, MOST_TAGS), true);
  const others = changelog ? lacking(spans.flatMap((span) => span.others ?? [])) : [];
  await readTags(others.slice(0, Math.max(0, MOST_TAGS - needed.length)), false);

  const imageIn = (entry: Read<Entry | null>, label: string, line: string): Read<Contents> => {
    if (!entry.ok) return entry;
    const image = entry.value?.[line];
    if (image) return ok(image);
    if (!entry.value && doubt !== undefined) return failure('transient', doubt);
    return failure('absent', `AWS has published no list of this image's packages for release ${label}`);
  };
  const listing = Object.entries(changelog ?? {}).filter(([, entry]) => Object.keys(entry).length > 0);
  return {
    images: spans
      .map(lineId)
      .map((line) => [line, new Map([...entries].map(([label, entry]) => [label, imageIn(entry, label, line)]))]),
    newest: newestFirst(listing.map(([label]) => label))[0],
  };
}

async function readBottlerocket(sources: Sources, urls: feeds.FeedUrls, span: Span): Promise<Images[number]> {
  const variant = variantOf(span);
  const read = async (label: string): Promise<[string, Read<Contents>]> => {
    const needed = span.needed.includes(label);
    const kits = await sources.file('bottlerocketSource', feeds.kitsFeed(urls, label), needed);
    if (!kits.ok) return [label, kits];
    if (!kits.value) return [label, failure('absent', `Bottlerocket's source names no kits for ${label}`)];
    const included = await sources.file('bottlerocketSource', feeds.variantFeed(urls, label, variant), needed);
    if (!included.ok) return [label, included];
    if (!included.value) return [label, failure('absent', `Bottlerocket's source has no ${variant} in ${label}`)];
    return [label, ok({ os: 'bottlerocket', kits: kits.value, included: included.value })];
  };
  const others = newestFirst(span.others ?? []).filter((label) => !span.needed.includes(label));
  const needed = await Promise.all(unique(span.needed).map(read));
  const rest = await Promise.all(others.slice(0, MOST_OTHER_BOTTLEROCKET_RELEASES).map(read));
  return [lineId(span), new Map([...needed, ...rest])];
}

async function readAdvisories(
  sources: Sources,
  urls: feeds.FeedUrls,
  repositories: readonly Repository[],
): Promise<FlawData['advisories']> {
  const reads = repositories.map(async (repository) => {
    const { value, doubt } = await (repository === 'bottlerocket'
      ? sources.whole('bottlerocketAdvisories', feeds.bottlerocketFeed(urls))
      : sources.whole('amazonLinux', feeds.amazonLinuxFeed(urls, repository)));
    return [repository, { value: value?.advisories, doubt }] as const;
  });
  return Object.fromEntries(await Promise.all(reads));
}

/** Takes one span for each line. If no feed covers any of them, it asks for nothing. */
export async function readFlawData(
  reader: FeedReader,
  urls: feeds.FeedUrls,
  spans: readonly Span[],
): Promise<FlawData> {
  const sources = openSources(reader);
  const repositories = unique(spans.flatMap(repositoriesOf));
  const of = (os: string): Span[] => spans.filter((span) => osOf(span) === os);
  const [exploited, advisories, amazonLinux, bottlerocket] = await Promise.all([
    repositories.length > 0 ? sources.whole('knownExploited', feeds.exploitedFeed(urls)) : {},
    readAdvisories(sources, urls, repositories),
    readAmazonLinux(sources, urls, of('al2023')),
    Promise.all(of('bottlerocket').map((span) => readBottlerocket(sources, urls, span))),
  ]);
  const images = new Map([...amazonLinux.images, ...bottlerocket]);
  return { exploited, advisories, images, newest: amazonLinux.newest, ...sources.account() };
}

/** What a move between two releases, given by their labels, is known to fix. */
export async function readFixCount(
  reader: FeedReader,
  urls: feeds.FeedUrls,
  { from, to, ...line }: ImageLine & { readonly from: string; readonly to: string },
): Promise<FixCount | undefined> {
  return countFixes(await readFlawData(reader, urls, [{ ...line, needed: [from, to] }]), line, from, to);
}

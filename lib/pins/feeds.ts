import * as z from 'zod';
import type { Config } from '../config/config';
import type { Copy, Feed, FeedReader } from '../feeds/feed';
import { unique } from '../model/collections';
import type { VersionSupport } from '../model/fleet';
import { failure, ok, type Failure, type Read } from '../model/read';
import { elapsed, isoDay, MINUTE, wholeDays } from '../model/time';
import { formatDuration } from '../text/durations';
import { plural } from '../text/prose';
import { BUILT_IN, BUILT_IN_AS_OF } from './built-in-calendar';
import type { PinKind } from './result';
import { isBuild, isDistribution, minorOf, PLATFORMS, type Distribution, type Product } from './versions';

interface Minor extends VersionSupport {
  readonly released?: string;
  /** Its newest GKE build. */
  readonly latest?: string;
}

interface Sourced {
  /** What stands in for a feed that could not be read, with its age and the reason. */
  readonly from?: string;
}

/** The newest k3s or RKE2 release of each minor. */
type Channels = Readonly<Partial<Record<string, string>>>;

interface Calendar extends Sourced {
  readonly minors: readonly Minor[];
  /** For messages. */
  readonly name: string;
}

export interface Feeds {
  readonly calendars: ReadonlyMap<Product, Calendar>;
  readonly channels: ReadonlyMap<PinKind, Read<Sourced & { readonly newest: Channels }>>;
  readonly notes: readonly string[];
}

const day = z.iso.date().nullish();
const productSchema = z.object({
  result: z.object({
    releases: z
      .array(
        z.object({
          name: z.string(),
          releaseDate: day,
          isEol: z.boolean().nullish(),
          eolFrom: day,
          eoesFrom: day,
          latest: z.object({ name: z.string().nullish() }).nullish(),
        }),
      )
      .min(1),
  }),
});
const channelsSchema = z.object({
  data: z.array(z.object({ id: z.string().optional(), name: z.string().optional(), latest: z.string().nullish() })),
});

const OFFLINE = failure('absent', '--offline was given');

/** A feed's text ends up in users' files, so only a well-formed release of the right minor is believed. */
function buildOf(
  kind: Distribution | 'gke-version',
  minor: string,
  text: string | null | undefined,
): string | undefined {
  const isSound = text && PLATFORMS[kind]?.format.test(text) && isBuild(text) && !/-(rc|alpha|beta)/.test(text);
  return isSound && minorOf(text) === minor ? text : undefined;
}

function jsonFeed<Answer, T>(
  source: string,
  url: string,
  schema: z.ZodType<Answer>,
  boil: (answer: Answer) => T,
): Feed<T> {
  return { source, url, load: async (get) => boil(schema.parse(JSON.parse(new TextDecoder().decode(await get(url))))) };
}

function minorsFeed(base: string, product: Product): Feed<Minor[]> {
  return jsonFeed('endOfLife', `${base.replace(/\/+$/, '')}/${product}`, productSchema, ({ result }): Minor[] =>
    result.releases.map(({ name, releaseDate, isEol, eolFrom, eoesFrom, latest }) => ({
      version: name,
      unsupported: isEol === true && !eolFrom && !eoesFrom,
      released: releaseDate ?? undefined,
      endOfStandardSupport: eolFrom ?? undefined,
      endOfExtendedSupport: eoesFrom ?? undefined,
      latest: buildOf('gke-version', name, latest?.name),
    })),
  );
}

/** `stable` and `latest` are left out: either may be another minor, even an older one. */
function channelsFeed(kind: Distribution, urls: Config['feeds']): Feed<Channels> {
  const source = kind === 'k3s-version' ? 'k3sChannels' : 'rke2Channels';
  return jsonFeed(source, urls[source], channelsSchema, ({ data }): Channels => {
    const newest = data.flatMap(({ id, name, latest }): [string, string][] => {
      const minor = /^v(1\.\d+)$/.exec(id ?? name ?? '')?.[1];
      const build = minor && buildOf(kind, minor, latest);
      return build ? [[minor, build]] : [];
    });
    return Object.fromEntries(newest);
  });
}

function builtIn(product: Product): Calendar {
  const minors = BUILT_IN[product].map(([version, released, endOfStandardSupport, endOfExtendedSupport]) => {
    return { version, released, endOfStandardSupport, endOfExtendedSupport, unsupported: false };
  });
  return { minors, name: `the built-in calendar of ${BUILT_IN_AS_OF}` };
}

function oldCopy(readAt: string, { reason }: Failure, now: Date): string {
  const age = formatDuration(Math.max(MINUTE, Math.floor(elapsed(readAt, now) / MINUTE) * MINUTE));
  return `a cached copy of the feed, which is ${age} old, since ${reason}`;
}

/** Where the feed fails, the newer of its cached copy and the built-in calendar stands in. */
function calendarOf(product: Product, read: Copy<Minor[]> | Failure, now: Date): Calendar {
  const failed = read.ok ? read.stale : read;
  if (read.ok && (!failed || isoDay(read.readAt) >= BUILT_IN_AS_OF)) {
    const from = failed && oldCopy(read.readAt, failed, now);
    return { minors: read.value, name: `the ${failed ? 'cached copy of the ' : ''}release feed`, from };
  }
  const [calendar, age] = [builtIn(product), plural(Math.max(0, wholeDays(BUILT_IN_AS_OF, now)), 'day')];
  return { ...calendar, from: `${calendar.name}, which is ${age} old, since ${failed?.reason ?? ''}` };
}

/** Reads only the feeds of these kinds of pin. `reader` is absent under `--offline`, which leaves the cache alone too. */
export async function readFeeds(
  kinds: readonly PinKind[],
  urls: Config['feeds'],
  reader: FeedReader | undefined,
  now: Date,
): Promise<Feeds> {
  const read = async <T>(feed: Feed<T>): Promise<Copy<T> | Failure> => reader?.read(feed) ?? OFFLINE;
  const products = unique(kinds.map((kind) => PLATFORMS[kind]?.product ?? 'amazon-eks'));
  const [calendars, channels] = await Promise.all([
    Promise.all(
      products.map(async (product) => {
        return [product, calendarOf(product, await read(minorsFeed(urls.endOfLife, product)), now)] as const;
      }),
    ),
    Promise.all(
      unique(kinds.filter(isDistribution)).map(async (kind) => {
        const copy = await read(channelsFeed(kind, urls));
        const from = copy.ok && copy.stale ? oldCopy(copy.readAt, copy.stale, now) : undefined;
        return [kind, copy.ok ? ok({ newest: copy.value, from }) : copy] as const;
      }),
    ),
  ]);
  const notes = [
    ...calendars.flatMap(([product, { from }]) =>
      from ? `Support dates${reader ? ` for ${product}` : ''} come from ${from}.` : [],
    ),
    ...channels.flatMap(([kind, copy]) => {
      if (copy.ok)
        return copy.value.from ? `${PLATFORMS[kind]?.name ?? ''} releases come from ${copy.value.from}.` : [];
      return kind === 'rke2-version'
        ? `RKE2 patches were not checked: they come from feeds.rke2Channels, and ${copy.reason}.`
        : [];
    }),
  ];
  return { calendars: new Map(calendars), channels: new Map(channels), notes: unique(notes) };
}

import * as z from 'zod';
import type { Config } from '../config/config';
import { fetchJson } from '../feeds/fetch';
import { unique } from '../model/collections';
import type { VersionSupport } from '../model/fleet';
import { failure, ok, type Read } from '../model/read';
import { wholeDays } from '../model/time';
import { plural } from '../text/prose';
import { BUILT_IN, BUILT_IN_AS_OF } from './built-in-calendar';
import { isBuild, minorOf, PLATFORMS, type Product } from './versions';

interface Minor extends VersionSupport {
  readonly released?: string;
  /** Its newest GKE build. */
  readonly latest?: string;
}

interface Calendar {
  readonly minors: readonly Minor[];
  /** For messages. */
  readonly name: string;
}

export interface Feeds {
  readonly calendars: ReadonlyMap<Product, Calendar>;
  /** The newest k3s release of each minor. */
  readonly k3s: Read<ReadonlyMap<string, string>>;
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
  kind: 'k3s-version' | 'gke-version',
  minor: string,
  text: string | null | undefined,
): string | undefined {
  const isSound = text && PLATFORMS[kind]?.format.test(text) && isBuild(text) && !/-(rc|alpha|beta)/.test(text);
  return isSound && minorOf(text) === minor ? text : undefined;
}

async function readMinors(base: string, product: Product): Promise<Read<Minor[]>> {
  const read = await fetchJson(`${base.replace(/\/+$/, '')}/${product}`, productSchema);
  if (!read.ok) return read;
  return ok(
    read.value.result.releases.map(({ name, releaseDate, isEol, eolFrom, eoesFrom, latest }) => ({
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
async function readChannels(url: string): Promise<Feeds['k3s']> {
  const read = await fetchJson(url, channelsSchema);
  if (!read.ok) return read;
  const newest = read.value.data.flatMap(({ id, name, latest }): [string, string][] => {
    const minor = /^v(1\.\d+)$/.exec(id ?? name ?? '')?.[1];
    const build = minor && buildOf('k3s-version', minor, latest);
    return build ? [[minor, build]] : [];
  });
  return ok(new Map(newest));
}

function builtIn(product: Product): Calendar {
  const minors = BUILT_IN[product].map(([version, released, endOfStandardSupport, endOfExtendedSupport]) => {
    return { version, released, endOfStandardSupport, endOfExtendedSupport, unsupported: false };
  });
  return { minors, name: `the built-in calendar of ${BUILT_IN_AS_OF}` };
}

/** Reads only the feeds of these products. `urls` is absent when offline. */
export async function readFeeds(
  products: readonly Product[],
  urls: Config['feeds'] | undefined,
  now: Date,
): Promise<Feeds> {
  const [k3s, ...reads] = await Promise.all([
    urls && products.includes('kubernetes') ? readChannels(urls.k3sChannels) : Promise.resolve(OFFLINE),
    ...products.map(async (product) => [product, urls ? await readMinors(urls.endOfLife, product) : OFFLINE] as const),
  ]);
  const age = plural(Math.max(0, wholeDays(BUILT_IN_AS_OF, now)), 'day');
  const notes = reads.flatMap(([product, read]) => {
    if (read.ok) return [];
    const which = urls ? ` for ${product}` : '';
    return `Support dates${which} come from ${builtIn(product).name}, which is ${age} old, since ${read.reason}.`;
  });
  const calendars = reads.map(
    ([product, read]) =>
      [product, read.ok ? { minors: read.value, name: 'the release feed' } : builtIn(product)] as const,
  );
  return { calendars: new Map(calendars), k3s, notes: unique(notes) };
}

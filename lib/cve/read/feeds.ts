/** Where each feed of flaws is, and how it is boiled down. The parsers load only when the cache cannot serve. */
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import * as z from 'zod';
import { FeedError, type Feed, type Get } from '../../feeds/feed';
import { CVE_ID, type FlawFeed } from '../../model/flaw';
import { failure } from '../../model/read';
import { MEGABYTE } from '../../model/size';
import { DAY } from '../../model/time';
import type { Advisory, Entry } from '../data';

export type FeedUrls = Readonly<Record<FlawFeed, string>>;

const LARGE = { seconds: 20, megabytes: 32 };
const MOST_MEGABYTES_UNPACKED = 64;

const under = (base: string, path: string): string => `${base.replace(/\/+$/, '')}/${path}`;
const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
const refuse = (reason: string): FeedError => new FeedError(failure('other', reason));

async function unpackAdvisories(packed: Buffer): Promise<Advisory[]> {
  const { parseUpdateinfo } = await import('../parse/updateinfo');
  const bytes = await promisify(gunzip)(packed, { maxOutputLength: MOST_MEGABYTES_UNPACKED * MEGABYTE }).catch(
    (error: unknown) => {
      const isTooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
      throw isTooLarge ? refuse(`the feed unpacks to more than ${MOST_MEGABYTES_UNPACKED} MB`) : error;
    },
  );
  return parseUpdateinfo(bytes);
}

export function changelogFeed({ amiChangelog: url }: FeedUrls): Feed<Readonly<Record<string, Entry>>> {
  return {
    url,
    async load(get) {
      const text = textOf(await get(url, LARGE));
      return (await import('../parse/changelog')).parseChangelog(text);
    },
  };
}

const catalog = z.object({
  vulnerabilities: z.array(z.object({ cveID: z.string(), dateAdded: z.iso.date().catch('') })),
});

export function exploitedFeed({ knownExploited: url }: FeedUrls): Feed<Readonly<Record<string, string>>> {
  return {
    url,
    async load(get) {
      const { vulnerabilities } = catalog.parse(JSON.parse(textOf(await get(url, LARGE))));
      const days = vulnerabilities.map(({ cveID, dateAdded }) => [cveID.trim().toUpperCase(), dateAdded] as const);
      return Object.fromEntries(days.filter(([id]) => CVE_ID.test(id)));
    },
  };
}

export interface Advisories {
  readonly advisories: readonly Advisory[];
  /** Of the file that they came from, so that an unchanged one is not fetched again. */
  readonly sha256?: string;
}

export function bottlerocketFeed({ bottlerocketAdvisories: url }: FeedUrls): Feed<Advisories> {
  return { url, load: async (get) => ({ advisories: await unpackAdvisories(await get(url, LARGE)) }) };
}

export function amazonLinuxFeed({ amazonLinux }: FeedUrls, repository: 'core' | 'nvidia'): Feed<Advisories> {
  const url = under(amazonLinux, `al2023/${repository}/mirrors/latest/x86_64/mirror.list`);
  return {
    url,
    async load(get, earlier) {
      const mirror = /^\s*(https?:\/\/\S+)\s*$/m.exec(textOf(await get(url)))?.[1];
      if (mirror === undefined) throw refuse('the list of mirrors is not understood');
      const { parseRepomd } = await import('../parse/updateinfo');
      const file = parseRepomd(await get(under(mirror, 'repodata/repomd.xml')));
      if (!file && repository === 'nvidia') return { advisories: [] };
      if (!file) throw refuse('the repository lists no advisories');
      if (file.sha256 !== undefined && file.sha256 === earlier?.sha256) return earlier;

      const packed = await get(under(mirror, file.href), LARGE);
      const sha256 = createHash('sha256').update(packed).digest('hex');
      if (sha256 !== (file.sha256 ?? sha256)) throw refuse('the file does not match its checksum');
      return { advisories: await unpackAdvisories(packed), sha256 };
    },
  };
}

/** A file that belongs to one release, and so stays as it is once it exists. It is null until then. */
function releaseFile<T>(source: string, path: string, parse: (text: string) => Promise<T | null>): Feed<T | null> {
  const url = under(source, path);
  return {
    url,
    source,
    freshFor: (value) => (value === null ? undefined : 30 * DAY),
    async load(get: Get) {
      try {
        return await parse(textOf(await get(url)));
      } catch (error) {
        if (error instanceof FeedError && error.failure.kind === 'absent') return null;
        throw error;
      }
    },
  };
}

const release = z.object({ body: z.string().nullable() });

export function tagFeed({ amiReleases }: FeedUrls, label: string): Feed<Entry | null> {
  return releaseFile(amiReleases, `tags/v${label}`, async (text) => {
    const entry = (await import('../parse/changelog')).parseEntry(release.parse(JSON.parse(text)).body ?? '');
    // The tables can be added to a release later.
    return Object.keys(entry).length > 0 ? entry : null;
  });
}

export function kitsFeed({ bottlerocketSource }: FeedUrls, label: string): Feed<Record<string, string> | null> {
  return releaseFile(bottlerocketSource, `v${label}/Twoliter.lock`, async (text) =>
    (await import('../parse/bottlerocket')).parseKits(text),
  );
}

export function variantFeed({ bottlerocketSource }: FeedUrls, label: string, variant: string): Feed<string[] | null> {
  return releaseFile(bottlerocketSource, `v${label}/variants/${variant}/Cargo.toml`, async (text) =>
    (await import('../parse/bottlerocket')).parseVariant(text),
  );
}

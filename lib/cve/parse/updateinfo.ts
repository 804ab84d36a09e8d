/** The advisories of Amazon Linux and of Bottlerocket, which share rpm's format. */
import { groupBy, unique } from '../../model/collections';
import { CVE_ID } from '../../model/flaw';
import type { Advisory } from '../data';
import { compareRpm } from '../rpm';
import { walkXml } from './xml';

const KIT_LINK = /\/(bottlerocket-[\w-]+-kit)\/blob\/[^/]+\/advisories\/v?(\d+\.\d+\.\d+)\//;

interface Draft {
  readonly texts: Partial<Record<string, string>>;
  readonly cves: string[];
  /** The highest version of each, whatever the architecture. */
  readonly packages: Map<string, string>;
  kit?: Advisory['kit'];
}

const newDraft = (): Draft => ({ texts: {}, cves: [], packages: new Map() });

/** Titles read "… package update for NAME" or "NAME CVE-…". */
function subjectOf(title: string, names: readonly string[]): string {
  const shortest = names.toSorted((a, b) => a.length - b.length)[0];
  return title.split(' ').findLast((word) => names.includes(word)) ?? shortest ?? 'an unnamed package';
}

function advisoryOf({ texts, cves, packages, kit }: Draft): Advisory {
  const { id = '', title = '', severity = '', issued = '' } = texts;
  return {
    id,
    severity: severity.toLowerCase(),
    issued: /^\d{4}-\d\d-\d\d/.exec(issued)?.[0],
    cves: unique(cves),
    subject: subjectOf(title, [...packages.keys()]),
    fixes: [...groupBy(packages, ([, version]) => version)].map(([version, some]) => {
      return { version, packages: some.map(([name]) => name) };
    }),
    kit,
  };
}

/** Leaves out the advisories that name no CVE, and all descriptions. */
export function parseUpdateinfo(bytes: Uint8Array): Advisory[] {
  const advisories: Advisory[] = [];
  let draft = newDraft();
  walkXml(bytes, 'updates', ({ path, attributes, text }) => {
    if (path === 'update/pkglist/collection/package') {
      const { name, version, release } = attributes;
      if (!name || !version || /-debug(info|source)\b/.test(name)) return;
      const short = name.replace(/^bottlerocket-/, '');
      const [fix, other] = [release ? `${version}-${release}` : version, draft.packages.get(short)];
      if (other === undefined || (other !== fix && compareRpm(fix, other) > 0)) draft.packages.set(short, fix);
    } else if (path === 'update/references/reference') {
      const id = attributes.id?.trim().toUpperCase() ?? '';
      const [, name, version] = KIT_LINK.exec(attributes.href ?? '') ?? [];
      if (CVE_ID.test(id)) draft.cves.push(id);
      else if (name && version) draft.kit = { name, version };
    } else if (path === 'update') {
      if (draft.cves.length > 0) advisories.push(advisoryOf(draft));
      draft = newDraft();
    } else draft.texts[path.replace('update/', '')] = attributes.date ?? text;
  });
  // A slice of a string keeps the whole string alive, and the whole is many megabytes.
  return structuredClone(advisories);
}

/** Where a repository keeps its advisories, and their SHA-256. Nothing if it has none. */
export function parseRepomd(bytes: Uint8Array): { href: string; sha256?: string } | undefined {
  let found: ReturnType<typeof parseRepomd>;
  let data: { href?: string; sha256?: string } = {};
  walkXml(bytes, 'repomd', ({ path, attributes, text }) => {
    if (path === 'data/location') data.href = attributes.href;
    if (path === 'data/checksum' && attributes.type === 'sha256') data.sha256 = text.toLowerCase();
    if (path !== 'data') return;
    if (attributes.type === 'updateinfo') found = { ...data, href: data.href ?? '' };
    data = {};
  });
  return found;
}

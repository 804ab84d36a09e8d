/** The six feeds of flaws on a loopback port, in their real formats. Every package version and advisory is made up. */
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { groupBy } from '../../lib/model/collections';
import type { FlawFeed } from '../../lib/model/flaw';
import { RELEASES, type AmiRelease } from './account/releases';

export interface Advisory {
  id: string;
  cves: string[];
  severity?: string;
  issued?: string;
  /** `version-release`, by the package's name. */
  packages: Record<string, string>;
  /** For Bottlerocket: the first fixed kit, such as `core-kit/13.2.0`. */
  kit?: string;
}

const escape = (text: string) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const labelOf = ({ releaseVersion }: AmiRelease) => releaseVersion.slice(-8);
const dayOf = (label: string) => label.replace(/(....)(..)(..)/, '$1-$2-$3');

/** Each package's version rises with the day of the release. */
export function versionIn(label: string, name: string) {
  const n = (Date.parse(dayOf(label)) - Date.parse('2024-01-01')) / 86_400_000;
  const line = { kernel: '6.1', 'kernel6.12': '6.12', containerd: '2.1', runc: '1.3' }[name] ?? '1.0';
  return `${line}.${n}-1.amzn2023`;
}

export function updateinfo(advisories: Advisory[]) {
  const updates = advisories.map(({ id, cves, severity = 'Important', issued = '2026-01-01', packages, kit }) => {
    const [name, version] = kit?.split('/') ?? [];
    const link = `https://github.com/bottlerocket-os/bottlerocket-${name}/blob/develop/advisories/${version}/${id}.toml`;
    const references = [
      ...cves.map((cve) => `<reference href="https://example.com/${cve}" title="" id="${cve}" type="cve" />`),
      kit ? `<reference href="${escape(link)}" id="${escape(id)}" type="brsa" />` : '',
    ];
    const rpms = Object.entries(packages).flatMap(([name, fix]) =>
      ['x86_64', 'aarch64'].map((arch) => {
        const [, version, release] = /^(.*)-(.*)$/.exec(escape(fix))!;
        return `<package name="${escape(name)}" version="${version}" release="${release}" epoch="1" arch="${arch}"><filename>x.rpm</filename></package>`;
      }),
    );
    return `<update status="final" version="1.4" type="security"><id>${escape(id)}</id><title>An update for ${escape(Object.keys(packages)[0] ?? '')}</title><issued date="${issued} 09:00:00" /><severity>${escape(severity)}</severity><description>Made up.</description><references>${references.join('')}</references><pkglist><collection short="tests"><name>Tests</name>${rpms.join('')}</collection></pkglist></update>`;
  });
  return `<?xml version="1.0" ?>\n<updates>${updates.join('')}</updates>`;
}

export class FlawFeeds {
  /** The images that the changelog and the releases know. */
  releases = RELEASES.filter(({ amiType }) => amiType.startsWith('AL2023'));
  /** Labels that the changelog lacks. The releases API still has them, unless they are `untagged` too. */
  unlisted: string[] = [];
  untagged: string[] = [];
  /** Other versions than `versionIn` gives, by label and package. A dash leaves the package out. */
  packages: Record<string, Record<string, string>> = {};
  core: Advisory[] = [];
  /** Empty means that the repository has no updateinfo. */
  nvidia: Advisory[] = [];
  /** The day on which each entered the catalog. */
  exploited: Record<string, string> = {};
  bottlerocket: Advisory[] = [];
  /** Release 1.N.P has version N.P.0 of both kits. */
  bottlerocketReleases = Array.from({ length: 40 }, (_, i) => `1.${29 + i}.0`);
  /** The `included-packages` of a variant, or nothing if the release lacks it. */
  variant: (name: string, release: string) => string[] | undefined = (name) => {
    const [, minor, nvidia] = /^aws-k8s-1\.(3[0-6])(-nvidia)?(-fips)?$/.exec(name) ?? [];
    const line = Number(minor) >= 33 ? '6.12' : '6.1';
    const driver = nvidia ? ['nvidia-container-toolkit-k8s', `kmod-${line}-nvidia-r580-tesla`] : [];
    return minor ? ['release', `kernel-${line}`, 'containerd-2.1', `kubelet-1.${minor}`, ...driver] : undefined;
  };
  /** A status to answer with, half of the body, a web page, or silence. */
  broken: Partial<Record<FlawFeed, number | 'cut' | 'garbage' | 'hang'>> = {};
  /** Each path that was asked for. It starts with the feed's key. */
  requests: string[] = [];

  /** An Amazon Linux advisory for each kernel line, which the release with this label is the first to have. */
  kernelFlaw(cves: string | string[], label: string, more: Partial<Advisory> = {}) {
    for (const name of ['kernel', 'kernel6.12']) {
      const [id, packages] = [`ALAS2023-TEST-${this.core.length + 1}`, { [name]: versionIn(label, name) }];
      this.core.push({ id, cves: [cves].flat(), issued: dayOf(label), packages, ...more });
    }
    return this;
  }

  /** A Bottlerocket advisory that this release is the first to have. */
  bottlerocketFlaw(cves: string | string[], release: string, name = 'glibc', more: Partial<Advisory> = {}) {
    const kit = `${/^(kernel|kmod)/.test(name) ? 'kernel' : 'core'}-kit/${release.slice(2)}.0`;
    const packages = { [name]: '1.0-1.br1', [`bottlerocket-${name}`]: '1.0-1.br1' };
    const id = `BRSA-test${this.bottlerocket.length + 1}`;
    this.bottlerocket.push({ id, cves: [cves].flat(), severity: 'high', packages, kit, ...more });
    return this;
  }

  exploit(cve: string, since = '2026-07-01') {
    this.exploited[cve] = since;
    return this;
  }

  /** The text of one release, as the changelog and the releases API have it. */
  entry(label: string, images = this.releases.filter((release) => labelOf(release) === label)) {
    const blocks = [...groupBy(images, (image) => image.kubernetesVersion)].map(([version, some]) => {
      const names = [version >= '1.33' ? 'kernel6.12' : 'kernel', 'containerd', 'runc'];
      const rows = {
        ...Object.fromEntries(names.map((name) => [name, versionIn(label, name)])),
        ...this.packages[label],
      };
      return `<details>\n<summary><b>Kubernetes ${version}</b></summary>
<table><tr><th>AMI Names</th><th>Release version</th>
<tr><td>amazon-eks-node-al2023-x86_64-standard-${version}-v${label}</td><td rowspan="5">${some[0].releaseVersion}</td></tr></table>
<table><tr><th>Package</th>${some.map(({ amiType }) => `<th>${amiType}</th>`).join('')}</tr>
${Object.entries(rows)
  .map(([name, cell]) => `<tr><td>${escape(name)}</td><td colspan="${some.length}">${escape(cell)}</td></tr>`)
  .join('\n')}</table>\n</details>`;
    });
    const bases = [...new Set(images.map(({ amiType }) => amiType))].map(
      (type) => `<tr><td>${type}</td><td>al2023-ami-minimal-2023.9.${label}.0-kernel-6.12-x86_64</td></tr>`,
    );
    return `## What's Changed\n\n<table><tr><th>AMI Type</th><th>Source AMI Name</th></tr>${bases.join('')}</table>\n\n${blocks.join('\n\n')}\n`;
  }

  changelog() {
    const listed = [...groupBy(this.releases, labelOf)].filter(([label]) => !this.unlisted.includes(label)).reverse();
    return `# Changelog\n\n${listed.map(([label, images]) => `# AMI Release v${label}\n${this.entry(label, images)}`).join('\n---\n\n')}`;
  }

  private repository(path: string, base: string) {
    const [, repo, file] = /^\/al2023\/(core|nvidia)\/(.*)/.exec(path) ?? [];
    if (file === 'mirrors/latest/x86_64/mirror.list') return `${base}/amazonLinux/al2023/${repo}/guids/0/x86_64/\n`;
    if (!repo) return undefined;
    const packed = gzipSync(updateinfo(this[repo]));
    if (file === 'guids/0/x86_64/repodata/updateinfo.xml.gz') return packed;
    if (file !== 'guids/0/x86_64/repodata/repomd.xml') return undefined;
    const data = (type: string, sum: string) =>
      `<data type="${type}"><checksum type="sha256">${sum}</checksum><open-checksum type="sha256">0</open-checksum><location href="repodata/${type}.xml.gz"/></data>`;
    const sum = createHash('sha256').update(packed).digest('hex');
    const updates = repo === 'core' || this.nvidia.length > 0 ? data('updateinfo', sum) : '';
    return `<?xml version="1.0"?>\n<repomd xmlns="http://linux.duke.edu/metadata/repo">${data('primary', '0')}${updates}</repomd>`;
  }

  private source(path: string) {
    const [, release, file, name] = /^\/v([\d.]+)\/(Twoliter\.lock|variants\/(.+)\/Cargo\.toml)$/.exec(path) ?? [];
    if (!this.bottlerocketReleases.includes(release)) return undefined;
    const kit = (kind: string) => `[[kit]]\nname = "bottlerocket-${kind}-kit"\nversion = "${release.slice(2)}.0"\n`;
    if (file === 'Twoliter.lock') return `schema-version = 1\n\n${kit('core')}\n${kit('kernel')}`;
    const packages = this.variant(name, release);
    return packages && `[package.metadata.build-variant]\nincluded-packages = ${JSON.stringify(packages)}\n`;
  }

  /** Nothing for a 404. */
  body(feed: FlawFeed, path: string, base: string): string | Buffer | undefined {
    const label = path.replace('/tags/v', '');
    const tagged = () => !this.untagged.includes(label) && this.releases.some((image) => labelOf(image) === label);
    const vulnerabilities = Object.entries(this.exploited).map(([cveID, dateAdded]) => ({ cveID, dateAdded }));
    return {
      amiChangelog: () => this.changelog(),
      amiReleases: () => (tagged() ? JSON.stringify({ tag_name: `v${label}`, body: this.entry(label) }) : undefined),
      amazonLinux: () => this.repository(path, base),
      knownExploited: () => JSON.stringify({ count: vulnerabilities.length, vulnerabilities }),
      bottlerocketAdvisories: () => gzipSync(updateinfo(this.bottlerocket)),
      bottlerocketSource: () => this.source(path),
    }[feed]?.();
  }
}

const KEYS: FlawFeed[] = [
  'amiChangelog',
  'amiReleases',
  'amazonLinux',
  'knownExploited',
  'bottlerocketAdvisories',
  'bottlerocketSource',
];

/** `urls` is the value for `feeds` in the settings. Clear PATCHWATCH_OFFLINE for whatever is to read them. */
export async function serveFlawFeeds(feeds = new FlawFeeds()) {
  const server = createServer(({ url = '' }, response) => {
    const [, feed, path] = /^\/([^/]*)(.*)/.exec(url) as unknown as [string, FlawFeed, string];
    feeds.requests.push(url.slice(1));
    const fault = feeds.broken[feed];
    if (fault === 'hang') return;
    const body = fault === 'garbage' ? '<html><body>Sign in</body></html>' : feeds.body(feed, path, base);
    const bytes = Buffer.from(body ?? 'Not Found');
    response.statusCode = typeof fault === 'number' ? fault : body === undefined ? 404 : 200;
    response.end(fault === 'cut' ? bytes.subarray(0, bytes.length / 2) : bytes);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(feeds, {
    urls: Object.fromEntries(KEYS.map((key) => [key, `${base}/${key}`])) as Record<FlawFeed, string>,
    close() {
      server.closeAllConnections();
      return new Promise<void>((resolve) => server.close(() => resolve()));
    },
  });
}

export type FlawServer = Awaited<ReturnType<typeof serveFlawFeeds>>;

import { gzipSync } from 'node:zlib';
import { readFixCount, readFlawData } from '../../lib/cve/read';
import { firstFix, knownReleases } from '../../lib/cve/timeline';
import { earned, verdictOn } from '../../lib/cve/verdict';
import { openFeeds } from '../../lib/feeds/reader';
import { serveFlawFeeds, versionIn, type FlawServer } from '../sandbox/flaw-feeds';

const ID = 'CVE-2099-0001';
const [OLD, FIX, NEW] = ['20260415', '20260505', '20260714'];
const STANDARD = { amiType: 'AL2023_x86_64_STANDARD', kubernetesVersion: '1.35' };
const NVIDIA = { ...STANDARD, amiType: 'AL2023_ARM_64_NVIDIA' };
const ROCKET = { amiType: 'BOTTLEROCKET_ARM_64', kubernetesVersion: '1.34' };

let feeds: FlawServer;
beforeEach(async () => {
  feeds = await serveFlawFeeds();
  feeds.releases = feeds.releases.filter(
    ({ date, kubernetesVersion }) => date >= '2026-04' && /3[25]/.test(kubernetesVersion),
  );
  process.env.PATCHWATCH_OFFLINE = '';
});
afterEach(() => feeds.close());

const read = (line, ...needed: string[]) => readFlawData(openFeeds(), feeds.urls, [{ ...line, needed }]);
async function verdicts(line, ...labels: string[]) {
  const data = await read(line, ...labels);
  return labels.map((label) => earned(verdictOn(data, line, label, ID), data, line));
}
const statuses = async (line, ...labels: string[]) => (await verdicts(line, ...labels)).map(({ status }) => status);
const advise = (packages: Record<string, string>, more = {}, repository = feeds.core) =>
  repository.push({ id: `ALAS-${repository.length}`, cves: [ID], packages, ...more });

describe('Amazon Linux 2023', () => {
  test('a release is exposed until its package reaches the fix, whatever the epoch', async () => {
    feeds.kernelFlaw(ID, FIX);
    const [before, ...after] = await verdicts(STANDARD, OLD, FIX, NEW);
    expect(before).toEqual({
      status: 'exposed',
      package: 'kernel6.12',
      version: versionIn(OLD, 'kernel6.12'),
      fixedVersion: versionIn(FIX, 'kernel6.12'),
      advisory: 'ALAS2023-TEST-2',
      severity: 'important',
    });
    expect(after.map(({ status }) => status)).toEqual(['fixed', 'fixed']);
  });

  test('a flaw that no advisory names is unknown', async () => {
    feeds.kernelFlaw('CVE-2099-0002', FIX);
    expect(await verdicts(STANDARD, NEW)).toEqual([
      { status: 'unknown', reason: expect.stringMatching(/no advisory/) },
    ]);
  });

  test('an advisory for another kernel line says nothing, even under a shared name', async () => {
    advise({ 'kernel6.12': '6.12.1-1.amzn2023', 'kernel-headers': '6.12.1-1.amzn2023', kernel: '6.12.1-1.amzn2023' });
    const [verdict] = await verdicts({ ...STANDARD, kubernetesVersion: '1.32' }, NEW);
    expect(verdict).toEqual({
      status: 'unknown',
      reason: 'its advisories are for kernel6.12, and this image has kernel',
    });
  });

  test('an image without a kernel row is unknown', async () => {
    feeds.kernelFlaw(ID, FIX).packages[NEW] = { 'kernel6.12': '—' };
    expect((await verdicts(STANDARD, NEW))[0].reason).toMatch(/gives no kernel version/);
  });

  test('of several fixes the highest counts, and every listed package must have its own', async () => {
    advise({ runc: versionIn(OLD, 'runc') });
    advise({ runc: versionIn(FIX, 'runc') });
    expect((await verdicts(STANDARD, OLD))[0]).toMatchObject({ status: 'exposed', advisory: 'ALAS-1' });
    advise({ containerd: versionIn(NEW, 'containerd') });
    expect(await statuses(STANDARD, FIX, NEW)).toEqual(['exposed', 'fixed']);
  });

  test.each([
    ['1.7.26-9.eks.amzn2023.0.9', 'exposed'],
    ['1.7.27-1.eks.amzn2023.0.4', 'unknown'],
    ['1.7.27', 'unknown'],
    ['1.7.28', 'fixed'],
  ])("containerd %s, which is not Amazon Linux's build, goes by its version alone: %s", async (containerd, status) => {
    advise({ containerd: '1.7.27-1.amzn2023.0.2' });
    feeds.packages[NEW] = { containerd };
    expect(await statuses(STANDARD, NEW)).toEqual([status]);
  });

  test('an unlisted package is unknown, with what the dates suggest kept apart', async () => {
    advise({ 'sudo-devel': '1.9-1', sudo: '1.9-1' }, { issued: '2026-05-01' });
    expect(await verdicts(STANDARD, OLD, NEW)).toMatchObject([
      { status: 'unknown', guess: expect.stringContaining('may lack the fix') },
      { status: 'unknown', guess: expect.stringContaining('probably has the fix') },
    ]);
    advise({ runc: '1.0-1' });
    expect((await verdicts(STANDARD, NEW))[0]).toMatchObject({
      status: 'fixed',
      notes: [expect.stringMatching(/also affects sudo.*does not list/)],
    });
  });

  test("NVIDIA's drivers are compared within a branch only, and only NVIDIA images read that repository", async () => {
    const driver = 'kmod-nvidia-latest-dkms';
    feeds.packages[NEW] = { [driver]: '580.10-1.amzn2023' };
    advise({ [driver]: '595.1-1.amzn2023' }, {}, feeds.nvidia);
    await verdicts(STANDARD, NEW);
    expect(feeds.requests.filter((path) => path.includes('nvidia'))).toEqual([]);
    expect((await verdicts(NVIDIA, NEW))[0]).toMatchObject({
      status: 'unknown',
      reason: expect.stringMatching(/branches/),
    });
    advise({ [driver]: '580.9-1.amzn2023' }, {}, feeds.nvidia);
    expect(await statuses(NVIDIA, NEW)).toEqual(['fixed']);
  });

  test('the releases API is asked only for tags that the changelog lacks, and neighbours prove nothing', async () => {
    Object.assign(feeds.kernelFlaw(ID, OLD), { unlisted: [FIX, NEW], untagged: [FIX] });
    expect(await statuses(STANDARD, OLD, FIX, NEW)).toEqual(['fixed', 'unknown', 'fixed']);
    expect(feeds.requests.filter((path) => path.startsWith('amiReleases')).sort()).toEqual([
      `amiReleases/tags/v${FIX}`,
      `amiReleases/tags/v${NEW}`,
    ]);
  });

  test('a fix that a downgrade undid is not the lasting one', async () => {
    advise({ runc: versionIn(FIX, 'runc') });
    feeds.packages['20260618'] = { runc: '1.0.0-1.amzn2023' };
    const data = await read(STANDARD);
    expect(firstFix(knownReleases(data, STANDARD), (label) => verdictOn(data, STANDARD, label, ID).status)).toEqual({
      lasting: '20260625',
      undone: { first: FIX, last: '20260610', by: '20260618' },
    });
  });

  test('a move counts each flaw that it fixes once', async () => {
    feeds.kernelFlaw([ID, 'CVE-2099-0002'], FIX).kernelFlaw([ID, 'CVE-2099-0003'], NEW).exploit(ID);
    feeds.kernelFlaw('CVE-2099-0004', OLD).kernelFlaw('CVE-2099-0005', '20261231');
    const count = (to: string) => readFixCount(openFeeds(), feeds.urls, { ...STANDARD, from: OLD, to });
    expect([await count(NEW), await count(FIX), await count(OLD)]).toEqual([
      { cves: 3, exploited: 1 },
      { cves: 1, exploited: 0 },
      undefined,
    ]);
  });
});

describe('Bottlerocket', () => {
  const GPU = { ...ROCKET, amiType: 'BOTTLEROCKET_x86_64_NVIDIA_FIPS' };

  test('kits are compared as numbers', async () => {
    feeds.bottlerocketReleases.push('1.100.0');
    feeds.bottlerocketFlaw(ID, '1.57.0');
    const [before, ...after] = await verdicts(ROCKET, '1.56.0', '1.57.0', '1.100.0');
    expect(before).toMatchObject({ status: 'exposed', package: 'glibc', version: 'core kit 56.0.0' });
    expect(after.map(({ status }) => status)).toEqual(['fixed', 'fixed']);
  });

  test("only the variant's own kernel line counts", async () => {
    feeds.bottlerocketFlaw(ID, '1.60.0', 'kernel-6.1');
    expect(await statuses(ROCKET, '1.56.0', '1.62.0')).toEqual(['unknown', 'unknown']);
    feeds.bottlerocketFlaw(ID, '1.57.0', 'kernel-6.12');
    expect(await statuses(ROCKET, '1.56.0', '1.57.0')).toEqual(['exposed', 'fixed']);
  });

  test.each([
    ['kubernetes-1.34', ROCKET, 'exposed', 'fixed'],
    ['kubernetes-1.28', ROCKET, 'unknown', 'unknown'],
    ['containerd-2.1', ROCKET, 'exposed', 'fixed'],
    ['containerd-1.7', ROCKET, 'unknown', 'unknown'],
    ['docker-engine', ROCKET, 'unknown', 'fixed'],
    ['nvidia-container-toolkit', ROCKET, 'unknown', 'unknown'],
    ['nvidia-container-toolkit', GPU, 'exposed', 'fixed'],
    ['kmod-6.12-nvidia-r580', GPU, 'exposed', 'fixed'],
    ['kmod-6.12-nvidia-r570', GPU, 'unknown', 'unknown'],
    ['kmod-6.12-nvidia', GPU, 'unknown', 'fixed'],
  ])('an advisory for %s on %j gives %s, and then %s', async (name, line, ...expected) => {
    feeds.bottlerocketFlaw(ID, '1.57.0', name);
    expect(await statuses(line, '1.56.0', '1.57.0')).toEqual(expected);
  });

  test('an advisory without a kit, and a release without a lock file, are unknown', async () => {
    feeds.bottlerocketFlaw(ID, '1.30.0');
    expect(await statuses(ROCKET, '1.20.0', '1.57.0')).toEqual(['unknown', 'fixed']);
    feeds.bottlerocketFlaw(ID, '1.30.0', 'glibc', { kit: undefined });
    expect(await statuses(ROCKET, '1.57.0')).toEqual(['unknown']);
  });
});

describe('a feed that fails', () => {
  test.each([
    ...[503, 'cut', 'garbage'].map((fault) => [['amazonLinux'], fault, STANDARD, NEW]),
    ...[429, 'garbage'].map((fault) => [['amiChangelog', 'amiReleases'], fault, STANDARD, NEW]),
    ...[404, 'cut', 'garbage'].map((fault) => [['bottlerocketAdvisories'], fault, ROCKET, '1.57.0']),
    ...[500, 'garbage'].map((fault) => [['bottlerocketSource'], fault, ROCKET, '1.57.0']),
  ] as [string[], string | number, object, string][])(
    '%j with %s leaves the answer unknown',
    async (names, fault, line, label) => {
      feeds.kernelFlaw(ID, FIX).bottlerocketFlaw(ID, '1.57.0');
      for (const name of names) feeds.broken[name] = fault;
      expect(await verdicts(line, label)).toMatchObject([
        { status: 'unknown', reason: expect.stringMatching(/could not be read/) },
      ]);
      expect((await read(line, label)).feeds.filter(({ failure }) => failure).map(({ feed }) => feed)).toEqual(names);
    },
  );

  test('hides nothing that the others show', async () => {
    feeds.kernelFlaw(ID, FIX).broken = { amiChangelog: 500, knownExploited: 403, bottlerocketAdvisories: 500 };
    expect(await statuses(STANDARD, OLD, NEW)).toEqual(['exposed', 'fixed']);
  });

  test.each([
    ['is not the one that the repository vouches for', /updateinfo.xml.gz$/, () => gzipSync('<updates/>'), /checksum/],
    ['is missing from core', /repomd.xml$/, () => '<repomd/>', /lists no advisories/],
  ])("Amazon Linux's file %s", async (_, path, body, reason) => {
    const honest = feeds.kernelFlaw(ID, FIX).body.bind(feeds);
    feeds.body = (feed, asked, base) => (path.test(asked) ? body() : honest(feed, asked, base));
    expect((await verdicts(STANDARD, NEW))[0].reason).toMatch(reason);
  });

  test.each([
    [Buffer.alloc(65 * 2 ** 20, ' '), /unpacks to more than 64 MB/],
    ['<updates><update><id>BRSA-1</id></update>', /not understood/],
  ])('a file that unpacks to too much, or to half of a document, is refused', async (content, reason) => {
    feeds.body = () => gzipSync(content, { level: 1 });
    expect((await verdicts(ROCKET, '1.57.0'))[0].reason).toMatch(reason);
  });
});

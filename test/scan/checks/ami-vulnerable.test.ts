import type { Settings } from '../../../lib/config/settings';
import { serveFlawFeeds, versionIn, type FlawServer } from '../../sandbox/flaw-feeds';
import { APRIL, NEWEST, startCurrent, WEB } from '../harness';

const ID = 'CVE-2099-0001';
const FINDING = `${WEB}/ami-vulnerable`;
const JUNE = '1.35.6-20260625';

let feeds: FlawServer;
beforeEach(async () => {
  feeds = await serveFlawFeeds();
  feeds.releases = feeds.releases.filter(
    ({ date, kubernetesVersion }) => date >= '2026' && kubernetesVersion === '1.35',
  );
});
afterEach(() => feeds.close());

/** By default the group has missed one release, which is not yet a week old. */
async function start(fields = {}) {
  const world = await startCurrent({ releaseVersion: JUNE, ...fields });
  async function scan(settings: Settings = {}, checks = ['ami-vulnerable', 'ami-behind']) {
    process.env.PATCHWATCH_OFFLINE = '';
    const result = await world.scan({ checks, settings: { ...settings, feeds: { ...feeds.urls, ...settings.feeds } } });
    const [flaw, behind] = ['ami-vulnerable', 'ami-behind'].map((id) =>
      result.findings.find(({ check }) => check === id),
    );
    const said = result
      .notes!.filter(({ code }) => code.startsWith('flaw'))
      .map(({ code, text }) => `${code}: ${text}`);
    return { ...result, flaw, behind, said, isFirm: result.judged.includes(FINDING) };
  }
  return { ...world, scan };
}

test('an exploited flaw that the newest release fixes is critical after a few days', async () => {
  feeds.kernelFlaw([ID, 'CVE-2099-0002'], '20260714').exploit(ID, '2026-07-10');
  const { flaw, behind, flaws, said, isFirm, report } = await (await start()).scan();
  expect(flaw).toMatchObject({
    severity: 'critical',
    summary: `exposed to ${ID} (known exploited)`,
    exploited: true,
    cves: [ID],
    current: JUNE,
    recommended: NEWEST,
    fix: behind!.fix,
    notes: [
      `${ID} is in kernel6.12 ${versionIn('20260625', 'kernel6.12')} (ALAS2023-TEST-2), and first fixed in ${NEWEST}.`,
    ],
  });
  expect(behind).toMatchObject({
    severity: 'info',
    updateFixes: { cves: 2, exploited: 1 },
    notes: ['The update fixes 2 CVEs, 1 known exploited.'],
  });
  expect(flaws).toEqual([{ id: ID, reasons: ['exploited'], exploitedSince: '2026-07-10', packages: ['kernel6.12'] }]);
  expect(report.feeds!.map(({ feed }) => feed)).toEqual(['amiChangelog', 'amazonLinux', 'knownExploited']);
  expect([said, isFirm]).toEqual([[], true]);
});

test('Important alone, and an exploited flaw that is fixed already, stay quiet', async () => {
  feeds.kernelFlaw('CVE-2099-0002', '20260714').kernelFlaw(ID, '20260625').exploit(ID);
  expect(await (await start()).scan()).toMatchObject({ flaw: undefined, flaws: undefined, said: [], isFirm: true });
});

test('exploited flaws come first, then watched ones, then those rated Critical', async () => {
  const [older, newer, watched, critical] = [1, 2, 3, 4].map((n) => `CVE-2099-000${n}`);
  feeds.kernelFlaw([older, newer, watched], '20260714').kernelFlaw(critical, '20260714', { severity: 'CRITICAL' });
  feeds.exploit(older, '2026-01-01').exploit(newer, '2026-02-01');
  const { flaw } = await (await start()).scan({ cveWatch: [watched] });
  expect(flaw).toMatchObject({
    cves: [newer, older, watched, critical],
    summary: expect.stringMatching(/and 3 more$/),
  });
});

test('a flaw that no image fixes yet is a note, on a current pool too', async () => {
  feeds.kernelFlaw(ID, '20260720').exploit(ID);
  const { cluster, scan } = await start();
  cluster.addNodegroup('api', { releaseVersion: NEWEST });
  expect(await scan()).toMatchObject({
    flaw: undefined,
    isFirm: true,
    said: [expect.stringMatching(/^flaw-unfixed: Exposed to CVE-2099-0001 .*2 pools.*There is no fixed image yet\.$/)],
  });
});

test('when the recommended release has the flaw again, the fix names the last one without it', async () => {
  feeds.kernelFlaw(ID, '20260505').exploit(ID).packages['20260714'] = { 'kernel6.12': '6.12.1-1.amzn2023' };
  const { flaw } = await (await start({ releaseVersion: APRIL })).scan();
  expect(flaw!.fix).toContain(`--release-version ${JUNE}`);
  expect(flaw!.notes).toContain(`1.35.4-20260505 fixed it first, but ${NEWEST} brought it back.`);
});

describe('a release that AWS has not described', () => {
  const hide = (label: string) => Object.assign(feeds, { unlisted: [label], untagged: [label] }).exploit(ID);

  test('is not taken to be fine when it runs', async () => {
    hide('20260625').kernelFlaw(ID, '20260714');
    const said = [
      expect.stringMatching(/^flaws-unknown: Flaws were not checked on prod\/nodegroup\/web, since AWS has/),
    ];
    expect(await (await start()).scan()).toMatchObject({ flaw: undefined, isFirm: false, said, unchecked: [] });
  });

  test('is not taken to fix anything when it is recommended', async () => {
    hide('20260714').kernelFlaw(ID, '20260714');
    const said = [expect.stringMatching(/No fixed image is known yet/)];
    expect(await (await start()).scan()).toMatchObject({ flaw: undefined, isFirm: false, said });
  });

  test('does not hide a fix that came before it', async () => {
    hide('20260714').kernelFlaw(ID, '20260505');
    const { flaw } = await (await start({ releaseVersion: APRIL })).scan();
    expect(flaw).toMatchObject({
      recommended: NEWEST,
      notes: expect.arrayContaining([expect.stringMatching(/kept it/)]),
    });
  });
});

describe('cveWatch', () => {
  const watching = (fixedIn: string) => ({ cveWatch: [{ id: ID, fixedIn }] });

  test('with fixedIn raises the finding before the feeds know, and with no feeds at all', async () => {
    const { scan } = await start();
    for (const offline of [false, true]) {
      const { flaw, isFirm } = await scan({ ...watching('20260714'), feeds: { offline } });
      expect([flaw?.cves, flaw?.notes?.at(-1), isFirm]).toEqual([
        [ID],
        expect.stringMatching(/Only your cveWatch/),
        true,
      ]);
    }
  });

  test.each([
    ['the pool has reached it', '20260625'],
    ['SSM does not recommend it yet', '20260720'],
    ['it is for the other family', '1.57.0'],
  ])('raises none if %s, and says what it does not know', async (_, fixedIn) => {
    const { flaw, said } = await (await start()).scan(watching(fixedIn));
    expect([flaw, said]).toEqual([undefined, [expect.stringContaining(ID)]]);
  });

  test('gives way to the feeds once they know', async () => {
    const { scan } = await start();
    feeds.kernelFlaw(ID, '20260625');
    expect((await scan(watching('20260714'))).flaw).toBeUndefined();
    feeds.kernelFlaw(ID, '20260714');
    expect((await scan(watching('20260625'))).flaw?.cves).toEqual([ID]);
  });
});

describe('without its feeds', () => {
  test.each(['amazonLinux', 'knownExploited'])(
    '%s failing is one note, and neither a gap nor a firm result',
    async (feed) => {
      feeds.kernelFlaw(ID, '20260714').exploit(ID).broken[feed] = 503;
      const said = [expect.stringMatching(new RegExp(`^flaws-unchecked: Flaws were not checked.*feeds.${feed}.*503`))];
      const result = await (await start()).scan();
      expect(result).toMatchObject({ flaw: undefined, isFirm: false, unchecked: [], said });
      expect(String(result.behind!.notes)).not.toMatch(/exploited/);
    },
  );

  test('what the others show still stands', async () => {
    feeds.kernelFlaw(ID, '20260714', { severity: 'Critical' }).broken.knownExploited = 403;
    expect(await (await start()).scan()).toMatchObject({ flaw: { cves: [ID] }, isFirm: true });
  });

  test('offline, nothing is asked, and only a pool on the recommended release is firm', async () => {
    const { scan, group } = await start();
    const said = ['flaws-unchecked: Flaws were not checked, since the feeds are switched off.'];
    expect(await scan({ feeds: { offline: true } })).toMatchObject({
      isFirm: false,
      unchecked: [],
      said,
      feeds: undefined,
    });
    group.releaseVersion = NEWEST;
    expect(await scan({ feeds: { offline: true } })).toMatchObject({ isFirm: true, said });
    expect(feeds.requests).toEqual([]);
  });

  test('checks that need none ask for none', async () => {
    expect((await (await start()).scan({}, ['version-support'])).said).toEqual([]);
    expect(feeds.requests).toEqual([]);
  });
});

test('a golden image goes by its base', async () => {
  feeds.kernelFlaw(ID, '20260714').exploit(ID);
  const { scan, pin, bake, image } = await start();
  pin(bake('golden-7', image(JUNE)));
  const { flaw, behind } = await scan();
  expect(flaw).toMatchObject({ summary: expect.stringMatching(/^its base image is exposed/), fix: behind!.fix });
});

test('Windows is a note, and asks no feed', async () => {
  const windows = { amiType: 'WINDOWS_CORE_2022_x86_64', kubernetesVersion: '1.35', releaseVersion: '1.35-2026.07.14' };
  const { scan, account } = await start(windows);
  account.publish({ ...windows, date: '2026-07-14' });
  expect((await scan()).said).toEqual([expect.stringMatching(/^flaws-unknown: .*no advisories for Windows/)]);
  expect(feeds.requests).toEqual([]);
});

test('Bottlerocket names the first fixed release, and admits that nodes may have updated themselves', async () => {
  feeds.bottlerocketFlaw(ID, '1.61.0').exploit(ID);
  const line = { amiType: 'BOTTLEROCKET_ARM_64', kubernetesVersion: '1.35' };
  const { scan, account } = await start({ ...line, releaseVersion: '1.60.0-aaaaaaaa' });
  for (const minor of [0, 1, 2]) {
    account.publish({ ...line, releaseVersion: `1.6${minor}.0-aaaaaaaa`, date: `2026-07-1${minor}` });
  }
  expect((await scan()).flaw).toMatchObject({
    fix: expect.stringContaining('--release-version 1.62.0-aaaaaaaa'),
    notes: [
      expect.stringMatching(/glibc core kit 60.0.0 .* first fixed in 1.61.0-aaaaaaaa/),
      expect.stringMatching(/in place/),
    ],
  });
});

test('a failed read of AWS is a gap once, whichever check reports it', async () => {
  const { scan } = await start({ amiType: 'AL2099_x86_64' });
  expect((await scan()).unchecked).toMatchObject([{ check: 'ami-behind' }]);
  expect((await scan({}, ['ami-vulnerable'])).unchecked).toMatchObject([{ check: 'ami-vulnerable' }]);
});

test('Karpenter, self-managed and left-over nodes get the fix that ami-behind gives them', async () => {
  feeds.kernelFlaw(ID, '20260714').kernelFlaw('CVE-2099-0002', '20260505').exploit(ID).exploit('CVE-2099-0002');
  const { scan, cluster, image } = await start({ releaseVersion: NEWEST });
  cluster.addManagedNode('web', image(JUNE));
  for (const release of [JUNE, APRIL, NEWEST]) cluster.addKarpenterNode('spot', image(release));
  cluster.addSelfManagedNode('batch', image(JUNE));
  const { findings } = await scan();
  const fixes = (id: string) =>
    Object.fromEntries(findings.filter(({ check }) => check === id).map(({ resource, fix }) => [resource, fix]));
  expect(fixes('ami-vulnerable')).toEqual(fixes('ami-behind'));
  expect(Object.fromEntries(findings.flatMap(({ resource, cves }) => (cves ? [[resource, cves.length]] : [])))).toEqual(
    {
      'karpenter/spot': 2,
      'nodegroup/web': 1,
      'self-managed/batch': 1,
    },
  );
});

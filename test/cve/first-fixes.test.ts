import { firstFixes, isAnswered } from '../../lib/cve/first-fixes';
import { readLines } from '../../lib/cve/read/lines';
import { RELEASES_FORMATS } from '../../lib/cve/report/releases';
import { openFeeds } from '../../lib/feeds/reader';
import { AMI_TYPES } from '../../lib/scan/ami/types';
import { withFeedsOn } from '../sandbox/env';
import { serveFlawFeeds, versionIn, type FlawServer } from '../sandbox/flaw-feeds';

const [ID, STANDARD, ROCKET] = ['CVE-2026-1111', 'AL2023_x86_64_STANDARD', 'BOTTLEROCKET_x86_64'];
const now = new Date('2026-07-20T12:00:00Z');

let feeds: FlawServer;
beforeEach(async () => {
  feeds = await serveFlawFeeds();
  feeds.releases = feeds.releases.filter(({ releaseVersion }) => releaseVersion.slice(-8) <= '20260714');
});
afterEach(() => feeds.close());

async function ask(ids = [ID]) {
  const lines = await readLines(withFeedsOn(openFeeds), feeds.urls, { ids, amiTypes: AMI_TYPES, now });
  const report = firstFixes(lines, ids, [], now);
  return {
    report,
    answered: isAnswered(report),
    table: RELEASES_FORMATS.table(report, { width: Infinity, colour: false }),
    on: (amiType, version = '1.35') =>
      report.cves[0].releases.find((line) => line.amiType === amiType && line.kubernetesVersion === version),
  };
}
const asked = (feed) => feeds.requests.filter((path) => path.startsWith(feed));

describe('Amazon Linux', () => {
  test('each line has its first fixed release, and one that ended earlier does not spoil the answer', async () => {
    feeds.kernelFlaw(ID, '20260505');
    const { on, answered, table } = await ask();
    expect(on(STANDARD)).toMatchObject({ status: 'fixed', fixedIn: '1.35.4-20260505', package: 'kernel6.12' });
    expect(on(STANDARD, '1.28')).toMatchObject({ status: 'exposed', ended: true, fixedIn: undefined });
    expect(on(STANDARD, '1.36')).toMatchObject({ status: 'fixed', alwaysFixed: true });
    expect(answered).toBe(true);
    expect(table).toMatch(/1\.35 +1\.35\.4-20260505[^]*Every release has the fix[^]*no longer built/);
    expect([...asked('amiReleases'), ...asked('bottlerocketSource')]).toEqual([]);
  });

  test('a fix that was undone is not the first', async () => {
    feeds.kernelFlaw(ID, '20260415').packages['20260423'] = { 'kernel6.12': versionIn('20260101', 'kernel6.12') };
    expect((await ask()).on(STANDARD)).toMatchObject({
      fixedIn: '1.35.4-20260505',
      notes: ['v20260415 fixed it first, but v20260423 brought it back.'],
    });
  });

  test('a release that the changelog does not have yet is found', async () => {
    feeds.kernelFlaw(ID, '20260714').unlisted = ['20260714'];
    expect((await ask()).on(STANDARD)).toMatchObject({ status: 'fixed', fixedIn: '1.35.6-20260714' });
    expect(asked('amiReleases').length).toBeLessThanOrEqual(14);
  });

  test('no fixed image yet is an answer, unless the later days could not be asked about', async () => {
    feeds.kernelFlaw(ID, '20260719');
    const { on, answered, table } = await ask();
    expect([on(STANDARD).status, on(STANDARD).ended, answered]).toEqual(['exposed', undefined, true]);
    expect(table).toMatch(/No fixed image yet[^]*changelog lags.*5 later days, up to 2026-07-20/);

    feeds.broken.amiReleases = 403;
    const limited = await ask();
    expect([limited.on(STANDARD).status, limited.answered]).toEqual(['unknown', false]);
  });

  test('a flaw that no advisory names, or only one for an unlisted package, is not answered', async () => {
    feeds.core.push({ id: 'ALAS-1', cves: [ID], packages: { openssl: '3.0-1' } });
    expect((await ask()).answered).toBe(false);
    expect(await ask(['CVE-2026-2222'])).toMatchObject({
      answered: false,
      table: expect.stringContaining('No advisory'),
    });
  });
});

describe('Bottlerocket', () => {
  test('the first release with the kit is found past gaps, in a bounded number of requests', async () => {
    feeds.bottlerocketFlaw(ID, '1.57.0').bottlerocketReleases = ['1.40.0', '1.56.0', '1.57.0', '1.60.0'];
    const { on, answered } = await ask();
    expect(on(ROCKET)).toMatchObject({ status: 'fixed', fixedIn: '1.57.0', alwaysFixed: undefined, notes: [] });
    expect(on('BOTTLEROCKET_ARM_64_NVIDIA_FIPS').fixedIn).toBe('1.57.0');
    expect(answered).toBe(true);
    expect(asked('bottlerocketSource').length).toBeLessThan(100);
  });

  test.each(['1.56.2', '1.70.0'])('a fix in %s is found', async (release) => {
    feeds.bottlerocketFlaw(ID, release).bottlerocketReleases.push('1.56.1', '1.56.2', '1.70.0');
    expect((await ask()).on(ROCKET).fixedIn).toBe(release);
  });

  test('each kernel line has its own first release, and a younger variant always had the fix', async () => {
    feeds.bottlerocketFlaw(ID, '1.50.0', 'kernel-6.1').bottlerocketFlaw(ID, '1.53.0', 'kernel-6.12');
    const { variant } = feeds;
    feeds.variant = (name, release) => (name.includes('1.36') && release < '1.60' ? undefined : variant(name, release));
    const { on } = await ask();
    expect([on(ROCKET, '1.32').fixedIn, on(ROCKET).fixedIn]).toEqual(['1.50.0', '1.53.0']);
    expect(on(ROCKET, '1.36')).toMatchObject({ status: 'fixed', alwaysFixed: true, fixedIn: undefined });
  });

  test('a kit that no release has yet leaves it exposed', async () => {
    feeds.bottlerocketFlaw(ID, '1.80.0');
    expect((await ask()).on(ROCKET).status).toBe('exposed');
  });

  test.each([503, 404])('a source that answers %i hides nothing of Amazon Linux', async (status) => {
    feeds.bottlerocketFlaw(ID, '1.57.0').kernelFlaw(ID, '20260505').broken.bottlerocketSource = status;
    const { on, answered, table } = await ask();
    expect([on(STANDARD).status, on(ROCKET), answered]).toEqual(['fixed', undefined, false]);
    expect(table).toContain("UNCHECKED Bottlerocket's source could not be read");
  });
});

test("a feed's words stay text in every format", async () => {
  feeds.kernelFlaw(ID, '20260505', { id: '=1|<b>@team\u202e', severity: '[a](b)' });
  const { report, table } = await ask();
  expect(table).not.toContain('\u202e');
  expect(RELEASES_FORMATS.markdown(report)).not.toMatch(/<b>|@team|\[a\]|\u202e/);
  expect(RELEASES_FORMATS.csv(report)).not.toMatch(/,"?=1|\u202e/);
});

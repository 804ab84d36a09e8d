import { parseIds } from '../../../lib/cli/cve/ids';
import { MINUTE } from '../../../lib/model/time';
import { accountServices, SAMPLE_DATE, sampleAccount } from '../../sandbox/account';
import { FEEDS_ON } from '../../sandbox/env';
import { serveFlawFeeds, type FlawServer } from '../../sandbox/flaw-feeds';
import { serve, type Server } from '../../sandbox/server';
import { folderWith, runCli } from '../run';

const [ID, OTHER] = ['CVE-2026-1111', 'CVE-2026-2222'];

describe('ids', () => {
  test('are taken in any case, between commas or spaces, and count once', () => {
    expect(parseIds(['cve-2026-1111,', ',', ' CVE-2026-2222\nCVE-2026-1111'])).toEqual([ID, OTHER]);
  });

  test.each([[['CVE-2026-1']], [[ID, '']], [[',']], [['ALAS2023-2026-1']]])('%j is refused', (words) => {
    expect(() => parseIds(words)).toThrow('is not a CVE id');
  });

  test('too many are refused', () => {
    expect(() => parseIds(Array.from({ length: 51 }, (_, i) => `CVE-2026-${1000 + i}`))).toThrow('at most 50');
  });
});

describe('the command', () => {
  let aws: Server, feeds: FlawServer, cwd: string;
  beforeEach(async () => {
    aws = await serve(accountServices(sampleAccount()));
    feeds = (await serveFlawFeeds()).kernelFlaw(ID, '20260505');
    cwd = folderWith({ 'patchwatch.yaml': JSON.stringify({ feeds: feeds.urls, checks: ['addon-behind'] }) });
  });
  afterEach(() => Promise.all([aws.close(), feeds.close()]));

  const run = (line, { minutes = 0, env = {} } = {}) =>
    runCli(line.split(' '), {
      ...{ endpoint: aws.url, cwd, now: new Date(SAMPLE_DATE.getTime() + minutes * MINUTE) },
      env: { ...FEEDS_ON, XDG_CACHE_HOME: cwd, ...env },
    });

  test('exits 1 for an exposed pool, and reads only what judges an image', async () => {
    const { code, stdout, stderr } = await run(`cve ${ID} --format json`);
    expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
    const { schemaVersion, cves } = JSON.parse(stdout);
    expect([schemaVersion, cves[0].id]).toEqual([1, ID]);
    expect(cves[0].pools[0]).toMatchObject({ cluster: 'prod', resource: 'nodegroup/web', status: 'exposed' });
    expect(aws.calls.filter(({ action }) => /Addon|Insight|Update/.test(action))).toEqual([]);
  });

  test('a fleet with no pools exits 0 only for an id that an advisory is seen to name', async () => {
    const empty = (id, env?) => run(`cve ${id} --region ap-south-1`, { env }).then(({ code }) => code);
    expect([await empty(ID, { PATCHWATCH_OFFLINE: '1' }), await empty(ID), await empty(OTHER)]).toEqual([3, 0, 3]);
  });

  test('bad usage exits 2 before any request', async () => {
    const results = await Promise.all([run('cve CVE-26-1'), run(`cve ${ID} --releases --cluster prod`)]);
    expect(results.map(({ code, stdout }) => [code, stdout])).toEqual([
      [2, ''],
      [2, ''],
    ]);
    expect([...aws.calls, ...feeds.requests]).toEqual([]);
  });

  test('--releases needs no AWS, and does not trust a cached silence for long', async () => {
    const env = { AWS_REGION: undefined, AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
    const codeOf = async (flags, minutes) => (await run(`cve ${flags} --releases`, { minutes, env })).code;
    expect(await codeOf(ID, 0)).toBe(0);
    feeds.kernelFlaw(OTHER, '20260505');
    expect([await codeOf(OTHER, 1), await codeOf(OTHER, 10)]).toEqual([3, 0]);
    feeds.kernelFlaw('CVE-2026-3333', '20260505');
    expect(await codeOf('CVE-2026-3333 --refresh', 11)).toBe(0);
    expect(aws.calls).toEqual([]);
  });

  test('scan shares the cache, and shows its age', async () => {
    feeds.exploit(ID);
    await run(`cve ${ID}`);
    feeds.requests.length = 0;
    const { stdout } = await run('scan --checks ami-vulnerable', { minutes: 2.5 });
    expect(stdout).toMatch(/CRITICAL +prod nodegroup\/web.*ami-vulnerable[^]*Data on flaws: 2m old/);
    expect(feeds.requests).toEqual([]);
  });
});

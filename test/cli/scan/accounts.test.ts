import { selectFleet } from '../../../lib/cli/selection';
import { SAMPLE_DATE } from '../../sandbox/account';
import { fail } from '../../sandbox/account/faults';
import { FEEDS_ON } from '../../sandbox/env';
import { serveFlawFeeds } from '../../sandbox/flaw-feeds';
import { A, B, HOME, REGION, startOrganization } from '../../scan/accounts/world';
import { folderWith, runCli } from '../run';

describe('the accounts to read', () => {
  const config = `${folderWith({ 'p.yaml': JSON.stringify({ accounts: [A, B], excludeAccounts: [B] }) })}/p.yaml`;
  const watched = async (account?: string[]) => (await selectFleet({ config, account, region: [REGION] })).watched;

  test('are those of the flag, and only ids that it names escape excludeAccounts', async () => {
    expect(await watched()).toEqual({ accounts: [A, B], excludeAccounts: [B] });
    expect(await watched(['all'])).toEqual({ accounts: 'all', excludeAccounts: [B] });
    expect(await watched([B])).toEqual({ accounts: [B] });
  });

  test.each([[['123']], [['']], [['all', A]], [['2222-3333-4444']], [['prod']]])('are not %j', async (account) => {
    await expect(watched(account)).rejects.toThrow('--account is');
  });
});

test('a failed listing exits 3, and bad credentials exit 2', async () => {
  const { organization, server } = await startOrganization(HOME);
  const args = 'scan --account all --checks ami-behind --fail-on never --format json'.split(' ');
  const run = () => runCli(args, { endpoint: server.url, now: SAMPLE_DATE });
  organization.listing = 'denied';
  const { code, stdout } = await run();
  expect([code, JSON.parse(stdout)]).toMatchObject([
    3,
    { findings: [{ account: HOME }], unchecked: [{ account: '*' }] },
  ]);
  server.hooks.push(fail({}, { status: 403, code: 'InvalidClientTokenId' }));
  expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining('credentials are not valid') });
});

test("cve gives each pool's account, and the accounts that it could not read", async () => {
  const { organization, server } = await startOrganization(HOME, A);
  organization.add(B, { role: undefined });
  const feeds = (await serveFlawFeeds()).kernelFlaw('CVE-2026-1111', '20260505');
  const cwd = folderWith({ 'patchwatch.yaml': JSON.stringify({ feeds: feeds.urls, accounts: 'all' }) });
  const options = { endpoint: server.url, now: SAMPLE_DATE, cwd, env: FEEDS_ON };
  const { code, stdout } = await runCli(['cve', 'CVE-2026-1111', '--format', 'json'], options).finally(() =>
    feeds.close(),
  );
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    accounts: [{ id: HOME }, { id: A }, { id: B, regions: [] }],
    cves: [{ pools: [HOME, A].map((account) => ({ account, status: 'exposed' })) }],
    unchecked: [{ account: B, region: '*', fix: expect.any(String) }],
  });
});

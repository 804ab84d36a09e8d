import { UserError } from '../../lib/model/errors';
import { SAMPLE_REGIONS, sampleAccount } from '../sandbox/account';
import { deny, fail, hang, throttle } from '../sandbox/account/faults';
import { REGION, start, startWithGroup, WEB } from './harness';

const account = '111122223333';

describe('a failed read', () => {
  test('of a region is one unchecked item, and hides no other region', async () => {
    const { server, scan } = await start(sampleAccount());
    server.hooks.push(deny({ region: 'us-east-1' }));
    const { unchecked, findings, listed } = await scan({ regions: SAMPLE_REGIONS });
    expect(unchecked).toEqual([{ account, region: 'us-east-1', reason: 'eks:ListClusters is denied' }]);
    expect(findings).toHaveLength(6);
    expect(listed).not.toContain(`${account}/us-east-1`);
  });

  test('of a cluster keeps it in the inventory, and its findings are shown but not judged', async () => {
    const { server, scan } = await startWithGroup();
    server.hooks.push(deny({ action: 'eks:DescribeCluster' }));
    expect(await scan()).toMatchObject({
      unchecked: [{ cluster: 'prod', reason: 'eks:DescribeCluster is denied' }],
      inventory: [{ resource: 'cluster' }, { resource: 'nodegroup/web' }],
      findings: [{ check: 'ami-behind' }],
      judged: [],
    });
  });

  test('of a node group keeps it in the inventory, with its cluster’s tags', async () => {
    const { cluster, server, scan } = await startWithGroup();
    const tags = (cluster.tags = { team: 'shop' });
    server.hooks.push(deny({ action: 'eks:DescribeNodegroup' }));
    expect(await scan()).toMatchObject({
      unchecked: [{ resource: 'nodegroup/web', reason: 'eks:DescribeNodegroup is denied', tags }],
      inventory: [{ resource: 'cluster' }, { resource: 'nodegroup/web', tags }],
      judged: expect.not.arrayContaining([`${WEB}/ami-behind`]),
    });
  });

  test('of a later page keeps the first, and the listing is not complete', async () => {
    const { cluster, server, scan } = await startWithGroup();
    for (let i = 0; i < 100; i++) cluster.addNodegroup(`group-${i}`, { releaseVersion: '1.35.6-20260714' });
    server.hooks.push(deny({ action: 'eks:ListNodegroups', when: (_, { url }) => url.searchParams.has('nextToken') }));
    const { inventory, listed, unchecked } = await scan();
    expect(inventory).toHaveLength(101);
    expect(listed).not.toContain(`${account}/${REGION}/prod/nodegroup`);
    expect(unchecked).toMatchObject([{ cluster: 'prod', reason: 'eks:ListNodegroups is denied' }]);
  });

  test('of SSM is one item a group, which still shows what it runs', async () => {
    const { server, scan } = await startWithGroup();
    server.hooks.push(deny({ action: 'ssm:*' }));
    const { unchecked, judged, inventory } = await scan();
    expect(unchecked).toMatchObject([{ resource: 'nodegroup/web', reason: 'ssm:GetParameters is denied' }]);
    expect(judged).not.toContain(`${WEB}/ami-behind`);
    expect(inventory[1]).toMatchObject({ current: '1.35.3-20260415', daysBehind: undefined });
  });
});

test.each([
  ['eks:ListAddons', ['addon/*'], ['addon-behind']],
  ['eks:DescribeAddon', ['addon/coredns', 'addon/vpc-cni'], ['addon-behind']],
  ['eks:DescribeAddonVersions', ['addon-behind'], ['addon-behind']],
  ['eks:ListInsights', ['insight'], ['insight']],
  ['eks:DescribeInsight', [], []],
  ['eks:ListFargateProfiles', [], []],
  ['eks:DescribeUpdate', ['nodegroup-update-failed'], ['nodegroup-update-failed']],
  ['ec2:DescribeLaunchTemplateVersions', ['ssh-access'], []],
  ['ec2:DescribeInstances', ['karpenter/*', 'self-managed/*'], []],
  ['ec2:*', ['karpenter/*', 'self-managed/*', 'nodegroup/ledger', 'ssh-access'], ['ami-age']],
])('with %s denied, only %j is unchecked and the other checks still find their faults', async (action, gaps, lost) => {
  const { server, scan } = await start(sampleAccount());
  const checksOf = ({ findings }) => new Set<string>(findings.map(({ check }) => check));
  const whole = checksOf(await scan({ regions: SAMPLE_REGIONS }));
  server.hooks.push(deny({ action }));
  const result = await scan({ regions: SAMPLE_REGIONS });
  expect(new Set(result.unchecked.map(({ check, resource }) => check ?? resource))).toEqual(new Set(gaps));
  expect([...whole].filter((check) => !checksOf(result).has(check))).toEqual(lost);
});

test.each([
  ['eks:DescribeNodegroup', ['cluster']],
  ['eks:DescribeCluster', []],
  ['eks:ListNodegroups', []],
])('what is deleted just before %s is simply gone', async (action, left) => {
  const { region, cluster, server, scan } = await startWithGroup();
  server.hooks.push((call, _request, next) => {
    if (call.action === action) (left.length > 0 ? cluster.nodegroups : region.clusters).clear();
    return next();
  });
  const { inventory, unchecked, findings } = await scan();
  expect([inventory.map(({ resource }) => resource), unchecked, findings]).toEqual([left, [], []]);
});

test('throttling, server errors and a proxy’s error page are retried', async () => {
  const { server, scan } = await start(sampleAccount());
  let pages = 1;
  server.hooks.push(
    (call, _request, next) =>
      call.action === 'ssm:GetParameters' && pages-- > 0 ? { status: 502, body: '<html>' } : next(),
    throttle(20, { action: 'eks:*' }, 2),
    fail({ action: 'ec2:*' }, { times: 2 }),
  );
  const { findings, unchecked } = await scan();
  expect([findings.length, unchecked]).toEqual([6, []]);
});

describe('a scan that is stopped', () => {
  test('judges what it has read and marks the rest unchecked', async () => {
    const { cluster, server, scan } = await startWithGroup();
    cluster.addNodegroup('stuck');
    server.hooks.push(hang({ resource: 'nodegroup/prod/stuck' }));
    const stop = new AbortController();
    server.hooks.push((call, _request, next) => {
      if (call.action === 'eks:DescribeNodegroup') setTimeout(() => stop.abort(), 500);
      return next();
    });
    const { judged, unchecked } = await scan({ signal: stop.signal, checks: ['ami-behind'] });
    expect(judged).toEqual([`${WEB}/ami-behind`]);
    expect(unchecked).toMatchObject([{ resource: 'nodegroup/stuck', reason: 'the scan stopped before this was read' }]);
  });

  test('does not wait for SSM for ever', async () => {
    const { server, scan } = await startWithGroup();
    const stop = new AbortController();
    server.hooks.push(
      (call, _request, next) => {
        if (call.action === 'ssm:GetParameters') stop.abort();
        return next();
      },
      hang({ action: 'ssm:*' }),
    );
    const { unchecked } = await scan({ signal: stop.signal, checks: ['ami-behind'] });
    expect(unchecked).toMatchObject([{ resource: 'nodegroup/web', reason: 'the scan stopped before this was read' }]);
  });

  test('before it starts calls nothing', async () => {
    const { server, scan } = await startWithGroup();
    expect(await scan({ signal: AbortSignal.abort(), account })).toMatchObject({
      unchecked: [{ region: REGION }],
      listed: [],
    });
    expect(server.calls).toEqual([]);
  });
});

describe('credentials', () => {
  test.each([
    ['ExpiredTokenException', /have expired\. Sign in/],
    ['InvalidClientTokenId', /not valid\. Sign in/],
    ['SignatureDoesNotMatch', /not valid\. Sign in/],
  ])('that get %s are one clear error', async (code, message) => {
    const { server, scan } = await startWithGroup();
    server.hooks.push(fail({}, { status: 403, code }));
    const error = await scan({ regions: SAMPLE_REGIONS }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(message);
  });

  test('that expire during the scan lose nothing already read', async () => {
    const { server, scan } = await startWithGroup();
    server.hooks.push(fail({ action: 'eks:DescribeNodegroup' }, { status: 403, code: 'ExpiredTokenException' }));
    expect((await scan()).unchecked).toMatchObject([{ reason: 'the AWS credentials have expired' }]);
  });

  test('are not blamed for a disabled region, even when it is the only one', async () => {
    const world = await start();
    world.account.region('af-south-1').enabled = false;
    expect((await world.scan({ regions: ['af-south-1'] })).unchecked).toEqual([
      { account, region: 'af-south-1', reason: expect.stringContaining('not enabled') },
    ]);
  });

  test('need no STS when the account is given, or when a cluster’s ARN shows it', async () => {
    const { server, scan, count } = await startWithGroup();
    await scan({ account });
    expect(count('sts:GetCallerIdentity')).toBe(0);
    server.hooks.push(deny({ action: 'sts:*' }));
    expect((await scan()).account).toBe(account);
  });
});

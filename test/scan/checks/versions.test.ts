import { releasesOf } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';
import { only, start } from '../harness';

const newestOf = (version, amiType = 'AL2023_x86_64_STANDARD') =>
  releasesOf(amiType, version).findLast(({ date }) => date <= '2026-07-20')!;
const groupOn = (version) => ({ version, releaseVersion: newestOf(version).releaseVersion });

describe('version-support', () => {
  const { start } = only('version-support');

  // Standard support for 1.33 ends on 2026-07-29, and extended support a year later.
  test.each([
    ['EXTENDED', '2026-04-29', undefined, undefined, undefined],
    ['EXTENDED', '2026-04-30', 'warning', '2026-07-29', /in 90 days.*\$365 a month/],
    ['EXTENDED', '2026-07-28', 'warning', '2026-07-29', /in 1 day:/],
    ['EXTENDED', '2026-07-29', 'warning', '2027-07-29', /in extended support.*\$365 a month.*forces/],
    ['EXTENDED', '2027-06-28', 'warning', '2027-07-29', /in 31 days/],
    ['EXTENDED', '2027-06-29', 'critical', '2027-07-29', /in 30 days/],
    ['EXTENDED', '2027-07-29', 'critical', '2027-07-29', /ended on 2027-07-29/],
    ['STANDARD', '2026-04-29', undefined, undefined, undefined],
    ['STANDARD', '2026-06-28', 'warning', '2026-07-29', /forces an upgrade$/],
    ['STANDARD', '2026-06-29', 'critical', '2026-07-29', /forces an upgrade$/],
    ['STANDARD', '2026-07-30', 'critical', '2026-07-29', /at any time/],
  ] as const)('under the %s policy on %s is %s', async (supportType, day, severity, deadline, summary) => {
    const { region, scan } = await start();
    region.addCluster('prod', { version: '1.33', supportType });
    const { findings, judged } = await scan({ now: new Date(day) });
    expect(findings).toMatchObject(summary ? [{ severity, deadline, summary: expect.stringMatching(summary) }] : []);
    expect(judged).toHaveLength(1);
  });

  test('goes to the next minor only, and names the nodes that must move first', async () => {
    const { region, scan } = await start();
    region.addCluster('a', { version: '1.31' }).addNodegroup('web', groupOn('1.31'));
    region.addCluster('b', { version: '1.31' }).addNodegroup('web', groupOn('1.30'));
    const { releaseVersion, amiType } = newestOf('1.32', 'AL2_x86_64');
    region.addCluster('c', { version: '1.32' }).addNodegroup('web', { releaseVersion, amiType });
    expect((await scan()).findings.map(({ fix }) => fix)).toEqual([
      'aws eks update-cluster-version --region eu-west-1 --name a --kubernetes-version 1.32',
      expect.stringMatching(/^First bring nodegroup\/web up to 1.31. Then run: aws .* 1.32$/),
      expect.stringMatching(/^First move nodegroup\/web off Amazon Linux 2/),
    ]);
    expect((await scan({ settings: { fixStyle: 'iac' } })).findings[0].fix).toMatch(
      /^Set the cluster's version to 1.32/,
    );
  });

  test('warns that Karpenter will replace nodes, where there are any', async () => {
    const { region, scan } = await start();
    region.addCluster('a', { version: '1.33' }).addKarpenterNode('spot', region.imageId(newestOf('1.33')));
    region.addCluster('b', { version: '1.33' });
    expect((await scan()).findings.map(({ notes }) => notes!.join().includes('local data'))).toEqual([true, false]);
  });

  test("links to its own partition's console", async () => {
    const { account, scan } = await start();
    const regions = ['cn-north-1', 'us-gov-west-1'];
    for (const name of regions) account.region(name).addCluster('prod', { version: '1.33' });
    const hosts = (await scan({ regions })).findings.map(({ links }) => new URL(links![0].url).host);
    expect(hosts).toEqual(['console.amazonaws.cn', 'console.amazonaws-us-gov.com']);
  });

  test('does not vouch for nodes that it could not see', async () => {
    const { region, server, scan } = await start();
    region.addCluster('prod', { version: '1.31' });
    server.hooks.push(deny({ action: 'ec2:*' }));
    expect((await scan()).findings[0].fix).toMatch(/^First check that every node runs 1.31/);
  });

  test('a version newer than the calendar is unchecked, and one older is out of support', async () => {
    const { region, scan } = await start();
    region.addCluster('new', { version: '1.37' });
    region.addCluster('old', { version: '1.19' });
    expect(await scan()).toMatchObject({
      findings: [{ cluster: 'old', severity: 'critical' }],
      unchecked: [{ cluster: 'new', reason: 'EKS gives no support dates for Kubernetes 1.37' }],
    });
  });
});

describe('version-skew', () => {
  const { start } = only('version-skew');

  test.each([
    ['1.35', []],
    ['1.34', [{ severity: 'info', fix: expect.stringMatching(/--kubernetes-version 1.35$/) }]],
    ['1.33', [{ severity: 'warning', fix: expect.stringMatching(/--kubernetes-version 1.35$/) }]],
    ['1.32', [{ severity: 'critical', summary: expect.stringContaining('blocks') }]],
    ['1.36', [{ severity: 'warning', fix: expect.stringMatching(/^Upgrade the control plane to 1.36/) }]],
  ])('nodes on %s under a 1.35 control plane', async (version, findings) => {
    const { region, scan } = await start();
    region.addCluster('prod').addNodegroup('web', groupOn(version));
    expect(await scan()).toMatchObject({ findings, judged: [expect.stringContaining('web/version-skew')] });
  });

  test('A3: Bottlerocket 1.28 is no Kubernetes version', async () => {
    const { region, scan } = await start();
    region
      .addCluster('prod')
      .addNodegroup('web', { amiType: 'BOTTLEROCKET_x86_64', releaseVersion: '1.28.0-0ab4fab4' });
    expect(await scan()).toMatchObject({ findings: [], unchecked: [] });
  });

  test('the image that a launch template sets counts, not what EKS says', async () => {
    const { region, scan } = await start();
    const launchTemplate = { id: 'lt-1', version: '2' };
    const releaseVersion = region.imageId(newestOf('1.33'));
    region.addCluster('prod').addNodegroup('web', { amiType: 'CUSTOM', releaseVersion, launchTemplate });
    const { findings } = await scan();
    expect(findings).toMatchObject([{ current: '1.33', fix: expect.stringMatching(/1.35.*launch template lt-1/) }]);
  });

  test('a pool is on its oldest minor, which a custom image must name', async () => {
    const { region, scan } = await start();
    const cluster = region.addCluster('prod');
    for (const version of ['1.35', '1.33', '1.34']) cluster.addKarpenterNode('spot', region.imageId(newestOf(version)));
    for (const name of ['acme-1.34-v1.10.2', 'acme-v1.10.2']) {
      cluster.addSelfManagedNode(name, region.addImage({ name, createdAt: '2026-07-01T00:00:00Z' }).id);
    }
    expect(await scan()).toMatchObject({
      findings: [
        { resource: 'karpenter/spot', current: '1.33' },
        { resource: 'self-managed/acme-1.34-v1.10.2', current: '1.34' },
      ],
      unchecked: [{ resource: 'self-managed/acme-v1.10.2' }],
    });
  });
});

describe('insight', () => {
  const { start } = only('insight');

  test('those of a cluster are one finding, with the advice for the worst', async () => {
    const { region, scan } = await start();
    const cluster = region.addCluster('prod');
    cluster.addInsight('Add-ons', 'WARNING');
    expect((await scan()).findings).toMatchObject([{ resource: 'cluster', severity: 'info' }]);
    const details = { reason: 'In use', recommendation: 'Use v1.', resources: ['/apis/x/v1beta1/y'] };
    cluster.addInsight('Deprecated APIs', 'ERROR', details);
    expect((await scan()).findings).toMatchObject([
      {
        severity: 'warning',
        fix: 'Use v1.',
        notes: ['Deprecated APIs is ERROR: In use (/apis/x/v1beta1/y)', 'Add-ons is WARNING'],
      },
    ]);
  });

  test('one that passes, or is about a rollback, is no finding and is not described', async () => {
    const { region, scan, count } = await start();
    const cluster = region.addCluster('prod');
    cluster.addInsight('Add-ons', 'PASSING');
    cluster.addInsight('Rollback', 'ERROR', { category: 'ROLLBACK_READINESS' });
    const { findings, judged } = await scan();
    expect([findings, judged.length, count('eks:DescribeInsight')]).toEqual([[], 1, 0]);
  });

  test('one that EKS cannot evaluate is a note, and a status that is new to us is unchecked', async () => {
    const { region, scan } = await start();
    const insight = region.addCluster('prod').addInsight('Add-ons', 'UNKNOWN');
    const notes = [{ cluster: 'prod', check: 'insight', code: 'insight-unknown', names: ['Add-ons'] }];
    expect(await scan()).toMatchObject({ findings: [], unchecked: [], notes });
    Object.assign(insight, { status: 'BLOCKING' });
    expect(await scan()).toMatchObject({ judged: [], unchecked: [{ reason: expect.stringContaining('BLOCKING') }] });
  });
});

test('one deadline under one policy is one cause, which the insights share', async () => {
  const { region, scan } = await start();
  region.addCluster('a', { version: '1.33' }).addInsight('Add-ons', 'ERROR');
  region.addCluster('b', { version: '1.33' });
  region.addCluster('forced', { version: '1.33', supportType: 'STANDARD' });
  region.addCluster('fresh').addInsight('Add-ons', 'ERROR');
  const { findings } = await scan();
  const { cause } = findings.find(({ cluster }) => cluster === 'b')!;
  expect(findings.map((f) => [f.cluster, f.check, f.cause === cause])).toEqual([
    ['forced', 'version-support', false],
    ['a', 'version-support', true],
    ['b', 'version-support', true],
    ['a', 'insight', true],
    ['fresh', 'insight', false],
  ]);
});

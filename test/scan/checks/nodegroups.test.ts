import { deny } from '../../sandbox/account/faults';
import { only, WEB } from '../harness';

describe('nodegroup-health', () => {
  const { startWithGroup } = only('nodegroup-health');
  const issues = [{ code: 'AsgInstanceLaunchFailures', message: 'No capacity', resourceIds: ['eks-web'] }];

  test.each([
    [{ issues }, 'unhealthy: AsgInstanceLaunchFailures'],
    [{ status: 'CREATE_FAILED' }, 'status is CREATE_FAILED'],
    [{ status: 'DEGRADED', issues }, 'status is DEGRADED: AsgInstanceLaunchFailures'],
  ])('finds %j', async (fields, summary) => {
    expect(await (await startWithGroup(fields)).scan()).toMatchObject({
      findings: [{ severity: 'warning', summary }],
      flapping: ['nodegroup-health'],
    });
  });

  test.each([{ status: 'UPDATING' }, { status: 'DELETING' }, { nodes: 0 }])('passes %j', async (fields) => {
    const result = await (await startWithGroup(fields)).scan();
    expect(result).toMatchObject({ findings: [], judged: [`${WEB}/nodegroup-health`] });
  });
});

describe('ssh-access', () => {
  const { startWithGroup } = only('ssh-access');

  test('finds a key in remote access, and says when anyone may try it', async () => {
    const { group, scan } = await startWithGroup({ remoteAccess: { ec2SshKey: 'ops' } });
    expect((await scan()).findings).toMatchObject([
      { severity: 'info', summary: expect.stringMatching(/ops, and no/) },
    ]);
    group.remoteAccess!.sourceSecurityGroups = ['sg-1'];
    expect((await scan()).findings[0].summary).toBe('the nodes accept SSH key ops');
  });

  test('finds a key in the template version that the group uses, and in no other', async () => {
    const { region, group, scan } = await startWithGroup({ launchTemplate: { id: 'lt-1', version: '2' } });
    region.launchTemplates.set('lt-1', { 1: { keyName: 'old' }, 2: {}, 3: { keyName: 'new' } });
    expect(await scan()).toMatchObject({ findings: [], judged: [`${WEB}/ssh-access`] });
    group.launchTemplate!.version = '3';
    expect((await scan()).findings).toMatchObject([{ summary: 'the nodes accept SSH key new' }]);
  });

  test('goes by the instances when the template or its version is deleted, but not when it cannot be read', async () => {
    const { region, cluster, server, scan } = await startWithGroup({ launchTemplate: { id: 'lt-1', version: '2' } });
    region.launchTemplates.set('lt-1', { 1: {} });
    expect(await scan()).toMatchObject({ findings: [], unchecked: [] });
    region.launchTemplates.set('lt-1', {});
    cluster.addManagedNode('web', 'ami-01').keyName = 'ops';
    expect(await scan()).toMatchObject({ findings: [{ fix: expect.stringContaining('new group') }], unchecked: [] });
    server.hooks.push(deny({ action: 'ec2:DescribeLaunchTemplateVersions' }));
    expect(await scan()).toMatchObject({ judged: [], unchecked: [{ check: 'ssh-access' }] });
  });

  test('finds the key pair of a self-managed node', async () => {
    const { cluster, scan } = await startWithGroup();
    cluster.addSelfManagedNode('plain', 'ami-01');
    cluster.addSelfManagedNode('workers', 'ami-01').keyName = 'ops';
    expect((await scan()).findings).toMatchObject([{ resource: 'self-managed/workers' }]);
  });

  test('reads many templates together, and one by one only those on an in-between version', async () => {
    const { region, cluster, scan, count } = await startWithGroup();
    for (let i = 0; i < 30; i++) cluster.addNodegroup(`g${i}`, { launchTemplate: { id: `lt-${i}`, version: '2' } });
    region.launchTemplates.set('lt-7', { 1: {}, 2: { keyName: 'between' }, 3: {} });
    region.launchTemplates.set('lt-8', { 1: {}, 2: { keyName: 'latest' } });
    const { findings, judged } = await scan();
    expect(findings.map(({ resource }) => resource)).toEqual(['nodegroup/g7', 'nodegroup/g8']);
    expect([judged.length, count('ec2:DescribeLaunchTemplateVersions')]).toEqual([31, 2]);
  });
});

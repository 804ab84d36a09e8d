import { exitCodeFor } from '../../../lib/cli/exit';
import { SCAN_FORMATS } from '../../../lib/scan/report/formats';
import { deny, fail, hang, intercept, PROXY_PAGE } from '../../sandbox/account/faults';
import { NEWEST, WEB } from '../harness';
import { REFUSED, STANDARD, startLaunching, TEMPLATE } from '../launch/world';

const READS = ['ec2:DescribeSubnets', 'ec2:DescribeInstanceTypes', 'servicequotas:GetServiceQuota'];
const ownNotes = ({ notes }) => notes.filter(({ check }) => check === 'update-blocked');

afterEach(() => jest.restoreAllMocks());

describe('addresses', () => {
  test('none is a sure failure, too few for an interface a likely one, and one node a zone is enough', async () => {
    const { free, blocked } = await startLaunching();
    free('subnet-b', 0);
    expect(await blocked()).toMatchObject({
      severity: 'warning',
      summary: 'an update will fail: eu-west-1b has no free IP address',
      fix: expect.stringMatching(/subnet-b.*MINIMAL/),
    });
    free('subnet-b', 9);
    expect((await blocked()).summary).toMatch(/likely to fail: eu-west-1b has 9 free IP addresses of the 10 needed/);
    free('subnet-b', 10);
    expect(await blocked()).toBeUndefined();
  });

  test("a zone's subnets are added up, and a deleted one fails nothing", async () => {
    const { free, scan } = await startLaunching({ subnets: ['subnet-a', 'subnet-b', 'subnet-b2', 'subnet-gone'] });
    free('subnet-b', 0);
    free('subnet-b2', 10);
    const result = await scan({ checks: ['update-blocked'] });
    expect([result.findings, ownNotes(result)]).toMatchObject([[], [{ text: expect.stringContaining('subnet-gone') }]]);
  });

  test.each([
    [{ nodes: 1 }, 0, false],
    [{ nodes: 0 }, 0, false],
    [{ status: 'UPDATING' }, 0, false],
    [{ updateConfig: { updateStrategy: 'MINIMAL' } }, 0, false],
    [{ updateConfig: { maxUnavailable: 4 } }, 19, true],
    [{ updateConfig: { maxUnavailable: 50 } }, 20, false],
    [{ nodes: 20, updateConfig: { maxUnavailablePercentage: 33 } }, 29, true],
    [{ nodes: 20, updateConfig: { maxUnavailablePercentage: 33 } }, 30, false],
    [{ instanceTypes: ['m5.large', 't3.medium'] }, 6, false],
  ])('a group with %j, and %d free in its second zone, is blocked: %s', async (fields, count, expected) => {
    const { free, blocked } = await startLaunching(fields);
    free('subnet-b', count);
    expect((await blocked()) !== undefined).toBe(expected);
  });

  test('with IPv6 a node needs one address, and none in a subnet that has only IPv6', async () => {
    const { cluster, region, free, blocked } = await startLaunching();
    cluster.ipFamily = 'ipv6';
    free('subnet-b', 1);
    expect(await blocked()).toBeUndefined();
    free('subnet-b', 0);
    expect(await blocked()).toBeDefined();
    region.subnets.get('subnet-b')!.ipv6Native = true;
    expect(await blocked()).toBeUndefined();
  });

  test('a full zone that may have no node is only a likely failure, and a lone node is not told to use MINIMAL', async () => {
    const { server, free, blocked } = await startLaunching({ nodes: 1 });
    server.hooks.push(deny({ action: 'ec2:DescribeInstances' }));
    free('subnet-b', 0);
    expect(await blocked()).toMatchObject({
      summary: expect.stringContaining('likely'),
      fix: expect.not.stringContaining('MINIMAL'),
    });
  });
});

describe('quota', () => {
  test('counts what runs outside EKS, but not what is stopped, Spot or of another family', async () => {
    const { region, blocked } = await startLaunching();
    region.quotas.set(STANDARD, 12);
    const other = (fields) => region.otherInstances.push({ tags: {}, ...fields });
    [{ state: 'stopped' }, { lifecycle: 'spot' }, { type: 'g5.xlarge' }].forEach(other);
    expect(await blocked()).toBeUndefined();
    other({ type: 't3.medium' });
    expect(await blocked()).toMatchObject({
      summary: expect.stringContaining('(L-1216C47A) has 10 of 12 in use, and new nodes need 4 more'),
      fixParts: { command: expect.stringMatching(/--quota-code L-1216C47A --desired-value 18$/) },
    });
  });

  test('goes by the capacity type, and by the type in the template', async () => {
    const { region, group, blocked } = await startLaunching({ instanceTypes: undefined, launchTemplate: TEMPLATE });
    region.launchTemplates.set(TEMPLATE.id, { 7: { instanceType: 'g5.xlarge' } });
    region.quotas.set('L-3819A6DF', 0);
    expect(await blocked()).toBeUndefined();
    group.capacityType = 'SPOT';
    expect((await blocked()).summary).toContain('Spot G and VT');
    group.capacityType = 'CAPACITY_BLOCK';
    expect(await blocked()).toBeUndefined();
  });

  test('several types are blocked only when all are, and one with an unknown quota gives a note', async () => {
    const { region, group, scan, blocked } = await startLaunching({ instanceTypes: ['m5.2xlarge', 'm5.large'] });
    region.quotas.set(STANDARD, 36);
    expect(await blocked()).toBeUndefined();
    region.quotas.set(STANDARD, 32);
    group.instanceTypes!.push('g5.xlarge');
    expect(await blocked()).toBeUndefined();
    region.quotas.set('L-DB2E81BA', 0);
    expect((await blocked()).summary).toMatch(/Standard.*G and VT/);
    group.instanceTypes!.push('dl1.24xlarge');
    const result = await scan({ checks: ['update-blocked'] });
    expect([result.findings, ownNotes(result)]).toMatchObject([[], [{ code: 'launch-unknown' }]]);
  });

  test('an instance that cannot be counted shows no room', async () => {
    const { region, scan } = await startLaunching();
    region.otherInstances.push({ type: 'm99.large', tags: {} });
    const result = await scan();
    expect(result.judged).not.toContain(`${WEB}/update-blocked`);
    expect(ownNotes(result)).toHaveLength(1);
  });
});

describe('launch templates and labels', () => {
  const fixesOf = ({ findings }) => Object.fromEntries(findings.map(({ check, fix }) => [check, fix]));

  test('a deleted template means a new group in every fix, through its owner, and is no gap', async () => {
    const tags = { 'aws:cloudformation:stack-name': 'nodes' };
    const { region, cluster, scan } = await startLaunching({ launchTemplate: TEMPLATE, tags });
    cluster.version = '1.36';
    region.launchTemplates.set(TEMPLATE.id, {});
    const result = await scan();
    expect([result.unchecked, ownNotes(result)]).toEqual([[], []]);
    for (const check of ['update-blocked', 'ami-behind', 'version-skew']) {
      expect(fixesOf(result)[check]).toMatch(/reate a new group.*stack nodes/);
    }
  });

  test('no command names a deleted version', async () => {
    const { region, scan } = await startLaunching({ launchTemplate: TEMPLATE });
    region.launchTemplates.set(TEMPLATE.id, { 8: {} });
    expect(fixesOf(await scan())).toEqual({
      'ami-behind': expect.stringMatching(/^In place of VERSION.*id=lt-0abc,version=VERSION$/),
      'update-blocked': expect.stringContaining('a version of lt-0abc that exists'),
    });
  });

  test('a refused label is removed by a command, unless the group is defined in code', async () => {
    const { scan, blocked } = await startLaunching({ labels: { ...REFUSED, team: 'web' } });
    expect((await blocked()).fixParts?.command).toMatch(/--labels removeLabels=node-role.kubernetes.io\/worker$/);
    expect(fixesOf(await scan({ settings: { fixStyle: 'iac' } }))['update-blocked']).not.toContain('aws eks');
  });

  test("a refused label is only a likely failure where the user's own user data starts the kubelet", async () => {
    const { region, group, blocked } = await startLaunching({ labels: REFUSED });
    const releaseVersion = region.addImage({ name: 'acme', createdAt: '2026-01-01T00:00:00Z' }).id;
    Object.assign(group, { amiType: 'CUSTOM', releaseVersion, launchTemplate: TEMPLATE });
    expect((await blocked()).summary).toContain('is likely to fail');
  });

  test('one finding names every cause', async () => {
    const { region, free, blocked } = await startLaunching({ launchTemplate: TEMPLATE, labels: REFUSED });
    region.launchTemplates.set(TEMPLATE.id, {});
    region.quotas.set(STANDARD, 8);
    free('subnet-a', 0);
    expect(await blocked()).toMatchObject({
      blockers: ['template', 'label', 'addresses', 'quota'],
      summary: expect.stringMatching(/lt-0abc.*node-role.*eu-west-1a.*vCPU/),
    });
  });
});

describe('reads', () => {
  test('a current group raises nothing and costs none, until its control plane moves on', async () => {
    const fields = { releaseVersion: NEWEST, labels: REFUSED, launchTemplate: TEMPLATE };
    const { cluster, blocked, count } = await startLaunching(fields);
    expect(await blocked()).toBeUndefined();
    expect([...READS, 'ec2:DescribeLaunchTemplateVersions'].map(count)).toEqual([0, 0, 0, 0]);
    cluster.version = '1.36';
    expect(await blocked()).toBeDefined();
  });

  test('are made once for a region, and not at all for another check', async () => {
    const { cluster, group, scan, count } = await startLaunching({ launchTemplate: TEMPLATE });
    for (let i = 0; i < 10; i++) cluster.addNodegroup(`g${i}`, { ...group, name: `g${i}` });
    await scan({ checks: ['ami-behind'] });
    expect(READS.map(count)).toEqual([0, 0, 0]);
    await scan();
    expect([...READS, 'ec2:DescribeLaunchTemplateVersions'].map(count)).toEqual([1, 1, 1, 1]);
  });

  test('those that an older policy denies are one note, and the other causes are still judged', async () => {
    const { group, region, server, free, scan } = await startLaunching({ releaseVersion: '1.35.6-20260625' });
    free('subnet-a', 0);
    region.quotas.set(STANDARD, 0);
    server.hooks.push(...READS.map((action) => deny({ action })));
    const result = await scan();
    expect(exitCodeFor(result.report, 'warning')).toBe(0);
    expect(ownNotes(result)).toMatchObject([{ code: 'missing-grant', text: expect.stringMatching(READS.join('.*')) }]);
    group.labels = REFUSED;
    expect((await scan()).findings[0].blockers).toEqual(['label']);
  });

  test.each([
    ['ec2:DescribeSubnets', (action) => intercept(PROXY_PAGE, 403, { action })],
    ['ec2:DescribeLaunchTemplateVersions', (action) => fail({ action }, { status: 400, code: 'Unheard.NotFound' })],
    ['servicequotas:GetServiceQuota', (action) => fail({ action }, { status: 400, code: 'NoSuchResourceException' })],
  ])('a failure of %s is a note, and neither a finding nor a clean result', async (action, fault) => {
    const { server, scan } = await startLaunching({ launchTemplate: TEMPLATE });
    server.hooks.push(fault(action));
    const { findings, unchecked, judged, notes } = await scan({ checks: ['update-blocked'] });
    expect([findings, unchecked, judged.includes(`${WEB}/update-blocked`)]).toEqual([[], [], false]);
    expect(notes).toMatchObject([{ code: 'read-failed', text: expect.stringContaining(action) }]);
  });

  test('Service Quotas gets one short try when it does not answer', async () => {
    const { server, scan, count } = await startLaunching();
    const deadline = new AbortController();
    jest.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
    server.hooks.push(hang({ action: 'servicequotas:*', when: () => (deadline.abort(), true) }));
    expect(ownNotes(await scan())).toMatchObject([{ text: expect.stringContaining('GetServiceQuota timed out') }]);
    expect(count('servicequotas:GetServiceQuota')).toBe(1);
  });
});

test.each(['table', 'html', 'markdown'])('the %s report names the blocker above the command', async (format) => {
  const { free, scan } = await startLaunching();
  free('subnet-b', 0);
  const text = SCAN_FORMATS[format]((await scan()).report, { colour: false });
  expect(text.slice(0, text.indexOf('update-nodegroup-version'))).toMatch(/See update-blocked first/);
});

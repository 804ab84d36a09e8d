import { isBlind } from '../../../lib/rollout/plan';
import { parseChosen } from '../../../lib/rollout/plan/chosen';
import { renderPlanMarkdown } from '../../../lib/rollout/report/markdown';
import { renderPlanTable } from '../../../lib/rollout/report/table';
import { deny } from '../../sandbox/account/faults';
import { A, HOME, startOrganization } from '../../scan/accounts/world';
import { APRIL, NEWEST, REGION } from '../../scan/harness';
import { EARLY_JUNE, JUNE, MAY, planWith, startWaves, updated, WAVES, type World } from './world';

const moves = ({ steps }) => steps.map(({ cluster, nodegroup, to }) => `${cluster}/${nodegroup} ${to}`);
const YESTERDAY = '2026-07-19T09:00:00Z';
const ARM = 'AL2023_ARM_64_STANDARD';

test('the first wave gets the recommended release, and the next what the first runs today', async () => {
  const { region, web } = await startWaves();
  Object.assign(web, { nodes: 12, launchTemplate: { id: 'lt-0abc', version: '3' } });
  region.addCluster('lab').addNodegroup('web', { releaseVersion: APRIL });
  const { plan, first, last } = await planWith();
  expect(moves(first)).toEqual([`staging/web ${NEWEST}`]);
  expect(last.steps).toEqual([
    {
      ...{ account: HOME, region: REGION, cluster: 'prod', resource: 'nodegroup/web', nodegroup: 'web' },
      ...{ from: APRIL, to: JUNE, kubernetesVersion: '1.35', amiType: 'AL2023_x86_64_STANDARD' },
      ...{ createdAt: '2026-01-10T00:00:00.000Z', launchTemplate: web.launchTemplate, nodes: 12, minutes: 80 },
      ...{ fixes: { releases: 5, urgent: [] }, blockers: [], notes: [] },
    },
  ]);
  expect(plan.unmatched).toMatchObject([{ cluster: 'lab', code: 'no-wave' }]);
  expect(isBlind(plan)).toBe(false);
});

test('with no waves there is one', async () => {
  await startWaves();
  const { plan } = await planWith({ settings: { rollout: undefined } });
  expect(plan.waves.map((wave) => [wave.name, moves(wave)])).toEqual([
    ['all', [`prod/web ${NEWEST}`, `staging/web ${NEWEST}`]],
  ]);
  expect(plan.notes).toContainEqual(expect.stringContaining('No waves are configured'));
});

test('a pool is in the first wave that matches, and a third wave follows the second', async () => {
  const { prod } = await startWaves();
  updated(prod, 'canary', MAY, '2026-05-10T00:00:00Z');
  const waves = [WAVES[0], { name: 'canary', match: { resource: 'nodegroup/canary' }, soakDays: 7 }, { name: 'rest' }];
  const { plan } = await planWith({ settings: { rollout: { waves } } });
  expect(plan.waves.map(moves)).toEqual([[`staging/web ${NEWEST}`], [`prod/canary ${JUNE}`], [`prod/web ${MAY}`]]);
});

test('a soak that is set on the wrong wave is pointed out', async () => {
  await startWaves();
  const waves = [
    { ...WAVES[0], soakDays: 0 },
    { ...WAVES[1], soakDays: 3 },
  ];
  const { plan } = await planWith({ settings: { rollout: { waves } } });
  expect(renderPlanMarkdown(plan)).toMatch(/with no soak.*To make wave prod wait, set it on wave staging/s);
});

test('a soak counts from the likely end of the update, to the minute', async () => {
  await startWaves();
  const at = async (now: string) => (await planWith({ now: new Date(now) })).last;
  expect((await at('2026-07-04T09:34:00Z')).held).toMatchObject([
    { code: 'soaking', to: JUNE, until: '2026-07-04T09:35:00.000Z' },
  ]);
  expect(moves(await at('2026-07-04T09:35:00Z'))).toEqual([`prod/web ${JUNE}`]);
});

test.each<[string, (world: World) => unknown, string]>([
  ['has a group that went further yesterday', ({ staging }) => updated(staging, 'new', NEWEST, YESTERDAY), JUNE],
  ['runs two releases', ({ staging }) => updated(staging, 'old', MAY, '2026-05-10T00:00:00Z'), MAY],
  [
    'has an older group with no nodes',
    ({ staging }) => updated(staging, 'idle', MAY, '2026-05-10T00:00:00Z', { nodes: 0 }),
    JUNE,
  ],
  [
    'was created on the release',
    ({ canary }) => Object.assign(canary, { updates: [], createdAt: '2026-07-01T00:00:00Z' }),
    JUNE,
  ],
  [
    'was resized yesterday',
    ({ staging }) => staging.addUpdate('web', { type: 'ConfigUpdate', createdAt: YESTERDAY }),
    JUNE,
  ],
  [
    'failed before it succeeded',
    ({ staging }) => staging.addUpdate('web', { status: 'Failed', createdAt: '2026-06-30T00:00:00Z' }),
    JUNE,
  ],
  [
    'has a fresh Karpenter node on it',
    ({ staging, image }) => Object.assign(staging.addKarpenterNode('spot', image(JUNE)), { launchedAt: YESTERDAY }),
    JUNE,
  ],
  [
    'is sick on another image type',
    ({ staging }) => updated(staging, 'arm', JUNE, YESTERDAY, { amiType: ARM, status: 'DEGRADED' }),
    JUNE,
  ],
  [
    'is current',
    ({ canary }) =>
      Object.assign(canary, { releaseVersion: NEWEST }).updates.forEach(
        (update) => (update.createdAt = '2026-07-15T00:00:00Z'),
      ),
    NEWEST,
  ],
])('prod moves when staging %s', async (_, change, to) => {
  change(await startWaves());
  expect(moves((await planWith()).last)).toEqual([`prod/web ${to}`]);
});

test.each<[string, (world: World) => unknown, string, string]>([
  [
    'has a group that reached the release yesterday',
    ({ staging }) => updated(staging, 'new', JUNE, YESTERDAY),
    'soaking',
    'on 2026-07-22 at 09:35 UTC',
  ],
  ['is degraded', ({ canary }) => (canary.status = 'DEGRADED'), 'earlier-wave-unhealthy', 'is DEGRADED'],
  [
    'has a health issue',
    ({ canary }) => canary.issues.push({ code: 'AccessDenied', message: '' }),
    'earlier-wave-unhealthy',
    'AccessDenied',
  ],
  [
    'failed a later update',
    ({ staging }) => staging.addUpdate('web', { status: 'Failed', createdAt: '2026-07-10T00:00:00Z' }),
    'earlier-wave-unhealthy',
    'failed its update of 2026-07-10',
  ],
  [
    'had one cancelled',
    ({ staging }) => staging.addUpdate('web', { status: 'Cancelled', createdAt: '2026-07-10T00:00:00Z' }),
    'earlier-wave-unhealthy',
    'has not finished',
  ],
  [
    'has no update that explains its release',
    ({ canary }) => (canary.updates = []),
    'soak-unknown',
    'does not show since when',
  ],
  [
    'hides its updates',
    ({ server }) => server.hooks.push(deny({ action: 'eks:ListUpdates', resource: '/staging/' })),
    'soak-unknown',
    'eks:ListUpdates',
  ],
  [
    'has an unreadable group',
    ({ server, staging }) => [staging.addNodegroup('x'), server.hooks.push(deny({ resource: 'staging/x' }))],
    'earlier-wave-unread',
    'staging nodegroup/x',
  ],
  [
    'has a pool on an unknown image',
    ({ staging }) => staging.addKarpenterNode('spot', 'ami-0dead'),
    'earlier-wave-unread',
    'karpenter/spot',
  ],
  [
    'has only another image type',
    ({ canary }) => (canary.amiType = ARM),
    'no-counterpart',
    'no pool with AL2023_x86_64_STANDARD on Kubernetes 1.35',
  ],
  [
    'has only another minor',
    ({ canary }) => Object.assign(canary, { version: '1.34', releaseVersion: '1.34.9-20260625' }),
    'no-counterpart',
    'Kubernetes 1.35',
  ],
  [
    'has a left-over node, of whose release only the date is known',
    ({ staging, image }) =>
      Object.assign(staging.addManagedNode('web', image(MAY)), { launchedAt: '2026-05-10T00:00:00Z' }),
    'release-unconfirmed',
    'release 20260505 only by its full name',
  ],
  ['is being updated', ({ canary }) => (canary.status = 'UPDATING'), 'earlier-wave-unhealthy', 'is UPDATING'],
  ['matches nothing', ({ staging }) => (staging.tags = { env: 'Staging' }), 'no-counterpart', 'no pool at all'],
  ['has no nodes', ({ canary }) => (canary.nodes = 0), 'no-counterpart', 'no running node'],
  [
    'runs a release that SSM took back',
    ({ account }) => account.rollBackTo('2026-06-20'),
    'release-withdrawn',
    'recalled',
  ],
])('prod is held when staging %s', async (_, change, code, reason) => {
  change(await startWaves());
  const { plan, last } = await planWith();
  expect(last).toMatchObject({ steps: [], held: [{ code, reason: expect.stringContaining(reason) }] });
  expect(isBlind(plan)).toBe(['soak-unknown', 'earlier-wave-unread', 'release-unconfirmed'].includes(code));
});

test('a gap holds nothing if it cannot be in the earlier wave', async () => {
  const { region, server } = await startWaves();
  region.addCluster('shop', { tags: { env: 'prod' } });
  server.hooks.push(deny({ action: 'eks:ListNodegroups', resource: 'shop' }));
  const { plan, last } = await planWith();
  expect([moves(last), isBlind(plan)]).toEqual([[`prod/web ${JUNE}`], true]);
});

test('no pool goes back, not even one of which only some nodes are past the release', async () => {
  const { prod, web, image } = await startWaves();
  web.releaseVersion = NEWEST;
  updated(prod, 'level', JUNE, YESTERDAY);
  for (const release of [APRIL, NEWEST]) prod.addKarpenterNode('spot', image(release));
  const { last } = await planWith();
  expect(last).toMatchObject({ steps: [], held: [], current: [{ code: 'level' }, { code: 'current' }] });
  expect(last.leftToOwner).toEqual([expect.not.objectContaining({ pin: expect.anything() })]);
});

test('a release must exist in the region of the group', async () => {
  const { account, image, region } = await startWaves();
  const virginia = account.region('us-east-1');
  updated(virginia.addCluster('us', { tags: { env: 'prod' } }), 'web', APRIL, YESTERDAY);
  virginia.images.delete(
    virginia.imageId({ amiType: 'AL2023_x86_64_STANDARD', kubernetesVersion: '1.35', releaseVersion: JUNE }),
  );
  // Here staging shows that it exists.
  region.images.delete(image(JUNE));
  const { last } = await planWith({ regions: [REGION, 'us-east-1'] });
  expect(last).toMatchObject({ steps: [{ cluster: 'prod' }], held: [{ cluster: 'us', code: 'release-not-offered' }] });
});

test('whatever is not a plain managed group gets the value to pin', async () => {
  const { prod, web, image } = await startWaves();
  const launchTemplate = { id: 'lt-0abc', version: '7' };
  web.tags = { 'aws:cloudformation:stack-id': 'arn:aws:cloudformation:eu-west-1:1:stack/nodes/abc' };
  prod.addNodegroup('ctl', { releaseVersion: APRIL, tags: { ...web.tags, 'alpha.eksctl.io/nodegroup-name': 'ctl' } });
  prod.addNodegroup('capi', {
    releaseVersion: APRIL,
    tags: { 'sigs.k8s.io/cluster-api-provider-aws/cluster/prod': 'owned' },
  });
  prod.addNodegroup('pinned', { amiType: 'CUSTOM', releaseVersion: image(APRIL), launchTemplate });
  prod.addKarpenterNode('spot', image(APRIL));
  prod.addSelfManagedNode('asg', image(APRIL));
  const { last } = await planWith();
  expect(last.steps).toEqual([]);
  expect(last.leftToOwner.map(({ code, pin }) => [code, pin])).toEqual([
    ['karpenter', 'al2023@v20260625'],
    ['cluster-api', JUNE],
    ['eksctl', JUNE],
    ['custom-image', image(JUNE)],
    ['cloudformation', JUNE],
    ['self-managed', image(JUNE)],
  ]);
  expect((await planWith({ settings: { fixStyle: 'iac' } })).first).toMatchObject({
    steps: [],
    leftToOwner: [{ code: 'iac', pin: NEWEST }],
  });
});

test("a template that sets the wave's image already is left as it is", async () => {
  const { region, prod, image } = await startWaves();
  prod.addSelfManagedNode('asg', image(APRIL), { 'aws:ec2launchtemplate:version': '1' });
  region.launchTemplates.set('lt-0a1b2c3d4e5f60718', { 1: { imageId: image(JUNE) } });
  expect((await planWith()).last.leftToOwner).toMatchObject([{ to: JUNE, advice: expect.stringMatching(/^Leave /) }]);
});

test('Windows follows its own releases', async () => {
  const { account, staging, prod } = await startWaves();
  const amiType = 'WINDOWS_CORE_2022_x86_64';
  const [may, june] = ['05', '06', '07'].map((month) => {
    const releaseVersion = `1.35-2026.${month}.12`;
    account.publish({ amiType, kubernetesVersion: '1.35', releaseVersion, date: `2026-${month}-12` });
    return releaseVersion;
  });
  updated(staging, 'win', june, '2026-07-01T00:00:00Z', { amiType });
  prod.addNodegroup('win', { amiType, releaseVersion: may });
  expect(moves((await planWith()).last)).toContain(`prod/win ${june}`);
  expect(moves((await planWith({ release: ['2026.07.12'] })).last)).toEqual(['prod/win 1.35-2026.07.12']);
});

test('an alias waits until each of its architectures is proved', async () => {
  const { prod, image } = await startWaves();
  for (const id of [image(APRIL), image(APRIL, ARM)]) prod.addKarpenterNode('spot', id);
  expect((await planWith()).last.held).toMatchObject([{ resource: 'karpenter/spot', code: 'no-counterpart' }]);
});

test("where only Karpenter's nodes run the release, a managed group is held and a NodePool is told why", async () => {
  const { staging, prod, image } = await startWaves();
  const node = Object.assign(staging.addKarpenterNode('spot', image(MAY)), { launchedAt: '2026-05-10T00:00:00Z' });
  prod.addKarpenterNode('spot', image(APRIL));
  const { plan, last } = await planWith();
  expect(last).toMatchObject({
    steps: [],
    held: [{ resource: 'nodegroup/web', code: 'health-unknown' }],
    leftToOwner: [{ pin: 'al2023@v20260505' }],
    notes: [
      expect.stringContaining('the oldest counts: 20260505, on staging karpenter/spot'),
      expect.stringContaining('EKS does not report the health of staging karpenter/spot'),
    ],
  });
  expect(isBlind(plan)).toBe(true);
  node.launchedAt = YESTERDAY;
  expect((await planWith()).last.held).toMatchObject([{ resource: 'karpenter/spot', code: 'soaking' }, {}]);
});

test('an EC2NodeClass is not pinned behind any of its NodePools, nor across waves without a word', async () => {
  const { staging, prod, image } = await startWaves();
  prod.addKarpenterNode('stuck', image(APRIL));
  prod.addKarpenterNode('fresh', image(NEWEST));
  prod.addKarpenterNode('apart', image(APRIL), { 'karpenter.k8s.aws/ec2nodeclass': 'other' });
  staging.addKarpenterNode('trial', image(JUNE));
  staging.addKarpenterNode('live', image(JUNE), { env: 'prod' });
  const { first, last } = await planWith();
  expect(last.leftToOwner.map(({ resource, pin }) => [resource, pin])).toEqual([
    ['karpenter/apart', 'al2023@v20260625'],
    ['karpenter/stuck', undefined],
  ]);
  expect(first.notes).toEqual([expect.stringContaining('shares EC2NodeClass default with karpenter/live')]);
});

test('an empty region is not called patched', async () => {
  await startWaves();
  const { plan } = await planWith({ regions: ['us-east-1'] });
  expect(renderPlanMarkdown(plan)).toMatch(/No node pool was found.*No cluster was seen in us-east-1/s);
});

test('a step names its blockers, and a snoozed, dying or ended group is held', async () => {
  const { prod, web } = await startWaves();
  web.labels = { 'node-role.kubernetes.io/worker': '' };
  prod.addNodegroup('frozen', { releaseVersion: APRIL });
  prod.addNodegroup('gone', { releaseVersion: APRIL, status: 'DELETING' });
  prod.addNodegroup('old', { amiType: 'AL2_x86_64', version: '1.32', releaseVersion: '1.32.9-20251209' });
  const snoozes = [{ match: { resource: 'nodegroup/frozen' }, until: '2026-08-01', reason: 'Audit [x](y) @all' }];
  const { plan, last } = await planWith({ settings: { snoozes } });
  expect(last.steps).toMatchObject([{ blockers: [{ check: 'update-blocked' }] }]);
  expect(last.held.map(({ code }) => code)).toEqual(['snoozed', 'not-active', 'end-of-life']);
  const table = renderPlanTable(plan, { width: 80, colour: false });
  expect(table).toContain(`UPDATE    ${APRIL} → ${JUNE}\n          5 releases newer\n`);
  expect(table).toContain('BLOCKED     prod nodegroup/web  3 nodes, about 35m');
  expect(table.split('\n').filter(({ length }) => length > 80)).toEqual([
    expect.stringMatching(/^ +aws eks update-nodegroup-config .* removeLabels=\S+$/),
  ]);
  const ticket = renderPlanMarkdown(plan);
  expect(ticket).toContain(`- [ ] **prod nodegroup/web** · ${HOME} · ${REGION}: ${APRIL} → ${JUNE}`);
  expect(ticket).not.toMatch(/\[x\]\(y\)|@all/);
  const emergency = await planWith({ settings: { snoozes }, release: [NEWEST] });
  expect(emergency.last.steps[0]).toMatchObject({ nodegroup: 'frozen', notes: [expect.stringContaining('snooze')] });
});

describe('flags that narrow the steps', () => {
  test('still read the earlier wave, in any configured region', async () => {
    const { account } = await startWaves();
    updated(
      account.region('us-east-1').addCluster('qa', { tags: { env: 'staging' } }),
      'web',
      MAY,
      '2026-05-10T00:00:00Z',
    );
    const { plan } = await planWith({ cluster: ['prod'], settings: { regions: [REGION, 'us-east-1'] } });
    expect(plan.waves.map(moves)).toEqual([[], [`prod/web ${MAY}`]]);
    await expect(planWith({ cluster: ['qa'], settings: { regions: [REGION, 'us-east-1'] } })).rejects.toThrow(
      'No cluster in eu-west-1 matches "qa"',
    );
  });

  test('and in any configured account, which holds the next wave if it cannot be read', async () => {
    const { organization, add, server } = await startOrganization();
    add(HOME).cluster.tags = { env: 'prod' };
    const { cluster } = add(A);
    cluster.tags = { env: 'staging' };
    updated(cluster, 'web', JUNE, '2026-07-01T00:00:00Z');
    const options = { watched: { accounts: [HOME] }, settings: { accounts: 'all' as const } };
    expect((await planWith(options)).plan.waves.map(moves)).toEqual([[], [`prod/web ${JUNE}`]]);
    server.hooks.push(deny({ action: 'sts:AssumeRole' }));
    const { plan, last } = await planWith(options);
    expect([last.held, isBlind(plan)]).toMatchObject([[{ reason: expect.stringContaining(`account ${A}`) }], true]);
    expect(organization.sessions.size).toBe(1);
  });

  test('a wave that names a place outside the scan is not seen in full', async () => {
    await startWaves();
    const waves = [{ name: 'staging', match: { region: [REGION, 'us-east-1'], cluster: 'staging' } }, { name: 'prod' }];
    expect((await planWith({ settings: { rollout: { waves } } })).last.held[0]?.reason).toContain(
      'region us-east-1 was not scanned',
    );
  });
});

describe('--release', () => {
  test('skips the soak on every minor and family, and never goes back', async () => {
    const { account, prod, staging } = await startWaves();
    const line = { amiType: 'BOTTLEROCKET_x86_64', kubernetesVersion: '1.35' };
    const builds = ['1.60.0-aaaaaaa1', '1.61.0-aaaaaaa2', '1.62.0-aaaaaaa3'];
    builds.forEach((releaseVersion, i) => account.publish({ ...line, releaseVersion, date: `2026-0${i + 5}-01` }));
    prod.addNodegroup('rocket', { amiType: line.amiType, releaseVersion: builds[0] });
    prod.addNodegroup('older', { version: '1.34', releaseVersion: '1.34.6-20260415' });
    staging.nodegroups.get('web')!.status = 'DEGRADED';

    const newest = await planWith({ release: [NEWEST] });
    expect(moves(newest.last)).toEqual(['prod/older 1.34.9-20260714', `prod/web ${NEWEST}`]);
    expect(newest.last.held).toMatchObject([{ resource: 'nodegroup/rocket', code: 'not-in-release' }]);

    const older = await planWith({ release: [EARLY_JUNE, 'v1.61.0'] });
    expect(older.plan.waves.map(moves)).toEqual([[], [`prod/rocket ${builds[1]}`, `prod/web ${EARLY_JUNE}`]]);
    // Offline, nothing gives the patch version for 1.34.
    expect(older.last.held).toMatchObject([{ resource: 'nodegroup/older', code: 'release-unconfirmed' }]);
  });

  test.each([
    ['20260506', 'no such release for any of these pools. The newest are 20260714, 20260625 and 20260618'],
    ['1.62.0', 'no pool of any wave here runs Bottlerocket'],
    ['1.35.9-20260714', `calls that release ${NEWEST}`],
  ])('%s is refused once the fleet is known', async (release, message) => {
    await startWaves();
    await expect(planWith({ release: [release] })).rejects.toThrow(message);
  });

  test.each([[['latest']], [['']], [['1.35']], [['ami-0abc']], [['20260231']], [['20260505', 'v20260714']]])(
    '%j is refused at once',
    (typed) => {
      expect(() => parseChosen(typed)).toThrow(/^--release /);
    },
  );
});

import fc from 'fast-check';
import { DAY } from '../../lib/model/time';
import { SAMPLE_DATE } from '../sandbox/account';
import { autoScalingGroupOf } from '../sandbox/account/eks';
import { deny, fail } from '../sandbox/account/faults';
import { AMI_CHECKS, APRIL, JANUARY, NEWEST, startCurrent, WEB } from './harness';

const checks = [...AMI_CHECKS, 'auto-mode-age'];
const daysAgo = (days) => new Date(SAMPLE_DATE.getTime() - days * DAY).toISOString();

describe('a managed group', () => {
  test('that declares the recommended release is as old as its oldest instance', async () => {
    const { cluster, image, scan } = await startCurrent();
    for (const [i, release] of [JANUARY, APRIL, JANUARY].entries())
      cluster.addManagedNode('web', image(release)).id = `i-${i}`;
    const { findings, inventory } = await scan();
    const facts = { resource: 'nodegroup/web', current: '1.35-20260114', recommended: NEWEST, daysBehind: 185 };
    expect([findings, inventory[1]]).toMatchObject([[{ check: 'ami-behind', severity: 'critical', ...facts }], facts]);
    expect(findings[0].notes).toEqual([
      expect.stringMatching(`^2 of its 6 nodes run .*v20260114, though the group declares ${NEWEST}`),
    ]);
    expect(findings[0].fix).toMatch(/needs no change.*drain and replace.*i-0, i-2\./);
  });

  test('that is behind itself is mended by its update, and stays behind though its instances are new', async () => {
    const { cluster, image, scan } = await startCurrent({ releaseVersion: APRIL, nodes: 0 });
    const node = cluster.addManagedNode('web', image(JANUARY));
    const fix = expect.stringMatching(`^aws eks update-nodegroup-version .* ${NEWEST}$`);
    expect((await scan()).findings).toMatchObject([{ daysBehind: 185, fix }]);
    node.imageId = image(NEWEST);
    expect((await scan()).findings).toMatchObject([{ daysBehind: 88, fix }]);
  });

  test('has the skew of its instances, and is not told to replace them while it updates', async () => {
    const { cluster, image, scan } = await startCurrent({ status: 'UPDATING' });
    cluster.addManagedNode('web', image('1.33.13-20260714'));
    expect((await scan()).findings).toMatchObject([
      { check: 'version-skew', current: '1.33', fix: expect.stringContaining('Let that finish') },
    ]);
  });

  test('whose instances cannot be named is judged by what it declares, with a note', async () => {
    const { cluster, scan } = await startCurrent({ nodes: 0 });
    cluster.addManagedNode('web', 'ami-0dead').id = 'i-1';
    const result = await scan({ checks });
    expect(result).toMatchObject({ findings: [], unchecked: [], notes: [{ code: 'unnamed-image', names: ['i-1'] }] });
    expect(result.judged).toContain(`${WEB}/ami-behind`);
  });

  test('with one such instance among others is unchecked, unless only the grant to name it is missing', async () => {
    const { cluster, scan, server } = await startCurrent();
    cluster.addManagedNode('web', 'ami-0dead');
    expect((await scan({ checks })).unchecked).toMatchObject([{ resource: 'nodegroup/web' }]);
    server.hooks.push(deny({ action: 'ec2:DescribeInstanceImageMetadata' }));
    expect(await scan({ checks })).toMatchObject({
      unchecked: [],
      notes: [{ code: 'missing-grant' }, { code: 'unnamed-image' }],
    });
  });

  test('can open an alert while its instances are out of reach, but not end one', async () => {
    const { group, scan, server } = await startCurrent();
    server.hooks.push(fail({ action: 'ec2:DescribeInstances' }));
    expect((await scan({ checks })).judged).not.toContain(`${WEB}/ami-behind`);
    group.releaseVersion = APRIL;
    expect((await scan({ checks })).judged).toContain(`${WEB}/ami-behind`);
  });
});

describe('the instances of a deleted cluster', () => {
  async function startDeleted() {
    const world = await startCurrent();
    world.region.addCluster('old').addKarpenterNode('spot', world.image(JANUARY)).id = 'i-0left';
    world.region.deleteCluster('old');
    return world;
  }
  const note = {
    cluster: 'old',
    code: 'deleted-cluster',
    names: ['i-0left'],
    text: expect.stringContaining('i-0left'),
  };

  test('are named, even when the region has no cluster left', async () => {
    const { region, scan } = await startDeleted();
    expect((await scan({ checks })).notes).toMatchObject([note]);
    region.deleteCluster('prod');
    expect(await scan()).toMatchObject({ notes: [note], unchecked: [] });
  });

  test('are not claimed after a listing that failed, or in a scan of other clusters', async () => {
    const { region, scan, server } = await startDeleted();
    expect((await scan({ checks, cluster: 'prod' })).notes).toEqual([]);
    for (let i = 0; i < 100; i++) region.addCluster(`c${i}`);
    server.hooks.push(deny({ action: 'eks:ListClusters', when: (_, { url }) => url.searchParams.has('nextToken') }));
    expect((await scan({ checks: ['ami-age'] })).notes).toEqual([]);
  });

  test('need a grant that a region without clusters may lack', async () => {
    const { region, scan, server } = await startDeleted();
    region.deleteCluster('prod');
    server.hooks.push(deny({ action: 'ec2:*' }));
    expect(await scan()).toMatchObject({ unchecked: [], notes: [{ code: 'missing-grant' }] });
  });
});

test('a stopped instance in a warm pool is reported, and only it must go', async () => {
  const { cluster, image, scan } = await startCurrent();
  const running = cluster.addSelfManagedNode('workers', image(NEWEST));
  Object.assign(cluster.addSelfManagedNode('workers', image(JANUARY)), { id: 'i-0warm', state: 'stopped' });
  const { findings, inventory } = await scan({ checks });
  expect(findings).toMatchObject([
    {
      resource: 'self-managed/workers',
      daysBehind: 185,
      notes: [expect.stringContaining('warm pool holds 1 stopped')],
    },
  ]);
  expect([findings[0].fix, inventory[2].nodes]).toEqual([
    expect.stringContaining("Terminate the warm pool's i-0warm"),
    1,
  ]);
  running.imageId = image(APRIL);
  expect((await scan({ checks })).findings[0].fix).toContain(`Set the image to ${image(NEWEST)}`);
});

test('an Auto Mode node that has outlived its 21 days is a warning with its age', async () => {
  const { cluster, scan } = await startCurrent();
  cluster.autoMode = ['system'];
  cluster.addAutoModeNode('system', daysAgo(21));
  for (const days of [2, 90, 30]) cluster.addAutoModeNode('gpu', daysAgo(days));
  const { findings, judged } = await scan();
  expect(findings).toMatchObject([
    {
      check: 'auto-mode-age',
      resource: 'auto-mode/gpu',
      severity: 'warning',
      daysBehind: 90,
      notes: [expect.stringContaining('2 of its 3')],
    },
  ]);
  expect(findings[0].fix).toMatch(/--nodegroup gpu --by karpenter$/);
  expect(judged).toContainEqual(expect.stringContaining('auto-mode/system'));
});

test('every instance of a generated fleet shows in a finding, a gap or a note', async () => {
  const { region, image, bake, scan, server } = await startCurrent();
  // Each is overdue or cannot be judged, so that silence about an instance is always wrong.
  const images = [
    image(JANUARY),
    image('1.32.9-20251209', 'AL2_x86_64'),
    bake('golden', image(APRIL)),
    bake('untraced'),
    bake('withdrawn', undefined, { createdAt: daysAgo(100), withdrawn: true }),
    'ami-0dead',
    undefined,
  ];
  const maybe = (...values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });
  const plans = fc.record({
    fate: fc.constantFrom('alive', 'alive', 'alive', 'deleted', 'cluster/', 'nodegroup/'),
    joinedBy: fc.subarray(['aws:eks:cluster-name', 'eks:eks-cluster-name', 'eks:cluster-name', 'owned', 'shared'], {
      minLength: 1,
      maxLength: 2,
    }),
    role: fc.dictionary(
      fc.constantFrom(
        'eks:nodegroup-name',
        'karpenter.sh/nodepool',
        'karpenter.sh/provisioner-name',
        'eks:kubernetes-node-pool-name',
      ),
      fc.constantFrom('web', 'other'),
      { maxKeys: 1 },
    ),
    group: maybe('workers', 'managed'),
    managed: fc.constantFrom(false, false, false, true),
    state: fc.constantFrom('running', 'running', 'pending', 'stopped', 'stopping'),
    imageId: fc.constantFrom(...images),
  });
  const fleet = fc.sample(plans, { seed: 11, numRuns: 150 }).map((plan, i) => {
    const name = `c${i}x`;
    const cluster = region.addCluster(name);
    cluster.addNodegroup('web', { releaseVersion: NEWEST, nodes: i % 2 });
    const tags = { ...plan.role };
    for (const key of plan.joinedBy)
      Object.assign(tags, key.includes(':') ? { [key]: name } : { [`kubernetes.io/cluster/${name}`]: key });
    if (plan.group)
      tags['aws:autoscaling:groupName'] = plan.group === 'managed' ? autoScalingGroupOf(name, 'web') : plan.group;
    cluster.instances.push({ ...plan, launchedAt: daysAgo(90), tags });
    if (plan.fate === 'deleted') region.deleteCluster(name);
    if (plan.fate.endsWith('/')) server.hooks.push(deny({ resource: plan.fate + name }));
    return { name, ...plan };
  });

  const { findings, unchecked, notes = [] } = await scan({ checks });
  const said = [...findings.filter(({ severity }) => severity !== 'info'), ...unchecked, ...notes];
  expect(fleet.filter(({ name }) => !said.some(({ cluster }) => cluster === name))).toEqual([]);
  // The fleet reaches every way of accounting for an instance.
  expect(new Set(findings.map(({ resource }) => resource.split('/')[0]))).toEqual(
    new Set(['nodegroup', 'karpenter', 'self-managed', 'auto-mode']),
  );
  expect(new Set(notes.map(({ code }) => code))).toEqual(
    new Set([
      'deleted-cluster',
      'other-kubernetes',
      'not-joined',
      'stopped-instances',
      'unknown-lineage',
      'unnamed-image',
    ]),
  );
});

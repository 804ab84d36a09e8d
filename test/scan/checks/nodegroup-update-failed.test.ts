import { EMPTY_UPDATE_CACHE } from '../../../lib/model/scan';
import { HOUR } from '../../../lib/model/time';
import { SAMPLE_DATE } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';
import { only, startWithGroup as startWithEveryCheck, WEB } from '../harness';

const { startWithGroup } = only('nodegroup-update-failed');
const ID = `${WEB}/nodegroup-update-failed`;
const NODE = 'ip-10-0-1-23.eu-west-1.compute.internal';
const errors = [{ code: 'PodEvictionFailure', message: 'Reached max retries', resourceIds: [NODE] }];
const failed = { createdAt: '2026-07-02T09:00:00Z', status: 'Failed' as const, errors };
const after = (hours) => new Date(SAMPLE_DATE.getTime() + hours * HOUR);

function addPast(cluster, group, count) {
  for (let day = 10; day < 10 + count; day++) cluster.addUpdate(group, { createdAt: `2026-03-${day}T00:00:00Z` });
}

/** Answers so many calls for history, and stops the scan once so many more are waiting. */
async function scanWithin(calls, { server, scan }, options, waiting = 1) {
  const stop = new AbortController();
  let left = calls;
  server.hooks.push((call, _request, next) => {
    if (!call.action.includes('Update') || left-- > 0) return next();
    if (left === -waiting) stop.abort();
    return new Promise(() => {});
  });
  const result = await scan({ ...options, signal: stop.signal });
  server.hooks.pop();
  return { ...result, updateCache: result.updateCache && JSON.parse(JSON.stringify(result.updateCache)) };
}

test('D1: a failed update names its error and its node, wherever the listing puts it, and leads to the drain', async () => {
  const { cluster, group, scan } = await startWithGroup();
  addPast(cluster, 'web', 11);
  const update = cluster.addUpdate('web', failed);
  for (const id of ['0-first', '8-between', 'z-last']) {
    update.id = id;
    expect((await scan()).findings).toMatchObject([
      {
        severity: 'warning',
        summary: `the last update failed on 2026-07-02: PodEvictionFailure on ${NODE}`,
        nodes: [NODE],
        fix: `patchwatch drain --context arn:aws:eks:eu-west-1:111122223333:cluster/prod --nodegroup ${group.name}`,
        fixKind: 'command',
      },
    ]);
  }
});

test.each([
  [{ status: 'Successful' }, 0],
  [{ status: 'InProgress' }, 0],
  [{ status: 'Cancelled' }, 0],
  [{ type: 'ConfigUpdate' }, 1],
] as const)('a failure followed by %j makes %i findings', async (later, count) => {
  const { cluster, scan } = await startWithGroup();
  cluster.addUpdate('web', failed);
  cluster.addUpdate('web', { createdAt: '2026-07-03T09:00:00Z', ...later });
  const { findings, judged } = await scan();
  expect([findings.length, judged]).toEqual([count, [ID]]);
});

test('a failed change of size is no failed update, and a subnet is no node', async () => {
  const { cluster, scan } = await startWithGroup();
  const update = cluster.addUpdate('web', { ...failed, type: 'ConfigUpdate' });
  expect((await scan()).findings).toEqual([]);
  Object.assign(update, {
    type: 'VersionUpdate',
    errors: [{ code: 'InsufficientFreeAddresses', resourceIds: ['subnet-1'] }],
  });
  expect((await scan()).findings).toMatchObject([
    { nodes: undefined, notes: ['InsufficientFreeAddresses (subnet-1)'] },
  ]);
});

describe('a group that is not overdue', () => {
  const RECENT = { releaseVersion: '1.35.6-20260625' };

  test.each([
    ['6 days behind', RECENT],
    ['a minor behind its control plane', { version: '1.34', releaseVersion: '1.34.9-20260714' }],
    ['on a new image of its own', { amiType: 'CUSTOM', releaseVersion: 'ami-0c0' }],
  ])('shows its failed update at once when it is %s', async (_, fields) => {
    const { cluster, region, scan } = await startWithGroup(fields);
    region.addImage({ id: 'ami-0c0', name: 'golden', createdAt: '2026-07-15T00:00:00Z' });
    cluster.addUpdate('web', {
      ...failed,
      createdAt: '2026-07-19T09:00:00Z',
      errors: [{ code: 'NodeCreationFailure', message: '' }],
    });
    expect((await scan()).findings).toMatchObject([
      { severity: 'warning', summary: 'the last update failed on 2026-07-19: NodeCreationFailure' },
    ]);
  });

  test('waits its turn behind the overdue ones', async () => {
    const world = await startWithGroup();
    for (let i = 0; i < 16; i++) world.cluster.addNodegroup(`a${i}`, RECENT);
    await world.scan();
    const asked = world.server.calls.filter(({ action }) => action === 'eks:ListUpdates');
    expect(asked.slice(0, 16).map(({ resources }) => resources[0])).toContainEqual(expect.stringContaining('/web/'));
  });

  test('makes a missing grant one note, and a lack of time another, but neither a gap', async () => {
    const world = await startWithGroup(RECENT);
    const { updateCache } = await world.scan({ updateCache: EMPTY_UPDATE_CACHE });
    const starved = await scanWithin(0, world, { updateCache, now: after(24) });
    expect(starved).toMatchObject({ unchecked: [], judged: [], notes: [{ code: 'updates-unread' }] });
    world.cluster.addNodegroup('api', RECENT);
    world.server.hooks.push(deny({ action: 'eks:ListUpdates' }));
    const notes = [{ code: 'missing-grant', text: 'eks:ListUpdates is denied, so failed updates are not seen.' }];
    expect(await world.scan()).toMatchObject({ unchecked: [], judged: [], notes });
  });
});

test('a group on the recommended release is judged clean without a call', async () => {
  const { cluster, scan, count } = await startWithGroup({ releaseVersion: '1.35.6-20260714' });
  cluster.addUpdate('web', failed);
  expect(await scan()).toMatchObject({ findings: [], judged: [ID] });
  expect(count('eks:ListUpdates')).toBe(0);
});

test('the AMI reads come first, and history last', async () => {
  const { cluster, server, scan } = await startWithEveryCheck();
  cluster.addAddon('coredns', 'v1.13.2-eksbuild.11');
  await scan();
  const actions = server.calls.map(({ action }) => action);
  expect(actions.lastIndexOf('ec2:DescribeImages')).toBeLessThan(actions.indexOf('eks:ListAddons'));
  expect(actions.at(-1)).toBe('eks:ListUpdates');
});

test('with no cache, history that there was no time for is unchecked', async () => {
  expect(await scanWithin(0, await startWithGroup(), {})).toMatchObject({
    judged: [],
    unchecked: [{ reason: 'the scan stopped before this was read' }],
    updateCache: undefined,
  });
});

describe('with a cache', () => {
  test('a finished update is described once, and a running one until it ends', async () => {
    const { cluster, scan, count } = await startWithGroup();
    addPast(cluster, 'web', 11);
    const update = cluster.addUpdate('web', { ...failed, status: 'InProgress' });
    const first = await scan({ updateCache: EMPTY_UPDATE_CACHE });
    update.status = 'Failed';
    const second = await scan({ updateCache: first.updateCache });
    const third = await scan({ updateCache: second.updateCache });
    expect([first, second, third].map(({ findings }) => findings.length)).toEqual([0, 1, 1]);
    expect(count('eks:DescribeUpdate')).toBe(13);
    expect(JSON.stringify(third.updateCache).length).toBeLessThan(500);
  });

  test('an unread group keeps its last verdict, and is unchecked only after 24 hours', async () => {
    const world = await startWithGroup();
    world.cluster.addUpdate('web', failed);
    const { updateCache, findings } = await world.scan({ updateCache: EMPTY_UPDATE_CACHE });
    const waiting = await scanWithin(0, world, { updateCache, now: after(23) });
    expect(waiting).toMatchObject({ findings: [{ summary: findings[0].summary }], unchecked: [], judged: [] });
    const starved = await scanWithin(0, world, { updateCache: waiting.updateCache, now: after(24) });
    expect(starved.unchecked).toMatchObject([{ reason: expect.stringContaining('24 hours') }]);
  });

  test('a denial is unchecked at once', async () => {
    const { server, scan } = await startWithGroup();
    server.hooks.push(deny({ action: 'eks:ListUpdates' }));
    expect((await scan({ updateCache: EMPTY_UPDATE_CACHE })).unchecked).toMatchObject([
      { reason: 'eks:ListUpdates is denied' },
    ]);
  });

  test('every group gets its turn, though no scan has time for all', async () => {
    const world = await startWithGroup();
    for (let i = 0; i < 47; i++) world.cluster.addNodegroup(`g${i}`, { releaseVersion: '1.35.3-20260415' });
    let updateCache = EMPTY_UPDATE_CACHE;
    const turns: string[][] = [];
    for (let hours = 0; hours <= 30; hours += 6) {
      const result = await scanWithin(20, world, { updateCache, now: after(hours) }, 16);
      expect(result.unchecked).toEqual([]);
      turns.push(result.judged);
      updateCache = result.updateCache;
    }
    expect([turns.slice(0, 3), turns.slice(3)].map((three) => new Set(three.flat()).size)).toEqual([48, 48]);
  });

  test('a new group of the same name inherits no failure', async () => {
    const { cluster, group, scan } = await startWithGroup();
    cluster.addUpdate('web', failed);
    const { updateCache } = await scan({ updateCache: EMPTY_UPDATE_CACHE });
    group.updates = [];
    expect(await scan({ updateCache })).toMatchObject({ findings: [], judged: [ID] });
  });

  test('a patched group is forgotten at once, and one out of sight after a week', async () => {
    const { cluster, group, scan } = await startWithGroup();
    const { updateCache } = await scan({ updateCache: EMPTY_UPDATE_CACHE });
    const remembered = async (hours) =>
      Object.keys((await scan({ updateCache, now: after(hours) })).updateCache!.updates).length;
    group.releaseVersion = '1.35.6-20260714';
    expect(await remembered(6)).toBe(0);
    cluster.nodegroups.clear();
    expect([await remembered(6), await remembered(7 * 24)]).toEqual([1, 0]);
  });
});

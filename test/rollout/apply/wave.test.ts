import { MINUTE, SECOND } from '../../../lib/model/time';
import { MIDDLE, NEWER, nodeOf, OLD, stuckOn, TARGET } from './fleet';
import { startWorld } from './world';

const EVICTION = { code: 'PodEvictionFailure', message: 'Reached max retries', resourceIds: ['web-1'] };
const skipDrainCheck = true;

test('it updates each group in turn with both versions and a token, and a second run changes nothing', async () => {
  const { apply, history, requests } = await startWorld(['prod/web', 'prod/batch'], ({ groups, region }) => {
    groups['prod/batch'].launchTemplate = { id: 'lt-0abc', version: '7' };
    region.launchTemplates.set('lt-0abc', { 7: {} });
  });
  const { code, output, onTerminal } = await apply({ answer: 'y' });
  expect(onTerminal).toContain(`prod · eu-west-1\n  update  web    ${OLD} → ${TARGET}`);
  expect(onTerminal).toContain('To update: 2 groups in 1 cluster, which had 2 nodes when planned.');
  expect(onTerminal).toContain('Update 2 node groups of wave prod in account 111122223333? [y/N]');
  expect(output).toContain('Wave prod is done: 2 of 2 groups at the target (2 updated).');
  expect(code).toBe(0);
  expect(history).toEqual(['start prod/web', 'Successful prod/web', 'start prod/batch', 'Successful prod/batch']);
  const sent = { version: '1.35', releaseVersion: TARGET, clientRequestToken: expect.stringMatching(/^[\w-]{36}$/) };
  expect(requests).toEqual([
    { group: 'prod/web', ...sent },
    { group: 'prod/batch', ...sent, launchTemplate: { id: 'lt-0abc', version: '7' } },
  ]);

  const again = await apply({ answer: 'y' });
  expect(again).toMatchObject({ code: 0, output: expect.not.stringContaining('[y/N]') });
  expect(requests).toHaveLength(2);
});

test.each(['', 'n', 'yy', 'yes please'])('the answer "%s" changes nothing', async (answer) => {
  const { apply, requests } = await startWorld(['prod/web']);
  expect(await apply({ answer })).toMatchObject({ code: 1, output: expect.stringContaining('Nothing was changed.') });
  expect(requests).toEqual([]);
});

test('a yes covers only the groups that were shown as work', async () => {
  const { apply, groups, requests, plan } = await startWorld(['prod/web', 'prod/undone', 'prod/mended']);
  Object.assign(plan.waves[0].steps[0], { blockers: [{ check: 'update-blocked', summary: 'no room', fix: '' }] });
  Object.assign(groups['prod/undone'], { releaseVersion: TARGET, status: 'DEGRADED' });
  groups['prod/mended'].status = 'DEGRADED';
  const onAsk = () =>
    Object.values(groups).forEach((group) => Object.assign(group, { releaseVersion: OLD, status: 'ACTIVE' }));
  const { code, output } = await apply({ answer: 'y', onAsk, skipDrainCheck });
  expect(output).toMatch(/From the plan: no room[^]*Update 1 node group of/);
  expect(output).toMatch(/SKIPPED +prod\/undone.*\n +But the group is DEGRADED/);
  expect([code, requests.map(({ group }) => group)]).toEqual([1, ['prod/web']]);
});

test('a few clusters go side by side, and no more', async () => {
  const { apply, updates, history } = await startWorld(['a/web', 'b/web', 'c/web']);
  updates.script('a/web', { until: () => history.includes('start c/web') });
  updates.script('b/web', { until: () => history.includes('start a/web') });
  expect((await apply({ parallel: 2, skipDrainCheck })).code).toBe(0);
  expect(history.slice(2, 4)).toEqual(['Successful b/web', 'start c/web']);
});

test('each group is read again at its turn, and one that has gone past the target is never taken back', async () => {
  const { apply, updates, groups, requests } = await startWorld(['prod/web', 'prod/newer', 'prod/moved']);
  const onEnd = () => {
    groups['prod/newer'].releaseVersion = NEWER;
    groups['prod/moved'].releaseVersion = MIDDLE;
  };
  updates.script('prod/web', { onEnd });
  const { code, output } = await apply({ skipDrainCheck });
  expect(output).toContain(`already on ${NEWER}, past ${TARGET}`);
  expect(output).toContain(`its release is ${MIDDLE}, where the plan has ${OLD}`);
  expect([code, requests.length]).toEqual([1, 1]);
});

test.each(['ec2:DescribeInstances', 'eks:DescribeCluster'])('nor is one that moves on during %s', async (action) => {
  const { apply, before, groups, requests } = await startWorld(['prod/web']);
  before(action, () => (groups['prod/web'].releaseVersion = NEWER));
  const { code } = await apply({ skipDrainCheck: action.startsWith('eks') || undefined });
  expect([code, requests]).toEqual([0, []]);
});

test('a long update is polled ever less often, and the log neither floods nor falls silent', async () => {
  const { apply, updates, sleeps, groups } = await startWorld(['prod/web'], ({ groups }) => {
    groups['prod/web'].nodes = 0;
  });
  updates.script('prod/web', { takes: 17 * MINUTE });
  const { output } = await apply();
  expect([sleeps[0], sleeps.at(-1)]).toEqual([SECOND / 2, 30 * SECOND]);
  expect(output.match(/prod\/web · \d+m(?=.* · updating)/g)).toEqual([5, 10, 15].map((m) => `prod/web · ${m}m`));
  expect(groups['prod/web'].releaseVersion).toBe(TARGET);
});

test('a failure names its cause and the pod, starts nothing more, and lets the running updates end', async () => {
  const { apply, updates, history, kubes, requests } = await startWorld([
    'a/web',
    'a/next',
    'b/web',
    'b/next',
    'c/web',
  ]);
  let signedInAfterFailure = false;
  kubes.a.fault = () => void (signedInAfterFailure ||= history.includes('Failed a/web'));
  updates.script('a/web', {
    ...{ status: 'Failed', errors: [EVICTION], until: () => history.includes('start b/web') },
    onStart: () => (kubes.a.objects = [nodeOf('web', { unschedulable: true }), nodeOf('next'), ...stuckOn('web')]),
  });
  updates.script('b/web', { until: () => signedInAfterFailure });
  const { code, output } = await apply({ parallel: 2 });
  expect(code).toBe(1);
  expect(requests.map(({ group }) => group).sort()).toEqual(['a/web', 'b/web']);
  expect(output.slice(output.lastIndexOf('\nUPDATED')).replace(/[\da-f-]{36}|(?<=after )\w+/g, '…')).toBe(`
UPDATED      b/web · eu-west-1 · on ${TARGET} after …
NOT STARTED  a/next · eu-west-1 · ACTIVE on ${OLD}
NOT STARTED  b/next · eu-west-1 · ACTIVE on ${OLD}
NOT STARTED  c/web · eu-west-1 · ACTIVE on ${OLD}
FAILED       a/web · eu-west-1 · ACTIVE on ${OLD}
             Update … failed.
             PodEvictionFailure: Reached max retries (web-1)
             It may have left cordoned or extra nodes behind.
             Pod shop/api-0 is holding node web-1: 1 replica, minAvailable 1.
             To see what holds the nodes, and the fixes, run:
             patchwatch drain --context arn:aws:eks:eu-west-1:111122223333:cluster/a --nodegroup web

Wave prod is not done: 1 of 5 groups at the target (1 updated, 3 not started, 1 failed).
To carry on, mend the cause and run apply again. It skips what is done, and waits for what is running.
patchwatch apply plan.json --wave prod
`);
});

test('a pod that holds a node is named once, while the update runs', async () => {
  const { apply, updates, kubes } = await startWorld(['prod/web']);
  const onStart = () => (kubes.prod.objects = [nodeOf('web', { unschedulable: true }), ...stuckOn('web')]);
  updates.script('prod/web', { takes: MINUTE, onStart });
  const { code, output } = await apply();
  expect(output.match(/Pod shop\/api-0 is holding node web-1: 1 replica, minAvailable 1/g)).toHaveLength(1);
  expect(code).toBe(0);
});

test('a new run tries a failed update again, under a new token', async () => {
  const { apply, updates, requests } = await startWorld(['prod/web']);
  updates.script('prod/web', { status: 'Failed' });
  expect([(await apply({ skipDrainCheck })).code, (await apply({ skipDrainCheck })).code]).toEqual([1, 0]);
  expect(new Set(requests.map((request) => request.clientRequestToken)).size).toBe(2);
});

test.each([
  ['is cancelled', { status: 'Cancelled' }, {}, 'was cancelled'],
  ['ends in an unknown status', { status: 'Paused' }, { releaseVersion: TARGET }, 'EKS gives the status Paused'],
  ['succeeds and leaves the old release', {}, { releaseVersion: OLD }, `shows ${OLD} and not ${TARGET}`],
  ['succeeds and leaves the group unwell', {}, { status: 'DEGRADED' }, 'the group is now DEGRADED'],
])('an update that %s stops the wave', async (_, course, after, said) => {
  const { apply, updates, groups, requests } = await startWorld(['prod/web', 'prod/next']);
  updates.script('prod/web', { ...course, onEnd: () => Object.assign(groups['prod/web'], after) });
  expect(await apply({ skipDrainCheck })).toMatchObject({ code: 1, output: expect.stringContaining(said) });
  expect(requests).toHaveLength(1);
});

describe('with someone else at work', () => {
  test.each([
    ['to the target is taken as ours', TARGET, 'Successful', 0, 0],
    ['that fails stops the wave', TARGET, 'Failed', 1, 0],
    ['to another release changes the group', MIDDLE, 'Successful', 1, 0],
    ['of its size is waited for', undefined, 'Failed', 0, 1],
  ])('an update in progress %s', async (_, to, status, code, sent) => {
    const { apply, updates, begin, requests } = await startWorld(['prod/web']);
    updates.script('prod/web', { status });
    const { id } = begin('prod/web', to);
    const run = await apply({ skipDrainCheck });
    expect(run.output).toContain(`following update ${id}, which had already begun`);
    expect([run.code, requests.length]).toEqual([code, sent]);
  });

  test.each([
    ['Successful', 0, ['start prod/web', 'Successful prod/web']],
    ['Failed', 1, []],
  ])("it waits for a neighbour's update that ends %s", async (status, code, after) => {
    const { apply, updates, begin, history, plan } = await startWorld(['prod/web', 'prod/other']);
    plan.waves[0].steps.pop();
    updates.script('prod/other', { status });
    begin('prod/other', TARGET);
    expect((await apply({ skipDrainCheck })).code).toBe(code);
    expect(history).toEqual(['start prod/other', `${status} prod/other`, ...after]);
  });

  test('it waits for the cluster, and checks the drain afterwards', async () => {
    const { apply, region, server, sleeps, kubes, requests } = await startWorld(['prod/web']);
    const cluster = Object.assign(region.clusters.get('prod'), { status: 'UPDATING' });
    server.hooks.push((_call, _request, next) => {
      if (sleeps.length === 3 && cluster.status === 'UPDATING') {
        cluster.status = 'ACTIVE';
        kubes.prod.objects.push(...stuckOn('web'));
      }
      return next();
    });
    expect((await apply()).output).toMatch(/waiting for the cluster, which is UPDATING[^]*will stop at shop\/api/);
    expect(requests).toEqual([]);
  });

  test('an update that began and failed during our checks is not tried again', async () => {
    const { apply, updates, before, begin, requests } = await startWorld(['prod/web']);
    updates.script('prod/web', { status: 'Failed', takes: 0 });
    before('ec2:DescribeInstances', () => begin('prod/web', TARGET));
    expect([(await apply()).code, requests]).toEqual([1, []]);
  });

  test.each([
    ['Successful', 0, ['start prod/next', 'Successful prod/next']],
    ['Failed', 1, []],
  ])('two who send at the same moment share one update, which ends %s', async (status, code, after) => {
    const { apply, updates, before, history, requests } = await startWorld(['prod/web', 'prod/next']);
    before('eks:UpdateNodegroupVersion', () => new Promise((resolve) => updates.script('prod/web', course(resolve))));
    const course = (onStart) => ({ status, onStart, until: () => requests.length > 1 });
    const runs = await Promise.all([apply({ skipDrainCheck }), apply({ skipDrainCheck })]);
    expect(runs.map((run) => run.code)).toEqual([code, code]);
    expect(requests.slice(0, 2).map(({ group }) => group)).toEqual(['prod/web', 'prod/web']);
    expect(history).toEqual(['start prod/web', `${status} prod/web`, ...after]);
  });
});

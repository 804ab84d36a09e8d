import { deny } from '../../sandbox/account/faults';
import { pod } from '../../sandbox/kube-objects';
import { stuckOn } from './fleet';
import { startWorld } from './world';

type World = Awaited<ReturnType<typeof startWorld>>;

const launching = ({ groups, region }: World, free: number, type = 'm5.large') => {
  Object.assign(groups['prod/web'], { subnets: ['subnet-a'], instanceTypes: [type] });
  region.subnets.set('subnet-a', { zone: 'eu-west-1a', free });
};

test.each<[string, (world: World) => unknown]>([
  ['The drain will stop at shop/api: 1 replica', ({ kubes }) => kubes.prod.objects.push(...stuckOn('web'))],
  ['The drain puts shop/lone at risk', ({ kubes }) => kubes.prod.objects.push(pod('lone', { node: 'web-1' }))],
  [
    'The drain cannot be checked for shop/api',
    ({ kubes: { prod } }) => prod.objects.push(...stuckOn('web')) && (prod.denied = ['poddisruptionbudgets']),
  ],
  ['namespaces could not be listed', ({ kubes }) => (kubes.prod.denied = ['namespaces'])],
  ['the nodes could not be listed', ({ kubes }) => (kubes.prod.denied = ['nodes'])],
  ['did not accept the credentials', ({ kubes }) => (kubes.prod.accepts = () => false)],
  ['the group has nodes, but the cluster lists none', ({ kubes }) => (kubes.prod.objects = [])],
  ['an update will fail: eu-west-1a has no free IP address', (world) => launching(world, 0)],
  ['The vCPU quota or the size of f1.2xlarge is not known', (world) => launching(world, 500, 'f1.2xlarge')],
  [
    'cannot be checked: ec2:DescribeSubnets is denied',
    (world) => (launching(world, 500), world.server.hooks.push(deny({ action: 'ec2:DescribeSubnets' }))),
  ],
])('"%s" refuses the group, unless the check is skipped', async (said, prepare) => {
  const world = await startWorld(['prod/web']);
  prepare(world);
  expect(await world.apply()).toMatchObject({ code: 1, output: expect.stringContaining(said) });
  expect(world.requests).toEqual([]);
  expect((await world.apply({ skipDrainCheck: true })).code).toBe(0);
});

test('each group is checked at its own turn, and a refusal does not stop the others', async () => {
  const { apply, updates, kubes, requests } = await startWorld(['prod/first', 'prod/web', 'prod/last']);
  updates.script('prod/first', { onEnd: () => kubes.prod.objects.push(...stuckOn('web')) });
  expect(await apply()).toMatchObject({ code: 1, output: expect.stringContaining('(2 updated, 1 refused)') });
  expect(requests.map(({ group }) => group)).toEqual(['prod/first', 'prod/last']);
});

test('a group with no nodes needs no way into the cluster, unless an instance of it is still there', async () => {
  const { apply, kubes, requests } = await startWorld(['prod/empty', 'prod/leaving'], ({ groups, region }) => {
    for (const group of Object.values(groups)) group.nodes = 0;
    region.clusters.get('prod').addManagedNode('leaving', 'ami-0abc');
  });
  kubes.prod.accepts = () => false;
  expect((await apply()).output).toMatch(/UPDATED +prod\/empty[^]*REFUSED +prod\/leaving/);
  expect(requests).toHaveLength(1);
});

test('an endpoint that is private is tried, since the user may be inside the network', async () => {
  const { apply, server } = await startWorld(['prod/web']);
  let isPrivate = false;
  server.hooks.unshift(async (_call, _request, next) => {
    const reply = await next();
    const body = String(reply.body).replace('"endpointPublicAccess":true', '"endpointPublicAccess":false');
    isPrivate ||= body !== String(reply.body);
    return { ...reply, body };
  });
  expect([(await apply()).code, isPrivate]).toEqual([0, true]);
});

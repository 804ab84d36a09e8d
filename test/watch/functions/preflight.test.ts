import { SECOND } from '../../../lib/model/time';
import { closeSandboxes } from '../../sandbox';
import { fail } from '../../sandbox/account/faults';
import { attachKube } from '../../sandbox/clusters';
import { karpenterNode, node, nodePool, pdb, pdbStatus, workload } from '../../sandbox/kube-objects';
import { quietDeployment } from './fleets';

afterEach(closeSandboxes);

const COMMAND = 'patchwatch drain --context arn:aws:eks:eu-west-1:111122223333:cluster/prod --nodegroup web';
const blocker = (name, on) => [
  ...workload(name, { on: [on] }),
  pdb(name, { minAvailable: 1 }, { status: pdbStatus(1, 1, 1) }),
];
const objects = [
  node('node-a'),
  node('node-b', { group: 'batch' }),
  ...blocker('api', 'node-a'),
  ...workload('job', { on: ['node-b'] }),
];

async function optedIn(kubeOptions = {}, network = {}) {
  const deployment = await quietDeployment({ drainPreflight: { clusters: ['prod*'] } });
  const kube = await attachKube(deployment.sandbox, 'eu-west-1', 'prod', { objects, ...kubeOptions }, network);
  deployment.fallBehind('web');
  return { ...deployment, kube };
}

test('the alert names the workload that will stop each drain, from one read of the cluster', async () => {
  const { sandbox, kube, fallBehind, alerts } = await optedIn();
  fallBehind('batch');
  fallBehind('empty');
  await sandbox.scan();
  const [batch, empty, web] = alerts()[0]
    .payload.blocks.slice(1)
    .map(({ text }) => text?.text);
  expect(web).toContain('⚠ The drain will stop at shop/api: 1 replica, minAvailable 1');
  expect(batch).toContain('Nothing should stop the drain');
  expect(empty).toContain('There is no node to drain');
  expect(kube.requests.filter((request) => request.includes('/pods'))).toHaveLength(1);
  expect(kube.requests.filter((request) => !request.startsWith('GET ') || request.includes('secrets'))).toEqual([]);
  expect(sandbox.iam.denied).toEqual([]);
});

test('a scan with nothing to say signs in to no cluster', async () => {
  const { sandbox, kube } = await optedIn();
  await sandbox.scan();
  kube.requests.length = 0;
  await sandbox.scan();
  expect(kube.requests).toEqual([]);
});

test('without opt-in there is no such function, and the message gives the command', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  fallBehind('web');
  await sandbox.scan();
  expect(alerts()[0].text).toContain(COMMAND);
  expect(sandbox.function('drain-preflight')).toBeUndefined();
});

test('a cluster that does not opt in is left alone', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment({ drainPreflight: { clusters: ['staging'] } });
  fallBehind('web');
  await sandbox.scan();
  expect(alerts()[0].text).toContain(COMMAND);
  expect(sandbox.lambda.invocations.map((entry) => entry.function)).not.toContain('drain-preflight');
});

test.each([
  ['a private endpoint', {}, { endpointPublicAccess: false }, 'endpoint is private'],
  ['an endpoint for some addresses', {}, { publicAccessCidrs: ['192.0.2.0/24'] }, 'admits only some addresses'],
  ['no access entry', { accepts: () => false }, {}, 'Check its access entry'],
  ['no ClusterRole', { denied: ['pods'] }, {}, 'Check its access entry'],
  ['hidden nodes', { denied: ['nodes'] }, {}, 'nodes could not be listed'],
  ['dropped connections', { fault: () => 'drop' }, {}, 'could not be reached'],
])(
  'with %s the finding is posted at once, with the reason and the command',
  async (_, kubeOptions, network, reason) => {
    const { sandbox, alerts } = await optedIn(kubeOptions, network);
    const began = sandbox.now;
    await sandbox.scan();
    const [{ text, at }] = alerts();
    expect(text).toMatch(new RegExp(`prod / web.*The drain was not checked: .*${reason}.*${COMMAND}`, 's'));
    expect(at - began).toBeLessThan(5 * SECOND);
  },
);

test.each([
  ['fails', () => fail({ action: 'lambda:InvokeFunction' })],
  [
    'never answers',
    (sandbox) => (call, request, next) => (call.action === 'lambda:InvokeFunction' ? sandbox.hang(request) : next()),
  ],
])('a preflight that %s costs the finding no more than its deadline', async (_, hook) => {
  const { sandbox, alerts } = await optedIn();
  sandbox.server.hooks.push(hook(sandbox));
  const began = sandbox.now;
  await sandbox.scan();
  const [{ text, at }] = alerts();
  expect(text).toMatch(/prod \/ web.*The drain was not checked/s);
  expect(at - began).toBeLessThan(17 * SECOND);
});

test("D1: of several blockers, the one on the failed update's node is named, and each pool has its own answer", async () => {
  const crowded = [...objects, node('node-c'), ...blocker('queue', 'node-c')];
  crowded.push(karpenterNode('idle'), nodePool({ disruption: { budgets: [{ nodes: '0' }] } }));
  const { sandbox } = await optedIn({ objects: crowded });
  const pools = [
    { resource: 'nodegroup/web', failedNodes: ['node-c'] },
    { resource: 'auto-mode/general', failedNodes: [] },
  ];
  const deadline = sandbox.now.getTime() + 15 * SECOND;
  const { result } = await sandbox.invoke('drain-preflight', { region: 'eu-west-1', cluster: 'prod', pools, deadline });
  expect(result['nodegroup/web'].summary).toBe(
    'The drain will stop at shop/queue: 1 replica, minAvailable 1 (and 1 more workload)',
  );
  expect(result['auto-mode/general'].summary).toContain('The drain will stop at NodePool general');
});

import { mounting, object, pdb, pod, volume } from '../../sandbox/kube-objects';
import { ago, judge, type Objects } from '../judge';
import { apartFrom, app, asking, drain, HOST, machine, oneAtATime, term, ZONE } from './cluster';

const BOTH = ['node-a', 'node-b'];
const EKS = { by: 'eks', nodegroups: ['web'] } as const;
const apart = app('api', BOTH, apartFrom(term('api')));
const big = asking({ cpu: '1.5' });

describe('kubectl', () => {
  test('a pod with nowhere to go is at risk, and blocks the drain once its budget must let another go', () => {
    const three = [machine('node-c'), app('api', [...BOTH, 'node-c'], apartFrom(term('api'))), oneAtATime('api')];
    expect(drain(three).of('api-0')).toBe('allowed at-risk no-node-fits');
    const report = drain(three, { nodes: BOTH });
    expect(report.of('api-1')).toBe('allowed blocked no-node-fits');
    expect(report.summary('api-1')).toBe(
      'api-0 fits on no node: 1 holds another api pod, 2 are cordoned. Budget api then never recovers, and the drain stops at api-1.',
    );
    expect(report.advice('api-1')).toBe(
      'Add a node in eu-west-1a.\nMake its anti-affinity preferred rather than required.',
    );
  });

  test.each([
    [{ maxUnavailable: 2 }, 'blocked'],
    [{ maxUnavailable: '60%' }, 'at-risk'],
    [{ minAvailable: 2 }, 'blocked'],
    [{ minAvailable: '25%' }, 'at-risk'],
  ])('three of four pods with nowhere to go, under %j, are %s', (rule, verdict) => {
    const api = app('api', ['node-a', 'node-a', 'node-a', 'node-b'], { nodeSelector: { tier: 'edge' } });
    expect(drain([api, pdb('api', rule)]).verdict).toBe(verdict);
  });

  test('a node that is cordoned already takes no pod', () => {
    const report = drain([app('api', ['node-a']), machine('node-b', { spec: { unschedulable: true } })]);
    expect(report.summary('api-0')).toContain('fits on no node: 2 are cordoned.');
  });

  test('a failure that only some orders show says so', () => {
    const spare = [machine('node-b', { room: { cpu: '3' } }), machine('node-c')];
    const report = drain([
      ...spare,
      app('big', ['node-a'], asking({ cpu: '2.5' })),
      app('small', ['node-a'], asking({ cpu: '1' })),
    ]);
    expect(report.verdict).toBe('at-risk');
    expect(report.summary('big-0')).toMatch(/\d+ of 24 simulated drains failed/);
  });

  test('a failure that few orders show is a note', () => {
    const small = ['a', 'b', 'c', 'd', 'e', 'f', 'g'].map((name) => app(name, ['node-a'], asking({ cpu: '1' })));
    const spare = [machine('node-b', { room: { cpu: '40' } }), machine('node-c')];
    const report = drain([...spare, ...small, app('big', ['node-a'], asking({ cpu: '33.5' }))]);
    expect(report.verdict).toBe('clear');
    expect(report.notes.filter(({ note }) => note === 'unlikely-failure')).toMatchObject([
      { subject: 'shop/big', summary: expect.stringMatching(/fits on no node.*[1-5] of 24 simulated drains failed/) },
    ]);
  });
});

describe('EKS', () => {
  test('new nodes take the pods, in the zones of their volumes', () => {
    const db = [
      machine('node-b', { zone: 'eu-west-1b' }),
      app('db', ['node-a'], mounting('data')),
      volume('data', ZONE, ['eu-west-1a']),
    ];
    const report = drain([apart, oneAtATime('api'), ...db], EKS);
    expect(report.verdict).toBe('clear');
    expect(report.noted).toContain('assumed-nodes web');
  });

  test('a new node has the labels and taints of the whole group, and no old name', () => {
    const edge = { labels: { tier: 'edge' } };
    const api = (nodeSelector: object) => app('api', ['node-a'], { nodeSelector });
    expect(drain([api(edge.labels), ...BOTH.map((name) => machine(name, edge))], EKS).verdict).toBe('clear');
    expect(drain([api(edge.labels), machine('node-a', edge)], EKS).advice('api-0')).toMatch(
      /^Label the node group [^\n]+$/,
    );
    expect(drain([api({ [HOST]: 'node-a' })], EKS).advice('api-0')).toMatch(/^Change the node selector [^\n]+$/);
    const tainted = (name: string) => machine(name, { spec: { taints: [{ key: 'team', effect: 'NoSchedule' }] } });
    expect(drain([api({}), tainted('node-b')], EKS).verdict).toBe('clear');
    expect(drain([api({}), ...BOTH.map(tainted)], EKS).summary('api-0')).toContain('have the taint team');
  });

  test('a new node gets its DaemonSet pods first', () => {
    const agent = app('agent', BOTH, asking({ cpu: '1' }), { kind: 'DaemonSet' });
    expect(drain([agent, app('api', ['node-a'], big)], EKS).summary('api-0')).toContain('4 lack 1.5 CPU');
  });

  test('a local volume keeps its own cause, and blocks the update once its budget is spent', () => {
    const on = BOTH.map((node) => ({ node, spec: mounting(node) }));
    const db = [
      app('db', on, {}, { kind: 'StatefulSet' }),
      ...BOTH.map((node) => volume(node, 'topology.topolvm.io/node', [node])),
    ];
    const nodes = BOTH.map((name) => machine(name, { labels: { 'topology.topolvm.io/node': name } }));
    expect(drain([...db, ...nodes], EKS).of('db-0')).toBe('allowed at-risk local-volume');
    expect(drain([...db, ...nodes, oneAtATime('db')], EKS).of('db-1')).toBe(
      'allowed blocked no-node-fits local-volume',
    );
  });

  test('a template that names its node is stranded when the node goes', () => {
    const pinned = object('apps/v1', 'Deployment', 'api', {
      namespace: 'shop',
      spec: { template: { spec: { nodeName: 'node-a' } } },
    });
    expect(drain([app('api', ['node-a']), pinned], EKS).advice('api-0')).toBe('Remove nodeName from the pod template.');
  });
});

describe('system-upgrade-controller', () => {
  test('a pod may go back to its node, and is noted as down until then', () => {
    const report = drain([apart, oneAtATime('api')], { by: 'suc', nodes: BOTH });
    expect(report.verdict).toBe('clear');
    expect(report.noted).toContain('assumed-nodes shop/api');
  });

  test('two such pods on one node keep it from ever coming back', () => {
    const api = app('api', ['node-a', 'node-a'], { nodeSelector: { [HOST]: 'node-a' } });
    expect(drain([api, oneAtATime('api')], { by: 'suc' }).verdict).toBe('blocked');
  });
});

function nodePool(requirements: object[] = [], spec: object = {}, status: object = {}) {
  return object('karpenter.sh/v1', 'NodePool', 'general', {
    spec: { template: { spec: { requirements } }, ...spec },
    status,
  });
}

describe('Karpenter', () => {
  const labels = { 'karpenter.sh/nodepool': 'general', 'node.kubernetes.io/instance-type': 'm6i.large' };
  const drift = (...objects: Objects) =>
    drain([...BOTH.map((name) => machine(name, { group: '', labels })), ...objects], {
      by: 'karpenter',
      nodegroups: ['general'],
    });
  const only = (key: string, ...values: string[]) => nodePool([{ key, operator: 'In', values }]);

  test('launches what the pods need, whether or not the NodePool was read', () => {
    const objects = [apart, oneAtATime('api'), app('huge', ['node-a'], asking({ cpu: '12' }))];
    expect(drift(...objects, nodePool()).verdict).toBe('clear');
    expect(drift(...objects).verdict).toBe('clear');
  });

  test('leaves a node alone if no node within the requirements can take its pod', () => {
    const arm = app('api', ['node-a'], { nodeSelector: { 'kubernetes.io/arch': 'arm64' } });
    expect(drift(arm, only('kubernetes.io/arch', 'amd64', 'arm64')).verdict).toBe('clear');
    const report = drift(arm, only('kubernetes.io/arch', 'amd64'));
    expect(report.of('api-0')).toBe('allowed blocked no-node-fits');
    expect(report.summary('api-0')).toContain('Karpenter does not replace its node');
  });

  test('keeps to the zones, sizes and labels that the NodePool allows', () => {
    const db = [
      app('db', ['node-a'], mounting('data')),
      volume('data', 'topology.ebs.csi.aws.com/zone', ['eu-west-1a']),
    ];
    expect(drift(...db, only(ZONE, 'eu-west-1a')).verdict).toBe('clear');
    expect(drift(...db, only(ZONE, 'eu-west-1b')).verdict).toBe('blocked');
    const huge = app('huge', ['node-a'], asking({ cpu: '12' }));
    expect(drift(huge, only('karpenter.k8s.aws/instance-cpu', '4', '16')).verdict).toBe('clear');
    expect(drift(huge, only('karpenter.k8s.aws/instance-cpu', '4', '8')).verdict).toBe('blocked');
    expect(drift(huge, only('node.kubernetes.io/instance-type', 'm6i.large')).verdict).toBe('blocked');
    const edge = app('api', ['node-a'], { nodeSelector: { tier: 'edge' } });
    expect(drift(edge, only('tier', 'edge')).verdict).toBe('clear');
    expect(drift(edge, nodePool()).verdict).toBe('blocked');
  });
});

describe('an autoscaler', () => {
  const scaler = (parts = {}) => app('aws-cluster-autoscaler', ['node-b'], {}, { namespace: 'kube-system', ...parts });

  test.each([
    ['Cluster Autoscaler is taken to add a node to node group web', scaler()],
    ['Karpenter is taken to launch a node from NodePool general', nodePool()],
  ])('changes the answer, with a note: %s', (assumed, autoscaler) => {
    const report = drain([apart, autoscaler]);
    expect(report.verdict).toBe('clear');
    expect(report.notes.find(({ note }) => note === 'autoscaler')?.summary).toContain(assumed);
  });

  test('changes nothing where a new node would not help', () => {
    for (const spec of [
      apartFrom(term('api', ZONE)),
      { nodeSelector: { [HOST]: 'node-a' } },
      asking({ 'nvidia.com/gpu': 1 }),
    ]) {
      expect(drain([app('api', BOTH, spec), scaler(), nodePool()]).of('api-0')).toBe('allowed at-risk no-node-fits');
    }
  });

  test("a NodePool launches Linux nodes, and none with a managed group's labels", () => {
    const verdict = (more: object) =>
      drain([
        app('api', ['node-a'], { nodeSelector: more }),
        machine('node-b', { spec: { unschedulable: true } }),
        nodePool(),
      ]).verdict;
    expect(verdict({ 'kubernetes.io/os': 'linux' })).toBe('clear');
    expect(verdict({ 'kubernetes.io/os': 'windows' })).toBe('at-risk');
    expect(verdict({ 'eks.amazonaws.com/capacityType': 'SPOT' })).toBe('at-risk');
  });

  test('does not count if it is down, at its limit or of a fixed size', () => {
    const full = nodePool([], { limits: { cpu: '8' } }, { resources: { cpu: '8' } });
    for (const autoscaler of [scaler({ ready: false }), full, nodePool([], { replicas: 1 })]) {
      expect(drain([apart, autoscaler]).verdict).toBe('at-risk');
    }
  });
});

describe('pods out of the ordinary', () => {
  const pending = {
    node: '',
    metadata: { creationTimestamp: ago(2) },
    status: { phase: 'Pending', conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] },
  };

  test('one that is Pending already matters only if it holds a budget or a StatefulSet', () => {
    const stuck = { ...pending, spec: asking({ cpu: '3' }) };
    expect(drain([app('api', ['node-a', stuck])]).verdict).toBe('clear');
    expect(drain([app('api', ['node-a', stuck]), oneAtATime('api')]).summary('api-0')).toContain(
      'api-1 fits on no node',
    );
    expect(drain([app('db', [stuck, 'node-a'], {}, { kind: 'StatefulSet' })]).summary('db-1')).toContain(
      'recreates no later pod',
    );
  });

  test('bare pods need no node, and never refill their budget', () => {
    const bare = ['one', 'two'].map((name) => pod(name, { labels: { app: 'api' }, spec: asking({ cpu: '3' }) }));
    expect(drain([bare], EKS).of('one')).toBe('allowed at-risk bare-pod');
    expect(drain([bare, pdb('api', { minAvailable: 1 })], EKS).summary('two')).toContain(
      'Nothing recreates one. Budget api',
    );
  });

  test('a budget that blocks by itself gets no second cause, unless the replacement would not run either', () => {
    const shut = pdb('api', { maxUnavailable: 0 });
    expect(drain([app('api', BOTH), shut]).of('api-0')).toBe('refused blocked pdb-no-budget');
    expect(drain([apart, shut]).of('api-0')).toBe('refused blocked pdb-no-budget no-node-fits');
  });

  test.each([
    { schedulerName: 'volcano' },
    { resourceClaims: [{ name: 'gpu' }] },
    { schedulingGates: [{ name: 'quota' }] },
  ])('one with %j is unknown', (spec) => {
    const report = drain([
      app('api', ['node-a', 'node-a'], { ...spec, ...asking({ cpu: '3' }) }),
      pdb('api', { maxUnavailable: 2 }),
    ]);
    expect(report.of('api-0')).toBe('allowed unknown placement-unknown');
  });

  test('one on Fargate is not, since Fargate starts a node for it', () => {
    const spec = { schedulerName: 'fargate-scheduler', ...asking({ cpu: '3' }) };
    expect(drain([app('api', ['node-a'], spec)]).of('api-0')).toBe('allowed clear');
  });
});

test('nodes that do not say what they hold are not played, and a note says so', () => {
  const report = judge([apart], { by: 'kubectl', nodes: ['node-a'] });
  expect(report.verdict).toBe('clear');
  expect(report.noted).toContain('not-simulated nodes');
});

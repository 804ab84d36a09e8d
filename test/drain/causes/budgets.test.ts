import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { analyse } from '../../../lib/drain/analyse';
import { indexCluster } from '../../../lib/drain/cluster-index';
import { readDumps } from '../../../lib/drain/kube/dump';
import answers from '../../data/kubernetes/evictions.answers.json';
import { hpa, mounting, node, ownedBy, pdb, pdbStatus, pod, volume, workload } from '../../sandbox/kube-objects';
import { ago, judge, NOW } from '../judge';

const CLEAR = 'allowed clear';
const TWO = ['node-a', 'node-b'];
const spread = (count: number) => Array.from({ length: count }, (_, i) => `node-${i}`);
const crashing = {
  ready: false,
  status: { containerStatuses: [{ state: { waiting: { reason: 'CrashLoopBackOff' } } }] },
};

describe('the 191 answers recorded from a real API server', () => {
  const dump = JSON.parse(gunzipSync(readFileSync('test/data/kubernetes/evictions.dump.json.gz')).toString());
  const expected = Object.fromEntries(
    Object.entries(answers).map(([name, code]) => [name, code === 201 ? 'allowed' : 'refused']),
  );
  const podsOf = (items: object[]) =>
    analyse(indexCluster(readDumps([{ name: 'dump', bytes: Buffer.from(JSON.stringify(items)) }], true)), { now: NOW })
      .pods;

  test('each is matched', () => {
    const pods = podsOf(dump.items);
    expect(pods).toHaveLength(191);
    expect(Object.fromEntries(pods.map((one) => [`${one.namespace}/${one.name}`, one.eviction]))).toEqual(expected);
  });

  test('no refused pod is called clear, and each cause has a fix', () => {
    const pods = podsOf(dump.items);
    expect(pods.filter(({ eviction, verdict }) => eviction === 'refused' && verdict === 'clear')).toEqual([]);
    expect(pods.flatMap(({ causes }) => causes).filter(({ fixes }) => fixes.length === 0)).toEqual([]);
  });
});

test("D1: the node that EKS names leads to the namespace, workload, budget and the budget's numbers", () => {
  const report = judge([workload('api'), pdb('api', { minAvailable: 1 }), workload('web', { on: ['node-b'] })], {
    nodes: ['node-a'],
  });
  expect(report.pods).toHaveLength(1);
  expect(report.workloads).toMatchObject([{ namespace: 'shop', kind: 'Deployment', name: 'api', verdict: 'blocked' }]);
  expect(report.summary('api-0')).toMatch(/Budget api .* minAvailable 1 over 1 replica/);
});

describe('overlapping budgets', () => {
  const api = [workload('api', { on: TWO }), pdb('api', { maxUnavailable: 1 }, { status: pdbStatus(2, 1, 2) })];
  const web = [workload('web', { on: TWO }), pdb('web', { maxUnavailable: 1 })];
  const all = (selector: object | null) => pdb('all', { maxUnavailable: 1, selector });

  test('D2: two that each allow one refuse the pod, and scaling is not advised', () => {
    const report = judge([...api, pdb('second', { minAvailable: 1, selector: { matchLabels: { app: 'api' } } })]);
    expect(report.of('api-0')).toBe('refused blocked pdb-overlap');
    expect(report.summary('api-0')).toMatch(/api and second .* HTTP 500/);
    expect(report.advice('api-0')).toMatch(/^Make the selectors disjoint[^\n]*$/);
  });

  test('D6: an empty selector covers the namespace, and a null or absent one covers nothing', () => {
    expect(judge([...api, all({})]).of('api-0')).toBe('refused blocked pdb-overlap');
    expect(judge([...api, all(null)]).of('api-0')).toBe(CLEAR);
    expect(judge([...api, pdb('all', { selector: undefined })]).of('api-0')).toBe(CLEAR);
    expect(judge([...api, pdb('all', { selector: {} }, { namespace: 'other' })]).of('api-0')).toBe(CLEAR);
  });

  test("the fix for one workload does not undo another's", () => {
    const report = judge([...api, ...web, all({})]);
    expect(report.commands('api-0')).toEqual(report.commands('web-0'));
    expect(report.commands('api-0')[0]).toContain('{"key":"app","operator":"NotIn","values":["api","web"]}');
  });

  test('a Pending pod skips them', () => {
    const pending = workload('api', { ready: false, status: { phase: 'Pending' } });
    expect(judge([pending, pdb('api', { minAvailable: 1 }), all({})]).of('api-0')).toBe(CLEAR);
  });
});

describe('a budget that can never allow one', () => {
  test('D3: one replica under minAvailable 1 is blocked, and the patch clears minAvailable', () => {
    const report = judge([workload('api'), pdb('api', { minAvailable: 1 })]);
    expect(report.of('api-0')).toBe('refused blocked pdb-no-budget');
    expect(report.commands('api-0')).toEqual([
      'kubectl -n shop scale deployment api --replicas=2',
      `kubectl -n shop patch pdb api --type merge -p '{"spec":{"minAvailable":null,"maxUnavailable":1}}'`,
    ]);
  });

  test("D3: at 3 replicas it is evictable, and at risk only if the autoscaler's floor would block", () => {
    const objects = [workload('api', { on: spread(3) }), pdb('api', { minAvailable: 1 })];
    expect(judge([...objects, hpa('api', 1)]).of('api-0')).toBe('allowed at-risk hpa-floor');
    expect(judge([...objects, hpa('api', 2)]).of('api-0')).toBe(CLEAR);
  });

  test.each([
    [{ maxUnavailable: '40%' }, 3, CLEAR],
    [{ minAvailable: '80%' }, 4, 'refused blocked pdb-no-budget'],
    [{ minAvailable: '80%' }, 5, CLEAR],
    [{ maxUnavailable: '10%' }, 1, CLEAR],
  ])('D4: percentages round up: %j at %i replicas is %s', (rule, replicas, expected) => {
    expect(judge([workload('api', { on: spread(replicas) }), pdb('api', rule)]).of('api-0')).toBe(expected);
  });

  test('D4: 40% of 3 lets 2 go at once', () => {
    const report = judge([
      workload('api', { on: ['node-a', 'node-a', 'node-a'] }),
      pdb('api', { maxUnavailable: '40%' }),
    ]);
    expect(report.of('api-0')).toBe('allowed slow pdb-serialises');
    expect(report.summary('api-0')).toContain('lets 2 pods go at a time');
  });

  test.each([{ maxUnavailable: 0 }, { maxUnavailable: '0%' }, { minAvailable: '100%' }, {}])(
    'scaling is not advised for %j',
    (rule) => {
      const report = judge([workload('api', { on: TWO }), pdb('api', rule)]);
      expect(report.of('api-0')).toBe('refused blocked pdb-no-budget');
      expect(report.commands('api-0')).toEqual([expect.stringContaining('patch pdb')]);
    },
  );

  test('a budget that matches nothing blocks nothing', () => {
    expect(judge([workload('api'), pdb('gone', { minAvailable: 1 }, { status: pdbStatus(0, 1, 0) })]).verdict).toBe(
      'clear',
    );
  });

  test("no command is given that would open the way to a node's own disk", () => {
    const db = workload('db', { kind: 'StatefulSet', spec: mounting('data') });
    const report = judge([db, volume('data', 'kubernetes.io/hostname', ['node-a']), pdb('db', { minAvailable: 1 })]);
    expect(report.of('db-0')).toBe('refused blocked pdb-no-budget local-volume');
    expect(report.commands('db-0')).toEqual([]);
    expect(report.advice('db-0')).toMatch(/^First move or back up/);
  });

  test('every name in a command stays one shell word', () => {
    const name = `a'; echo $(id) "b`;
    const { commands } = judge([workload(name), pdb(name, { minAvailable: 1 })], {
      kubectlFlags: ['--context', 'my cluster'],
    });
    const words = execFileSync('sh', ['-c', `kubectl() { printf '%s\\n' "$@"; }; ${commands(`${name}-0`)[0]}`]);
    expect(words.toString().split('\n')).toEqual([
      '--context',
      'my cluster',
      '-n',
      'shop',
      'scale',
      'deployment',
      name,
      '--replicas=2',
      '',
    ]);
  });
});

describe('pods that are not Ready', () => {
  const UNHEALTHY = 'refused blocked pdb-unhealthy-pods';
  const budget = pdb('api', { maxUnavailable: 1 });

  test('D5: two crash-looping pods are refused, unless the policy is AlwaysAllow', () => {
    const api = workload('api', { on: TWO, ...crashing });
    expect(judge([api, budget]).of('api-0')).toBe(UNHEALTHY);
    expect(judge([api, budget]).commands('api-0')).toEqual([expect.stringContaining('AlwaysAllow')]);
    expect(judge([api, pdb('api', { maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' })]).verdict).toBe(
      'clear',
    );
  });

  test('D5: with one Ready, the other can go and the Ready one cannot, which AlwaysAllow would not change', () => {
    const report = judge([workload('api', { on: ['node-a', { node: 'node-b', ...crashing }] }), budget]);
    expect([report.of('api-0'), report.of('api-1')]).toEqual([UNHEALTHY, CLEAR]);
    expect(report.summary('api-0')).toContain('api-1 (CrashLoopBackOff)');
    expect(report.advice('api-0')).not.toContain('AlwaysAllow');
  });

  test('D5: one unready replica under maxUnavailable 1 is blocked', () => {
    expect(judge([workload('api', crashing), budget]).of('api-0')).toBe(UNHEALTHY);
  });

  test('a replacement that is starting only spends the budget, until it has had ten minutes', () => {
    const starting = (minutes: number) => ({
      node: 'node-b',
      ready: false,
      metadata: { creationTimestamp: ago(minutes) },
      status: { phase: 'Pending' },
    });
    expect(judge([workload('api', { on: ['node-a', starting(1)] }), budget]).of('api-0')).toBe(
      'refused slow pdb-budget-spent',
    );
    expect(judge([workload('api', { on: ['node-a', starting(11)] }), budget]).of('api-0')).toBe(UNHEALTHY);
  });

  test('a budget whose change its controller has not seen refuses for now', () => {
    const changed = pdb('api', { maxUnavailable: 1 }, { metadata: { generation: 2 }, status: pdbStatus(2, 1, 2) });
    expect(judge([workload('api', { on: TWO }), changed]).of('api-0')).toBe('refused slow pdb-budget-spent');
  });
});

test("D7: a Job's pod under maxUnavailable blocks all three, and the fix narrows the selector", () => {
  const pods = [workload('api', { on: spread(3) }), workload('report', { kind: 'Job', labels: { app: 'api' } })];
  const conditions = [{ type: 'DisruptionAllowed', status: 'False', reason: 'SyncFailed', message: 'no scale' }];
  for (const status of [undefined, { ...pdbStatus(3, 2, 3), disruptionsAllowed: 0, conditions }]) {
    const report = judge([...pods, pdb('api', { maxUnavailable: 1 }, { status })]);
    expect(['api-0', 'api-1', 'api-2'].map(report.of)).toEqual(Array(3).fill('refused blocked pdb-sync-failed'));
    expect(report.commands('api-0')).toEqual([expect.stringContaining('"job-name","operator":"DoesNotExist"')]);
  }
  expect(judge([...pods, pdb('api', { minAvailable: 2 })]).verdict).toBe('clear');
});

describe("operators' budgets", () => {
  test("D13: Longhorn's cannot be judged, and is left alone", () => {
    const namespace = 'longhorn-system';
    const labels = { 'longhorn.io/component': 'instance-manager' };
    const report = judge([
      pod('instance-manager-1', {
        namespace,
        labels,
        metadata: ownedBy('InstanceManager', 'im', 'longhorn.io/v1beta2'),
      }),
      pdb(
        'instance-manager-1',
        { minAvailable: 1, selector: { matchLabels: labels } },
        { namespace, status: pdbStatus(1, 1, 1) },
      ),
    ]);
    expect(report.of('instance-manager-1')).toBe('refused unknown operator-managed');
    expect(report.commands('instance-manager-1')).toEqual([]);
    expect(report.advice('instance-manager-1')).toMatch(/^Leave the budget alone/);
  });

  const database = (instances: number) => [
    ...['node-a', 'node-b', 'node-c'].slice(0, instances).map((node, i) =>
      pod(`db-${i}`, {
        node,
        labels: { 'cnpg.io/cluster': 'db', role: i ? 'replica' : 'primary' },
        metadata: ownedBy('Cluster', 'db', 'postgresql.cnpg.io/v1'),
      }),
    ),
    pdb(
      'db-primary',
      { minAvailable: 1, selector: { matchLabels: { role: 'primary' } } },
      { status: pdbStatus(1, 1, 1) },
    ),
  ];

  test('D14: one CloudNativePG instance is blocked for good', () => {
    expect(judge(database(1)).of('db-0')).toBe('refused blocked pdb-no-budget');
    expect(judge(database(1)).advice('db-0')).toMatch(/Add an instance.*enablePDB: false/);
  });

  test('D14: three are blocked only when no switchover follows the cordon', () => {
    const cordoned = (minutes: number) =>
      node('node-a', {
        spec: { taints: [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule', timeAdded: ago(minutes) }] },
      });
    expect(judge(database(3)).of('db-0')).toBe('refused unknown operator-managed');
    expect(judge([...database(3), cordoned(1)]).of('db-0')).toBe('refused unknown operator-managed');
    expect(judge([...database(3), cordoned(30)]).of('db-0')).toBe('refused blocked pdb-no-budget');
  });
});

test('D17: protected CI pods fail a managed update, while kubectl only waits', () => {
  const objects = [workload('ci', { kind: 'Job' }), pdb('ci', { minAvailable: 999 })];
  expect(judge(objects).of('ci-0')).toBe('refused blocked pdb-no-budget');
  expect(judge(objects, { by: 'kubectl' }).of('ci-0')).toBe('refused slow pdb-budget-spent');
});

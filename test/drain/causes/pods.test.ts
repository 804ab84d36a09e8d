import { analyse } from '../../../lib/drain/analyse';
import { indexCluster } from '../../../lib/drain/cluster-index';
import { readDumps } from '../../../lib/drain/kube/dump';
import { DRAINERS } from '../../../lib/drain/result';
import { dumpOf, mounting, node, object, pdb, pod, volume, webhook, workload } from '../../sandbox/kube-objects';
import { ago, judge, NOW } from '../judge';

const CLEAR = 'allowed clear';
const ZONE = 'topology.kubernetes.io/zone';
const db = workload('db', { kind: 'StatefulSet', spec: mounting('data') });

test('D8: a bare pod is lost, and stops kubectl and SUC, unless it has finished', () => {
  expect(judge([pod('debug')]).of('debug')).toBe('allowed at-risk bare-pod');
  expect(judge([pod('debug')], { by: 'kubectl' }).of('debug')).toBe('allowed blocked needs-flag bare-pod');
  expect(judge([pod('debug')], { by: 'suc' }).advice('debug')).toContain('force: true');
  for (const by of DRAINERS)
    expect(judge([pod('debug', { status: { phase: 'Succeeded' } })], { by }).of('debug')).toBe(CLEAR);
});

test('an emptyDir stops only kubectl', () => {
  const cache = workload('cache', { spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } });
  expect(DRAINERS.map((by) => judge([cache], { by }).verdict)).toEqual(['clear', 'blocked', 'clear', 'clear']);
});

test('DaemonSet and mirror pods are clear, but kubectl needs --force once the DaemonSet is gone', () => {
  const [daemonSet, agent] = workload('agent', { kind: 'DaemonSet', spec: { tolerations: [{ operator: 'Exists' }] } });
  const mirror = pod('etcd', { metadata: { annotations: { 'kubernetes.io/config.mirror': 'x' } } });
  for (const by of DRAINERS)
    expect(judge([daemonSet, agent, mirror, pdb('agent', { minAvailable: 1 })], { by }).verdict).toBe('clear');
  expect(judge([agent], { by: 'kubectl' }).of('agent-0')).toBe('allowed blocked needs-flag');
});

test("D9: a Deployment is at risk if it tolerates the cordon's own taint, and not for any other", () => {
  const tolerating = (toleration: object) =>
    judge([workload('csi', { spec: { tolerations: [toleration] } })]).of('csi-0');
  expect(tolerating({ operator: 'Exists' })).toBe('allowed at-risk tolerates-drain');
  expect(tolerating({ operator: 'Exists', effect: 'NoSchedule' })).toBe('allowed at-risk tolerates-drain');
  expect(tolerating({ operator: 'Exists', effect: 'NoExecute' })).toBe(CLEAR);
  expect(tolerating({ operator: 'Exists', key: 'CriticalAddonsOnly' })).toBe(CLEAR);
});

test('D10: a finalizer blocks only a pod that should have gone, and no budget is blamed', () => {
  const held = (deletionTimestamp?: string) =>
    judge([
      workload('api', { metadata: { finalizers: ['example.com/cache'], deletionTimestamp } }),
      pdb('api', { maxUnavailable: 1 }),
    ]);
  expect(held(ago(20)).of('api-0')).toBe('allowed blocked stuck-terminating');
  expect(held(ago(20)).summary('api-0')).toContain('finalizer example.com/cache');
  expect(held(ago(-1)).of('api-0')).toBe(CLEAR);
  expect(held().of('api-0')).toBe(CLEAR);
});

test.each(['kubernetes.io/hostname', 'topology.topolvm.io/node'])(
  'D11: a volume tied by %s is evicted, then lost',
  (key) => {
    const report = judge([db, volume('data', key, ['node-a'])]);
    expect(report.of('db-0')).toBe('allowed at-risk local-volume');
    expect(report.summary('db-0')).toContain('the disk is lost with the node');
  },
);

test('D12: a zonal volume is a risk only when no other node in the zone can take the pod', () => {
  const beside = (other: Parameters<typeof node>[1]) =>
    judge([db, volume('data', ZONE, ['eu-west-1a']), node('node-b', other)]).of('db-0');
  expect(beside({})).toBe(CLEAR);
  for (const other of [
    { zone: 'eu-west-1b' },
    { spec: { unschedulable: true } },
    { spec: { taints: [{ key: 'gpu', effect: 'NoSchedule' }] } },
  ]) {
    expect(beside(other)).toBe('allowed at-risk zone-pinned-volume');
  }
});

describe('Karpenter', () => {
  const annotated = (value: string) =>
    workload('train', {
      metadata: { annotations: { 'karpenter.sh/do-not-disrupt': value } },
      status: { startTime: ago(90) },
    });

  test('D15: do-not-disrupt blocks Karpenter alone', () => {
    expect(DRAINERS.map((by) => judge([annotated('true')], { by }).of('train-0'))).toEqual([
      CLEAR,
      CLEAR,
      'allowed blocked do-not-disrupt',
      CLEAR,
    ]);
  });

  test("D15: a duration counts from the pod's start", () => {
    const verdicts = ['2h', '1h', 'false'].map((value) => judge([annotated(value)], { by: 'karpenter' }).verdict);
    expect(verdicts).toEqual(['blocked', 'clear', 'clear']);
  });

  test('D15: a node past its expireAfter is reported with what holds it', () => {
    const claim = object('karpenter.sh/v1', 'NodeClaim', 'claim', {
      metadata: { creationTimestamp: ago(77 * 1440) },
      spec: { expireAfter: '720h', terminationGracePeriod: '48h' },
      status: { nodeName: 'node-a' },
    });
    const report = judge([annotated('true'), claim], { by: 'karpenter' });
    expect(report.notes[0].summary).toMatch(/^77d old, past its expireAfter of 30d. Held by shop\/train-0/);
    expect(report.summary('train-0')).toContain('terminationGracePeriod of 48h');
  });
});

test('D16: a webhook aimed at evictions is unknown where it applies, and a catch-all is a note', () => {
  const under = (...args: Parameters<typeof webhook>) => judge([workload('kafka'), webhook(...args)]);
  expect(under('drain-cleaner', ['pods/eviction']).of('kafka-0')).toBe('unknown unknown eviction-webhook');
  expect(under('drain-cleaner', ['pods/eviction']).summary('kafka-0')).toContain('drain-cleaner');
  const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': 'other' } };
  expect(under('drain-cleaner', ['pods/eviction'], { namespaceSelector }).of('kafka-0')).toBe(CLEAR);
  expect(under('injector', ['pods']).of('kafka-0')).toBe(CLEAR);
  expect(under('policy', ['*/*'])).toMatchObject({
    verdict: 'clear',
    noted: expect.arrayContaining(['policy-webhook policy']),
  });
});

test("D17: a grace period over EKS's 15 minutes is a risk, and none for kubectl", () => {
  const stopping = (terminationGracePeriodSeconds: number) => [
    workload('ci', { spec: { terminationGracePeriodSeconds } }),
  ];
  expect(judge(stopping(3600)).of('ci-0')).toBe('allowed at-risk long-grace-period');
  expect(judge(stopping(900)).of('ci-0')).toBe(CLEAR);
  expect(judge(stopping(3600), { by: 'kubectl' }).of('ci-0')).toBe(CLEAR);
});

test('a namespace that is being deleted refuses evictions', () => {
  const shop = (phase: string) =>
    judge([workload('api'), object('v1', 'Namespace', 'shop', { status: { phase } })]).of('api-0');
  expect([shop('Terminating'), shop('Active')]).toEqual(['refused slow namespace-terminating', CLEAR]);
});

test('notes change no verdict', () => {
  const report = judge([
    workload('one'),
    workload('stacked', { on: ['node-a', 'node-a'] }),
    workload('logs', {
      on: ['node-a', 'node-b'],
      spec: { volumes: [{ name: 'logs', hostPath: { path: '/var/log' } }] },
    }),
  ]);
  expect(report).toMatchObject({
    verdict: 'clear',
    noted: ['not-simulated nodes', 'single-replica shop/one', 'no-pdb shop/stacked', 'host-path shop/logs'],
  });
});

describe('a dump that lacks a kind', () => {
  const partial = { complete: false };

  test('without budgets, every pod that one could hold is unknown', () => {
    const report = judge(
      [workload('api'), workload('agent', { kind: 'DaemonSet' }), pod('done', { status: { phase: 'Succeeded' } })],
      partial,
    );
    expect(report.of('api-0')).toBe('unknown unknown missing-data');
    expect(report.workloads.map(({ name }) => name)).toEqual(['api']);
    expect(report.advice('api-0')).toContain('--assume-complete');
  });

  test('without claims or volumes, only the pods that mount one are unknown', () => {
    const [claim] = volume('data', ZONE, ['eu-west-1a']);
    for (const storage of [[], [claim]]) {
      const report = judge([db, storage, workload('api'), pdb('api', { maxUnavailable: 1 })], partial);
      expect([report.of('db-0'), report.of('api-0')]).toEqual(['allowed unknown missing-data', CLEAR]);
    }
  });

  test("without nodes Karpenter's verdict is unknown, since a node's annotation can block it", () => {
    const bytes = Buffer.from(dumpOf([...workload('api'), pdb('api', { maxUnavailable: 1 })]));
    const index = indexCluster(readDumps([{ name: 'dump', bytes }], false));
    expect(DRAINERS.map((by) => analyse(index, { by, now: NOW }).verdict)).toEqual([
      'clear',
      'clear',
      'unknown',
      'clear',
    ]);
    const annotated = node('node-a', { metadata: { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } } });
    expect(judge([workload('api'), annotated], { by: 'karpenter' }).of('api-0')).toBe('allowed blocked do-not-disrupt');
  });

  test('absent webhooks and autoscalers get a note only', () => {
    const report = judge([workload('api'), pdb('api', { maxUnavailable: 1 })], partial);
    expect(report.verdict).toBe('clear');
    expect(report.noted).toEqual(
      expect.arrayContaining(['not-read horizontalpodautoscalers', 'not-read validatingwebhookconfigurations']),
    );
  });
});

test('a selection that matches no node is an error that lists what exists', () => {
  expect(() => judge([pod('a')], { nodegroups: ['web', 'wbe'] })).toThrow('node group "wbe". Choose from web.');
  expect(() => judge([pod('a')], { nodes: [''] })).toThrow('Choose from node-a and node-b.');
});

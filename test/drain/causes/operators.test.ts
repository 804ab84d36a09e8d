import { DRAINERS } from '../../../lib/drain/result';
import { ownedBy, pdb, pod, webhook, workload } from '../../sandbox/kube-objects';
import { judge } from '../judge';

describe("ECK's budget at 0", () => {
  const ECK = 'elasticsearch.k8s.elastic.co';
  const cluster = { [`${ECK}/cluster-name`]: 'logs' };
  const sized = (sets: Record<string, number>) => {
    const minAvailable = Object.values(sets).reduce((sum, size) => sum + size);
    const nodeSets = Object.entries(sets).map(([role, size]) =>
      workload(role, {
        kind: 'StatefulSet',
        on: Array(size).fill('node-a'),
        labels: { ...cluster, [`${ECK}/node-${role}`]: 'true' },
      }),
    );
    const { verdict, workloads } = judge([
      ...nodeSets,
      pdb('logs', { minAvailable, selector: { matchLabels: cluster } }),
    ]);
    return `${verdict}: ${workloads[0].brief}`;
  };

  test('stays there if one node of several has a role to itself', () => {
    expect(sized({ master: 3, data: 1 })).toBe('blocked: 1 data node, so ECK allows no eviction');
    expect(sized({ master: 3, data: 2, ingest: 1 })).toContain('blocked: 1 ingest node');
  });

  test("otherwise depends on the cluster's health", () => {
    expect([sized({ master: 3, data: 2 }), sized({ master: 1 })]).toEqual(
      Array(2).fill('unknown: ECK manages its budget'),
    );
  });
});

test("Strimzi's Drain Cleaner decides for brokers, and not for its other pods", () => {
  const named = (name: string) =>
    judge([
      workload('bus', { labels: { 'strimzi.io/cluster': 'bus', 'strimzi.io/name': name } }),
      webhook('strimzi-drain-cleaner.strimzi.io', ['pods/eviction']),
    ]).verdict;
  expect(['bus-kafka', 'bus-zookeeper', 'bus-entity-operator', 'bus-connect'].map(named)).toEqual([
    'unknown',
    'unknown',
    'clear',
    'clear',
  ]);
});

test('the pod of another kind of DaemonSet needs no flag, but kubectl evicts it, so its budget counts', () => {
  const metadata = ownedBy('DaemonSet', 'agent', 'apps.kruise.io/v1alpha1');
  const agent = pod('agent', { metadata, labels: { app: 'agent' }, spec: { tolerations: [{ operator: 'Exists' }] } });
  for (const by of DRAINERS) expect(judge([agent], { by }).verdict).toBe('clear');
  expect(judge([agent, pdb('agent', { minAvailable: 1 })], { by: 'kubectl' }).verdict).toBe('blocked');
});

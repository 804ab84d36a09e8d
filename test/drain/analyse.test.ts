import { findNodes } from '../../lib/drain/nodes';
import { drainTable } from '../../lib/drain/report/table';
import { karpenterNode, node, object, pdb, workload } from '../sandbox/kube-objects';
import { indexOf, judge, PLAIN } from './judge';

test.each([
  [{ 'karpenter.sh/nodepool': 'general' }, 'karpenter'],
  [{ 'eks.amazonaws.com/compute-type': 'auto' }, 'karpenter'],
  [{ 'plan.upgrade.cattle.io/agent': 'abc' }, 'suc'],
  [{ 'eks.amazonaws.com/nodegroup': 'web' }, 'eks'],
  [{}, 'eks'],
])('a node labelled %j is drained by %s', (labels, by) => {
  expect(judge([workload('api'), node('node-a', { group: '', labels })], { nodes: ['node-a'] }).by).toBe(by);
});

test('each pool gets its own drainer, unless one is named', () => {
  const metadata = { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } };
  const objects = [karpenterNode('k'), workload('api', { on: ['node-a', 'k'], metadata })];
  const report = judge(objects);
  expect(['api-0', 'api-1'].map(report.of)).toEqual(['allowed clear', 'allowed blocked do-not-disrupt']);
  expect(drainTable(report, 'dump', PLAIN)).toContain('by an EKS managed update (2 nodes) and Karpenter (1 node)');
  expect(judge(objects, { by: 'eks' }).verdict).toBe('clear');
});

test('with no nodes chosen, one pool does not spend the budget of the next', () => {
  const objects = [
    node('node-b', { group: 'batch' }),
    object('v1', 'Namespace', 'shop', { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } }),
    workload('api', { on: ['node-a', 'node-b'] }),
    pdb('api', { maxUnavailable: 1 }),
  ];
  expect([judge(objects).verdict, judge(objects, { nodegroups: ['web', 'batch'] }).verdict]).toEqual([
    'at-risk',
    'blocked',
  ]);
});

test('named nodes are drained in the order given, and listed in order of name', () => {
  const nodes = ['node-b', 'node-a', 'node-b'];
  expect(findNodes(indexOf([workload('api')]), { nodes })).toEqual(['node-b', 'node-a']);
  expect(judge([workload('api')], { nodes }).nodes).toEqual(['node-a', 'node-b']);
});

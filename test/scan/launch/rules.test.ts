import { isRefusedLabel } from '../../../lib/scan/launch/labels';
import { quotaOf } from '../../../lib/scan/launch/quotas';

test.each([
  ['node-role.kubernetes.io/worker', true],
  ['node-restriction.kubernetes.io/team', true],
  ['app.k8s.io/name', true],
  ['kubernetes.io/role', true],
  ['topology.kubernetes.io/rack', true],
  ['mynode.kubernetes.io/a', true],
  ['node.kubernetes.io/lifecycle', false],
  ['pool.kubelet.kubernetes.io/a', false],
  ['topology.kubernetes.io/zone', false],
  ['beta.kubernetes.io/instance-type', false],
  ['cluster.x-k8s.io/name', false],
  ['kubernetes.io.example.com/a', false],
  ['karpenter.k8s.aws/a', false],
  ['kubernetes.io', false],
])('whether the kubelet refuses %s is %s', (key, refused) => {
  expect(isRefusedLabel(key)).toBe(refused);
});

test.each([
  ['m7i-flex.large', false, 'L-1216C47A'],
  ['im4gn.large', true, 'L-34B43A08'],
  ['inf2.xlarge', false, 'L-1945791B'],
  ['trn1.2xlarge', true, 'L-6B0D517C'],
  ['vt1.3xlarge', false, 'L-DB2E81BA'],
  ['p4d.24xlarge', true, 'L-7212CCBC'],
  ['p5en.48xlarge', true, 'L-C4BD4855'],
  ['p6-b200.48xlarge', true, undefined],
  ['dl1.24xlarge', false, undefined],
  ['hpc7g.4xlarge', false, undefined],
  ['mac2.metal', false, undefined],
])('%s, with Spot %s, counts against %s', (type, spot, code) => {
  expect(quotaOf({ type, spot })?.code).toBe(code);
});

/** A scenario's parts as Kubernetes objects. */
import { object, pdb, volume, type KubeObject } from '../../sandbox/kube-objects';
import type { Scenario } from './generate';
import { GPU, GROUP, KEYS, SCENARIO, type App, type Machine } from './traits';

export const CORDON = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

const priority = (name: string, value: number, preemptionPolicy?: string) => ({
  ...object('scheduling.k8s.io/v1', 'PriorityClass', name),
  value,
  preemptionPolicy,
});

/** The classes that traits name. */
export const CLASSES: KubeObject[] = [
  priority('low', -10),
  priority('high', 1000),
  priority('patient', 1000, 'Never'),
  priority('agent', 1_000_000),
  {
    ...object('node.k8s.io/v1', 'RuntimeClass', 'sandboxed'),
    handler: 'kata',
    overhead: { podFixed: { cpu: '400m' } },
  },
];

export function nodeOf({ name, labels, cpu, memory, pods, gpus, taints }: Machine) {
  const allocatable = {
    cpu: `${cpu}m`,
    memory: `${memory}Mi`,
    pods: `${pods}`,
    'ephemeral-storage': '18242267924',
    ...(gpus > 0 && { [GPU]: `${gpus}` }),
  };
  const status = { capacity: allocatable, allocatable, conditions: [{ type: 'Ready', status: 'True' }] };
  return object('v1', 'Node', name, { labels, spec: { taints }, status });
}

export function agentOf({ name, features }: Scenario, { requests, group }: NonNullable<Scenario['agent']>) {
  const labels = { app: 'agent' };
  const spec = {
    containers: [{ name: 'main', image: 'example', resources: { requests } }],
    nodeSelector: { [SCENARIO]: name, ...(group && { [GROUP]: group }) },
    tolerations: [{ operator: 'Exists' }],
    priorityClassName: features.includes('priority') ? 'agent' : undefined,
  };
  return object('apps/v1', 'DaemonSet', 'agent', {
    namespace: name,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

const CLAIM = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

/** Claims and volumes that are bound already, since no volume controller runs. */
function volumesOf({ name, namespace, replicas, volumes = [] }: App, scenario: string) {
  return volumes.slice(0, replicas).flatMap(({ zone, byLabel }, i) => {
    const claim = `data-${name}-${i}`;
    const volumeName = `${scenario}-${claim}`;
    const [, inZone] = volume(claim, KEYS.zone, [zone]);
    return [
      object('v1', 'PersistentVolume', volumeName, {
        labels: { [SCENARIO]: scenario, ...(byLabel && { [KEYS.zone]: zone }) },
        spec: {
          ...(!byLabel && (inZone.spec as object)),
          accessModes: CLAIM.accessModes,
          capacity: CLAIM.resources.requests,
          csi: { driver: 'ebs.csi.aws.com', volumeHandle: volumeName },
          claimRef: { namespace, name: claim },
        },
      }),
      object('v1', 'PersistentVolumeClaim', claim, {
        namespace,
        metadata: { annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
        spec: { ...CLAIM, volumeName },
      }),
    ];
  });
}

export function workloadOf(app: App, scenario: string) {
  const { name, namespace, kind, replicas, labels, spec, parallel, volumes, budget } = app;
  const stateful = {
    serviceName: name,
    podManagementPolicy: parallel ? 'Parallel' : 'OrderedReady',
    volumeClaimTemplates: volumes && [{ metadata: { name: 'data' }, spec: CLAIM }],
  };
  return [
    ...volumesOf(app, scenario),
    object('apps/v1', kind, name, {
      namespace,
      spec: {
        replicas,
        selector: { matchLabels: { app: name } },
        template: { metadata: { labels }, spec },
        ...(kind === 'StatefulSet' && stateful),
      },
    }),
    ...(budget ? [pdb(name, budget, { namespace })] : []),
  ];
}

/** Small clusters whose nodes say what they can hold, so that their drains are played. */
import type { DrainOptions } from '../../../lib/drain/analyse';
import { node, pdb, workload, type WorkloadParts } from '../../sandbox/kube-objects';
import { judge, type Objects } from '../judge';

export const HOST = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';
export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

type NodeParts = NonNullable<Parameters<typeof node>[1]> & { room?: object };

/** Two CPUs and 8Gi, in eu-west-1a and the group `web`. */
export function machine(name: string, { room, ...parts }: NodeParts = {}) {
  return node(name, {
    ...parts,
    status: { allocatable: { cpu: '2', memory: '8Gi', pods: '10', ...room }, ...parts.status },
  });
}

export function asking(requests: object) {
  return { containers: [{ name: 'main', resources: { requests } }] };
}

export function app(name: string, on: WorkloadParts['on'], spec: object = {}, parts: WorkloadParts = {}) {
  return workload(name, { on, spec, ...parts });
}

export function oneAtATime(name: string) {
  return pdb(name, { maxUnavailable: 1 });
}

export function term(name: string, topologyKey = HOST, more: object = {}) {
  return { labelSelector: { matchLabels: { app: name } }, topologyKey, ...more };
}

export function apartFrom(...terms: object[]) {
  return { affinity: { podAntiAffinity: { [REQUIRED]: terms } } };
}

/** With node-a and node-b, unless the objects bring their own. By default kubectl drains node-a. */
export function drain(objects: Objects, options: Partial<DrainOptions> & { complete?: boolean } = {}) {
  const selection = options.nodegroups ? {} : { nodes: ['node-a'] };
  return judge([machine('node-a'), machine('node-b'), ...objects], { by: 'kubectl', ...selection, ...options });
}

/** What the scheduler reads: what a pod asks of a node, and what a node has to give. */
import {
  count,
  equalities,
  flag,
  labels,
  labelSelector,
  list,
  record,
  requirements,
  text,
  word,
  type Fields,
} from './fields';
import type { Labels, Selector, Taint } from './objects';
import { quantity } from './quantity';

/** By resource name, in the units of `quantity`. */
export type Resources = ReadonlyMap<string, number>;

/** A node's allocatable resources, with `pods` among them. */
export type Capacity = Resources;

export interface HostPort {
  readonly port: number;
  readonly protocol: string;
  /** Absent for every address. */
  readonly address?: string;
}

/** Some pods, wherever they run. */
export interface PodSet {
  /** Absent when it matches nothing. */
  readonly selector?: Selector;
  readonly namespaces: readonly string[];
  /** Adds the namespaces that it matches. */
  readonly namespaceSelector?: Selector;
}

/** The nodes with one value of `topologyKey` are a domain, and the term is about the domains that hold its pods. */
export interface PodTerm extends PodSet {
  readonly topologyKey: string;
}

export interface Spread extends PodTerm {
  readonly required: boolean;
  readonly maxSkew: number;
  readonly minDomains: number;
  readonly honorsAffinity: boolean;
  readonly honorsTaints: boolean;
}

export interface Preference<T> {
  /** Below zero for something to keep away from. */
  readonly weight: number;
  readonly term: T;
}

/** Beside the pod's node selector, required node affinity and tolerations. */
export interface Placement {
  readonly requests: Resources;
  readonly ports: readonly HostPort[];
  readonly affinity: readonly PodTerm[];
  readonly antiAffinity: readonly PodTerm[];
  readonly spread: readonly Spread[];
  readonly preferredPods: readonly Preference<PodTerm>[];
  readonly preferredNodes: readonly Preference<Selector>[];
  readonly priority: number;
  readonly preempts: boolean;
  /** The name of its scheduler, unless that is the default one. */
  readonly scheduler?: string;
  readonly claimsDevices: boolean;
  readonly gated: boolean;
}

/** How a controller makes a pod's replacement. */
export interface Recreation {
  /** If it is a StatefulSet, it creates a pod only when those before it are Ready. */
  readonly ordered: boolean;
  /** The template's `nodeName`, which bypasses the scheduler. */
  readonly node?: string;
  /** The template has scheduling gates, which a running pod has shed. */
  readonly gated: boolean;
}

/** What a Karpenter NodePool says of the nodes that it launches. */
export interface NodeTemplate {
  readonly labels: Labels;
  readonly requirements: Selector;
  readonly taints: readonly Taint[];
}

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const VOLUME_ZONE = /^(?:topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/;

function resources(value: unknown): Map<string, number> {
  const amounts = new Map<string, number>();
  for (const [name, amount] of Object.entries(record(value))) amounts.set(name, quantity(name, amount));
  return amounts;
}

function add(total: Map<string, number>, more: Resources): Map<string, number> {
  for (const [name, amount] of more) total.set(name, (total.get(name) ?? 0) + amount);
  return total;
}

function raise(total: Map<string, number>, floor: Resources): Map<string, number> {
  for (const [name, amount] of floor) total.set(name, Math.max(total.get(name) ?? 0, amount));
  return total;
}

/** The API server fills a missing request in from the limit, but a manifest has not been through it. */
function requested(container: Fields): Resources {
  const { requests, limits } = record(container.resources);
  return resources(limits ? { ...record(limits), ...record(requests) } : requests);
}

function isSidecar(container: Fields): boolean {
  return container.restartPolicy === 'Always';
}

function requestsOf(spec: Fields, containers: readonly Fields[], inits: readonly Fields[]): Resources {
  const total = new Map<string, number>();
  const peak = new Map<string, number>();
  for (const init of inits) {
    if (isSidecar(init)) add(total, requested(init));
    else raise(peak, add(new Map(total), requested(init)));
  }
  for (const container of containers) add(total, requested(container));
  raise(total, peak);
  if (spec.resources) {
    const { requests, limits } = record(spec.resources);
    for (const [name, amount] of resources(limits)) if (!total.has(name)) total.set(name, amount);
    for (const [name, amount] of resources(requests)) total.set(name, amount);
  }
  return spec.overhead ? add(total, resources(spec.overhead)) : total;
}

function portsOf(spec: Fields, running: readonly Fields[]): HostPort[] {
  const ports: HostPort[] = [];
  for (const container of running) {
    for (const { hostPort, containerPort, protocol, hostIP } of list(container.ports, record)) {
      const port = count(hostPort) || (flag(spec.hostNetwork) && count(containerPort));
      const address = word(hostIP).replace(/^0\.0\.0\.0$/, '') || undefined;
      if (port) ports.push({ port, protocol: word(protocol) || 'TCP', address });
    }
  }
  return ports;
}

/** A newer API server has merged the label keys into the selector already, and twice does no harm. */
function selectorOf(term: Fields, metadata: Fields): Selector | undefined {
  if (!term.labelSelector) return undefined;
  const own = (keys: unknown, operator: string): Selector =>
    list(keys, word).flatMap((key) => {
      const value = text(record(metadata.labels)[key]);
      return value === undefined ? [] : { key, operator, values: [value] };
    });
  return [
    ...labelSelector(term.labelSelector),
    ...own(term.matchLabelKeys, 'In'),
    ...own(term.mismatchLabelKeys, 'NotIn'),
  ];
}

function podTerm(item: unknown, metadata: Fields): PodTerm {
  const term = record(item);
  const named = list(term.namespaces, word);
  const namespaceSelector = term.namespaceSelector ? labelSelector(term.namespaceSelector) : undefined;
  return {
    selector: selectorOf(term, metadata),
    namespaces: named.length > 0 || namespaceSelector ? named : [text(metadata.namespace) ?? 'default'],
    namespaceSelector,
    topologyKey: word(term.topologyKey),
  };
}

function spreadOf(item: unknown, metadata: Fields): Spread {
  const { whenUnsatisfiable, maxSkew, minDomains, nodeAffinityPolicy, nodeTaintsPolicy } = record(item);
  const { selector, namespaces, topologyKey } = podTerm(item, metadata);
  return {
    selector,
    namespaces,
    topologyKey,
    required: whenUnsatisfiable !== 'ScheduleAnyway',
    maxSkew: count(maxSkew) ?? 1,
    minDomains: count(minDomains) ?? 1,
    honorsAffinity: nodeAffinityPolicy !== 'Ignore',
    honorsTaints: nodeTaintsPolicy === 'Honor',
  };
}

export function placementOf(pod: Fields): Placement {
  const metadata = record(pod.metadata);
  const spec = record(pod.spec);
  const { nodeAffinity, podAffinity, podAntiAffinity } = record(spec.affinity);
  const containers = list(spec.containers, record);
  const inits = list(spec.initContainers, record);
  const required = (rules: unknown): readonly PodTerm[] =>
    list(record(rules)[REQUIRED], (item) => podTerm(item, metadata));
  const preferred = (rules: unknown, sign: number): readonly Preference<PodTerm>[] =>
    list(record(rules)[PREFERRED], (item) => {
      const { weight, podAffinityTerm } = record(item);
      return { weight: sign * (count(weight) ?? 0), term: podTerm(podAffinityTerm, metadata) };
    });
  const scheduler = word(spec.schedulerName);
  return {
    requests: requestsOf(spec, containers, inits),
    ports: portsOf(spec, [...inits.filter(isSidecar), ...containers]),
    affinity: required(podAffinity),
    antiAffinity: required(podAntiAffinity),
    spread: list(spec.topologySpreadConstraints, (item) => spreadOf(item, metadata)),
    preferredPods: [...preferred(podAffinity, 1), ...preferred(podAntiAffinity, -1)],
    preferredNodes: list(record(nodeAffinity)[PREFERRED], (item) => {
      const { weight, preference } = record(item);
      const { matchExpressions, matchFields } = record(preference);
      return { weight: count(weight) ?? 0, term: [...requirements(matchExpressions), ...requirements(matchFields)] };
    }),
    priority: count(spec.priority) ?? 0,
    preempts: spec.preemptionPolicy !== 'Never',
    scheduler: scheduler === '' || scheduler === 'default-scheduler' ? undefined : scheduler,
    claimsDevices: list(spec.resourceClaims, record).length > 0,
    gated: list(spec.schedulingGates, record).length > 0,
  };
}

/** Nothing for a node that does not say, as in a dump written by hand. */
export function capacityOf(node: Fields): Capacity | undefined {
  const allocatable = resources(record(node.status).allocatable);
  return allocatable.size > 0 ? allocatable : undefined;
}

export function recreationOf(controller: Fields): Recreation {
  const { podManagementPolicy, template } = record(controller.spec);
  const { nodeName, schedulingGates } = record(record(template).spec);
  return {
    ordered: podManagementPolicy !== 'Parallel',
    node: word(nodeName) || undefined,
    gated: list(schedulingGates, record).length > 0,
  };
}

/** The zone and region labels of a volume, which bind it as a node affinity does. */
export function volumeZonesOf(volume: Fields): Selector {
  return equalities(record(volume.metadata).labels).flatMap(({ key, operator, values }) => {
    const level = VOLUME_ZONE.exec(key)?.[1];
    return level ? { key: `topology.kubernetes.io/${level}`, operator, values: values.join().split('__') } : [];
  });
}

export function nodeTemplateOf(nodePool: Fields): NodeTemplate {
  const { template } = record(nodePool.spec);
  const spec = record(record(template).spec);
  return {
    labels: labels(record(record(template).metadata).labels),
    requirements: requirements(spec.requirements),
    taints: list(spec.taints, record).map(({ key, value, effect }) => ({
      key: word(key),
      value: word(value),
      effect: word(effect),
    })),
  };
}

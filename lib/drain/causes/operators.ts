/** Operators that hold a budget at 0 on purpose, and lift it themselves once a drain has begun and it is safe. */
import { MINUTE } from '../../model/time';
import { isActive, type LinkedBudget, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import { cordonedAt, isCordoned } from '../nodes';
import type { Cause } from '../result';

interface Operator {
  readonly name: string;
  /** Tested against the API groups of the owners, the pod's label keys, and the budget's `namespace/name`. */
  readonly sign: RegExp;
  readonly check: string;
}

const OPERATORS: readonly Operator[] = [
  {
    name: 'Longhorn',
    sign: /^longhorn\.io(\/|$)|^longhorn-system\/(instance-manager|csi-)/,
    check: 'that every volume with a replica on the node has a healthy one elsewhere',
  },
  {
    name: 'Rook',
    sign: /^ceph\.rook\.io$|\/rook-ceph-osd/,
    check: 'that Ceph is healthy and its placement groups are clean',
  },
  { name: 'KubeVirt', sign: /^kubevirt\.io(\/created-by)?$/, check: 'that the virtual machine can be live-migrated' },
  {
    name: 'Strimzi',
    sign: /^(kafka|core)\.strimzi\.io$|^strimzi\.io\/cluster$/,
    check: 'that Drain Cleaner runs and the partitions are in sync',
  },
  {
    name: 'ECK',
    sign: /^elasticsearch\.k8s\.elastic\.co(\/|$)/,
    check: 'that the Elasticsearch cluster is green and has more than one node',
  },
  {
    name: 'The Zalando Postgres operator',
    sign: /^spilo-role$/,
    check: 'that a replica on another node can take over',
  },
];

const CNPG = 'cnpg.io/cluster';
const SWITCHOVER = 5 * MINUTE;

function cloudNativePg(context: DrainContext, budget: LinkedBudget, pod: LinkedPod, database: string): Cause {
  const standbys = context.index
    .podCandidates(pod.namespace, [{ key: CNPG, operator: 'In', values: [database] }])
    .filter((other) => other !== pod && isActive(other) && !other.runsOnce && !('cnpg.io/poolerName' in other.labels));
  const holds = `CloudNativePG's budget ${budget.name} holds the primary of ${database}`;
  const blocked = (brief: string, why: string, text: string): Cause => ({
    cause: 'pdb-no-budget',
    brief,
    summary: `${holds}, ${why}.`,
    fixes: [{ text }],
  });
  if (standbys.length === 0) {
    return blocked(
      '1 CloudNativePG instance',
      'and with 1 instance there is nothing to switch over to',
      `Add an instance to Cluster ${database}. If its volume outlives the node, you can instead set enablePDB: false and accept downtime.`,
    );
  }
  if (!standbys.some((other) => other.ready && other.node !== pod.node)) {
    return blocked(
      'no CloudNativePG standby is Ready elsewhere',
      'and no standby is Ready on another node',
      `Get a standby of ${database} Ready on another node.`,
    );
  }
  const node = context.index.nodes.get(pod.node ?? '');
  if (
    node &&
    isCordoned(node) &&
    context.now - (cordonedAt(node) ?? context.cordonedSince.get(node.name) ?? 0) > SWITCHOVER
  ) {
    return blocked(
      'CloudNativePG has not switched over',
      'which has not switched over although its node is cordoned',
      "Read the operator's log, and promote a standby that is in sync with `kubectl cnpg promote`.",
    );
  }
  return {
    cause: 'operator-managed',
    brief: 'CloudNativePG should switch over',
    summary: `${holds}. With ${standbys.length + 1} instances it should switch over once the node is cordoned.`,
    fixes: [
      { text: 'Leave the budget alone. Follow the drain with --watch, which reports a switchover that does not come.' },
    ],
  };
}

/** For a pod whose eviction this budget refuses. */
export function operatorCause(context: DrainContext, budget: LinkedBudget, pod: LinkedPod): Cause | undefined {
  const database = pod.labels[CNPG];
  if (database !== undefined && budget.name.endsWith('-primary')) return cloudNativePg(context, budget, pod, database);
  const signs = [
    budget.owner?.group,
    pod.owner?.group,
    `${budget.namespace}/${budget.name}`,
    ...Object.keys(pod.labels),
  ];
  const operator = OPERATORS.find(({ sign }) => signs.some((text) => sign.test(text ?? '')));
  return (
    operator && {
      cause: 'operator-managed',
      brief: `${operator.name} manages its budget`,
      summary: `Budget ${budget.name} allows no eviction now. ${operator.name} manages it and gives way when that is safe, which cannot be told from here.`,
      fixes: [{ text: `Leave the budget alone: it guards data. Check ${operator.check}.` }],
    }
  );
}

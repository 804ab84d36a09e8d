/** Operators that hold a budget at 0 on purpose, and lift it themselves once a drain has begun and it is safe. */
import { unique } from '../../model/collections';
import { MINUTE } from '../../model/time';
import { sentenceList } from '../../text/prose';
import { activeCount, budgetStatusOf } from '../budget';
import { isActive, type LinkedBudget, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import { awaitsKarpenter, cordonedAt, forcedAfter, isCordoned } from '../nodes';
import type { Cause } from '../result';

interface Operator {
  readonly name: string;
  /** Tested against the API groups of the owners, the pod's label keys, and the budget's `namespace/name`. */
  readonly sign: RegExp;
  readonly check: string;
  readonly advice?: string;
  /** It goes by its own health, and does not wait for a cordon or an eviction. */
  readonly unprompted?: true;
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
    unprompted: true,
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
    check: 'that the Elasticsearch cluster is green',
    unprompted: true,
  },
  {
    name: 'The Zalando Postgres operator',
    sign: /^spilo-role$/,
    check: 'that a replica on another node can take over',
    advice:
      'From version 1.6 the operator moves the primary when its node is cordoned, which EKS may do too late. So switch over to a replica on a new node yourself, with `patronictl switchover`.',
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

const ECK = 'elasticsearch.k8s.elastic.co';
const ECK_ROLES = { master: 'master-eligible nodes', data: 'data nodes', ingest: 'ingest nodes' };

/** However green it is, ECK lets no pod go if that could be the only master, data or ingest node of several. */
function soleRole(context: DrainContext, budget: LinkedBudget, pod: LinkedPod): Cause | undefined {
  const cluster = pod.labels[`${ECK}/cluster-name`];
  if (cluster === undefined || budgetStatusOf(context, budget).ceiling > 0) return undefined;
  const members = context.index.podCandidates(pod.namespace, [
    { key: `${ECK}/cluster-name`, operator: 'In', values: [cluster] },
  ]);
  const expected = (pods: readonly LinkedPod[]): number =>
    unique(pods.map(({ workload }) => workload)).reduce(
      (sum, one) => sum + (one.controller?.replicas ?? activeCount(context, one)),
      0,
    );
  const sole = Object.entries(ECK_ROLES).filter(([role]) => {
    const holders = members.filter(({ labels }) => labels[`${ECK}/node-${role}`] === 'true');
    return expected(holders) === 1 && holders.some(({ budgets }) => budgets.includes(budget));
  });
  if (sole.length === 0 || expected(members) === 1) return undefined;
  const roles = sentenceList(sole.map(([role]) => `1 ${role} node`));
  return {
    cause: 'pdb-no-budget',
    brief: `${roles}, so ECK allows no eviction`,
    summary: `Elasticsearch ${cluster} has only ${roles}, so ECK keeps budget ${budget.name} at 0 whatever the cluster's health.`,
    fixes: [
      {
        text: `Add ${sentenceList(sole.map(([, nodes]) => nodes))} to the nodeSets of Elasticsearch ${cluster}. It needs 3 masters, and 2 nodes of each other role.`,
      },
    ],
  };
}

/** An operator that waits for the drain to begin and a Karpenter that waits for the budget wait for each other. */
function standoff(context: DrainContext, budget: LinkedBudget, pod: LinkedPod, cause: Cause): Cause {
  const node = context.index.nodes.get(pod.node ?? '');
  const waits =
    awaitsKarpenter(context, pod.node) && forcedAfter(context, pod) === undefined && !(node && isCordoned(node));
  if (cause.cause !== 'operator-managed' || !waits || budgetStatusOf(context, budget).ceiling > 0) return cause;
  return {
    ...cause,
    verdict: 'blocked',
    brief: 'its operator and Karpenter wait for each other',
    summary: `The operator holds budget ${budget.name} at 0 until a drain begins, and Karpenter begins none while it is 0.`,
    fixes: [
      {
        text: 'Leave the budget alone: it guards data. Drain the node with kubectl, so that the operator moves the pod.',
      },
    ],
  };
}

/** For a pod whose eviction this budget refuses. */
export function operatorCause(context: DrainContext, budget: LinkedBudget, pod: LinkedPod): Cause | undefined {
  const database = pod.labels[CNPG];
  if (database !== undefined && budget.name.endsWith('-primary')) {
    return standoff(context, budget, pod, cloudNativePg(context, budget, pod, database));
  }
  const signs = [
    budget.owner?.group,
    pod.owner?.group,
    `${budget.namespace}/${budget.name}`,
    ...Object.keys(pod.labels),
  ];
  const operator = OPERATORS.find(({ sign }) => signs.some((text) => sign.test(text ?? '')));
  if (!operator) return undefined;
  const { name, check, advice, unprompted } = operator;
  const cause: Cause = soleRole(context, budget, pod) ?? {
    cause: 'operator-managed',
    brief: `${name} manages its budget`,
    summary: `Budget ${budget.name} allows no eviction now. ${name} manages it and gives way when that is safe, which cannot be told from here.`,
    fixes: [{ text: `Leave the budget alone: it guards data. Check ${check}.${advice ? ` ${advice}` : ''}` }],
  };
  return unprompted ? cause : standoff(context, budget, pod, cause);
}

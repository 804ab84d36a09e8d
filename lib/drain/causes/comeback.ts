/** Pods that may leave, but whose replacement is refused or cannot start, wherever it is placed. */
import { groupBy, unique } from '../../model/collections';
import { sentenceList } from '../../text/prose';
import { budgetStatusOf, skipsBudgets } from '../budget';
import { isActive, type LinkedBudget, type LinkedPod } from '../cluster-index';
import { kubectl, once, shared, type DrainContext } from '../context';
import { forcedAfter } from '../nodes';
import type { Cause } from '../result';
import { isEvicted } from './pods';
import { closedGates, gateCause, isGated, unreadServices, type Gate } from './webhook-gates';

const ENFORCE = 'pod-security.kubernetes.io/enforce';

const minorOf = (version = ''): number[] => /^v1\.(\d+)/.exec(version)?.slice(1).map(Number) ?? [];

/** `latest` means the API server's version. No object states that, but the newest node is seldom behind it. */
const latestMinor = shared(({ index }): number => {
  const minors = unique(index.cluster.nodes.flatMap(({ kubeletVersion }) => minorOf(kubeletVersion)));
  return minors.length > 0 ? Math.max(...minors) : Number.MAX_SAFE_INTEGER;
});

/** The `warn` and `audit` labels refuse nothing. */
function podSecurity(context: DrainContext, pod: LinkedPod): Cause[] {
  const labels = context.index.namespaces.get(pod.namespace)?.labels;
  const level = labels?.[ENFORCE] ?? 'privileged';
  if (level === 'privileged') return [];
  const [minor = latestMinor(context, undefined)] = minorOf(labels?.[`${ENFORCE}-version`]);
  const broken = pod.breaches.filter(
    (breach) => (level !== 'baseline' || breach.level === level) && breach.from <= minor && minor < breach.until,
  );
  if (broken.length === 0) return [];
  return [
    {
      cause: 'pod-security',
      brief: `Pod Security ${level} refuses its replacement`,
      summary: `Namespace ${pod.namespace} enforces Pod Security ${level}, which refuses a new pod like this one: ${sentenceList(unique(broken.map(({ what }) => what)), 5)}.`,
      fixes: [
        { text: `Before the drain, change the pod template to meet ${level}.` },
        { text: `If the pod needs these rights, set the namespace's ${ENFORCE} label to a level that allows them.` },
      ],
    },
  ];
}

/** By image. */
const failedPulls = shared(({ index }) =>
  groupBy(
    index.pods.flatMap((pod) =>
      pod.failedPulls && isActive(pod) ? pod.failedPulls.map((pull) => ({ ...pull, pod })) : [],
    ),
    ({ image }) => image,
  ),
);

/** Another workload may pull with other credentials, so its failure counts only if the image does not exist. */
function unpullable(context: DrainContext, pod: LinkedPod): Cause[] {
  const failures = failedPulls(context, undefined);
  if (failures.size === 0) return [];
  const failure = pod.images
    .flatMap(
      (image) => failures.get(image)?.find(({ gone, pod: other }) => gone || other.workload === pod.workload) ?? [],
    )
    .at(0);
  if (!failure) return [];
  const { namespace, name } = failure.pod;
  return [
    {
      cause: 'image-unavailable',
      brief: 'its image cannot be pulled',
      summary: `${name} cannot pull ${failure.image}. A pod that runs from its node's copy of that image may not start on another node.`,
      fixes: [
        {
          text: "Fix the image or the pull credentials first. The failing pod's events give the registry's answer.",
          command: kubectl(context, namespace, 'describe', 'pod', name),
        },
      ],
    },
  ];
}

/** Whether its replacement would be refused or fail to start, and so never refill its budget. */
export function willNotStart(context: DrainContext, pod: LinkedPod): boolean {
  return (
    podSecurity(context, pod).length > 0 ||
    unpullable(context, pod).length > 0 ||
    closedGates(context, pod).some(({ webhook }) => isGated(context, webhook, pod))
  );
}

/** Whether the pods that do not come back use the budget up while another of its pods still has to go. */
function runsDry(context: DrainContext, budget: LinkedBudget, isLost: (pod: LinkedPod) => boolean): boolean {
  const { allowed, eventual, desired } = budgetStatusOf(context, budget);
  const leaving = budget.pods.filter(
    (pod) =>
      context.chosen.has(pod.node ?? '') &&
      pod.ready &&
      !skipsBudgets(pod) &&
      isEvicted(context, pod) &&
      forcedAfter(context, pod) === undefined,
  );
  const room = Math.max(allowed, eventual - desired);
  return leaving.length > room && leaving.filter(isLost).length >= Math.max(1, room);
}

const staysSpent = once((context, budget: LinkedBudget) =>
  runsDry(context, budget, (pod) => willNotStart(context, pod)),
);

/** A webhook that has locked itself out keeps other workloads' replacements out too. */
const starvedBy = once((context, { webhook }: Gate): LinkedBudget | undefined =>
  unique(
    [...context.chosen].flatMap((node) => context.index.podsOn.get(node) ?? []).flatMap((pod) => pod.budgets),
  ).find((budget) => runsDry(context, budget, (pod) => isGated(context, webhook, pod) === true)),
);

function stranding(cause: Cause, spent: LinkedBudget | undefined): Cause {
  if (!spent) return { ...cause, verdict: 'at-risk', strands: true };
  const summary = `${cause.summary} Budget ${spent.name} then never recovers, and the drain stops.`;
  return { ...cause, summary, strands: true };
}

export function comebackCauses(context: DrainContext, pod: LinkedPod): Cause[] {
  // A pod that cannot pull is down already, and loses nothing by moving.
  const causes = pod.owner
    ? [...podSecurity(context, pod), ...(pod.failedPulls?.length ? [] : unpullable(context, pod))]
    : [];
  const spent = (): LinkedBudget | undefined => pod.budgets.find((budget) => staysSpent(context, budget));
  const gated = (pod.owner ? closedGates(context, pod) : []).map((gate): Cause => {
    const cause = gateCause(context, gate);
    if (isGated(context, gate.webhook, pod))
      return stranding(cause, gate.servers.length > 0 ? starvedBy(context, gate) : spent());
    const doubt = gate.webhook.conditional ? 'its matchConditions' : "the namespace's labels, which were not read";
    return {
      ...cause,
      verdict: 'unknown',
      summary: `${cause.summary} Whether it selects this pod depends on ${doubt}.`,
    };
  });
  return [...causes.map((cause) => stranding(cause, spent())), ...gated, ...unreadServices(context, pod)];
}

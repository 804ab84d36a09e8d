/** What the API server checks before it looks at budgets. */
import { once, shared, type DrainContext } from '../context';
import type { Labels, Pod, Webhook } from '../kube/objects';
import type { Cause } from '../result';
import { matches } from '../selectors';

const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

/** Webhooks that are sent every eviction, and let all but their own operator's pods go. */
const SPECIALISTS: readonly (readonly [RegExp, (labels: Labels) => boolean])[] = [
  [
    /drain-cleaner.*strimzi|strimzi.*drain-cleaner/,
    (labels) =>
      'strimzi.io/name' in labels
        ? /-(kafka|zookeeper)$/.test(labels['strimzi.io/name'] ?? '')
        : 'strimzi.io/cluster' in labels,
  ],
  [/^virt-launcher-eviction-interceptor\.kubevirt\.io$/, (labels) => 'kubevirt.io' in labels],
];

/** Of a namespace that was not read, only the name is known. If that does not settle it, there is no answer. */
export function selectsNamespace(
  { index }: DrainContext,
  { namespaceSelector }: Webhook,
  name: string,
): boolean | undefined {
  const namespace = index.namespaces.get(name);
  const known = namespaceSelector.filter(({ key }) => namespace ?? key === NAMESPACE_NAME);
  if (!matches(known, { ...namespace?.labels, [NAMESPACE_NAME]: name })) return false;
  return known.length === namespaceSelector.length || undefined;
}

const webhooksIn = shared((context, name: string): Webhook[] =>
  context.index.webhooks.filter(
    (hook) => hook.evictions === 'aimed' && selectsNamespace(context, hook, name) !== false,
  ),
);

const webhookCause = once((_, { name }: Webhook): Cause => ({
  cause: 'eviction-webhook',
  brief: `webhook ${name} decides`,
  summary: `Webhook ${name} is asked about each eviction and may deny it, perhaps to let an operator move the pod.`,
  fixes: [
    { text: 'Check that the webhook and its operator are running. `kubectl drain --dry-run=server` shows its answer.' },
  ],
}));

/** The object that a webhook selects on is the Eviction, which has the pod's labels only if the drainer copies them. */
export function webhookCauses(context: DrainContext, pod: Pod): Cause[] {
  return webhooksIn(context, pod.namespace)
    .filter(({ objectSelector }) => matches(objectSelector, {}) || matches(objectSelector, pod.labels))
    .filter(({ name }) => SPECIALISTS.find(([sign]) => sign.test(name))?.[1](pod.labels) ?? true)
    .map((webhook) => webhookCause(context, webhook));
}

export const namespaceCauses = once(({ index }, name: string): Cause[] =>
  index.namespaces.get(name)?.terminating
    ? [
        {
          cause: 'namespace-terminating',
          brief: 'its namespace is being deleted',
          summary: `Namespace ${name} is being deleted, so the API refuses evictions in it. Its pods are deleted with it.`,
          fixes: [{ text: "Wait. If the pods stay, the namespace's conditions say why." }],
        },
      ]
    : [],
);

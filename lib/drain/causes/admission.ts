/** What the API server checks before it looks at budgets. */
import { once, type DrainContext } from '../context';
import type { Pod, Webhook } from '../kube/objects';
import type { Cause } from '../result';
import { matches } from '../selectors';

const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

/** Of a namespace that was not read, only the name is known, and any other label may match. */
const webhooksIn = once(({ index }, name: string): Webhook[] => {
  const namespace = index.namespaces.get(name);
  const labels = { ...namespace?.labels, [NAMESPACE_NAME]: name };
  return index.webhooks.filter(
    ({ aimed, namespaceSelector }) =>
      aimed &&
      matches(
        namespaceSelector.filter(({ key }) => namespace ?? key === NAMESPACE_NAME),
        labels,
      ),
  );
});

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

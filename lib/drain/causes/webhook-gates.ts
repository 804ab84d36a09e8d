/** Webhooks that must answer before a pod can be created, and that will not be there to answer. */
import { uniqueBy } from '../../model/collections';
import { budgetStatusOf, isStarting } from '../budget';
import { isActive, keyOf, type LinkedPod } from '../cluster-index';
import { missingData, once, shared, type DrainContext } from '../context';
import type { Webhook } from '../kube/objects';
import type { Cause } from '../result';
import { matches } from '../selectors';
import { selectsNamespace } from './admission';
import { needsNode } from './pods';

/** A webhook that fails closed, with the pods that answer for it. */
export interface Gate {
  readonly webhook: Webhook;
  readonly service: string;
  readonly servers: readonly LinkedPod[];
}

const selection = shared<Webhook, Map<string, boolean | undefined>>(() => new Map());

/** Whether the webhook is asked before this pod is created. There is no answer where that cannot be told. */
export function isGated(
  context: DrainContext,
  webhook: Webhook,
  { namespace, labels }: LinkedPod,
): boolean | undefined {
  const known = selection(context, webhook);
  if (!known.has(namespace)) known.set(namespace, selectsNamespace(context, webhook, namespace));
  const selected = known.get(namespace);
  if (selected === false || !matches(webhook.objectSelector, labels)) return false;
  return webhook.conditional ? undefined : selected;
}

/** Nothing, where the objects do not show who answers. */
function gateOf(context: DrainContext, webhook: Webhook): Gate[] {
  const { services, cluster, podCandidates } = context.index;
  if (!webhook.gatesPods || !webhook.service) return [];
  const { namespace, name } = webhook.service;
  const service = keyOf(namespace, name);
  const selector = services.get(service)?.selector;
  // Every cluster has that Service, so a list without it is only part of one.
  if (!selector)
    return cluster.complete && services.has('default/kubernetes') ? [{ webhook, service, servers: [] }] : [];
  if (selector.length === 0) return [];
  const pods = podCandidates(namespace, selector).filter((pod) => matches(selector, pod.labels));
  if (pods.length === 0 && !cluster.complete) return [];
  return [
    { webhook, service, servers: pods.filter((pod) => isActive(pod) && (pod.ready || isStarting(context, pod))) },
  ];
}

/** One node holds all of its pods, no budget keeps one up, and it must admit their replacements itself. */
function locksItselfOut(context: DrainContext, { webhook, servers }: Gate): boolean {
  const [first, second] = servers;
  return servers.every(
    (pod) =>
      pod.node === first?.node &&
      needsNode(pod) &&
      isGated(context, webhook, pod) !== false &&
      (!second || pod.budgets.every((budget) => budgetStatusOf(context, budget).desired === 0)),
  );
}

/** Those that are down already, and those that a drain of their node takes down for good. */
const fragileGates = shared((context): Gate[] =>
  context.index.webhooks.flatMap((hook) => gateOf(context, hook)).filter((gate) => locksItselfOut(context, gate)),
);

/** The gates that would keep this pod's replacement out, one for each Service. */
export function closedGates(context: DrainContext, pod: LinkedPod): Gate[] {
  const closed = fragileGates(context, undefined).filter(({ webhook, servers }) =>
    servers.length > 0 ? servers.includes(pod) : isGated(context, webhook, pod) !== false,
  );
  return closed.length < 2
    ? closed
    : uniqueBy(
        closed.sort((a, b) => Number(!isGated(context, a.webhook, pod)) - Number(!isGated(context, b.webhook, pod))),
        ({ service }) => service,
      );
}

/** Whether this drain takes down for good a webhook that the pod's replacement must pass. */
export function mayBeLockedOut(context: DrainContext, pod: LinkedPod): boolean {
  return fragileGates(context, undefined).some(
    ({ webhook, servers }) => context.chosen.has(servers[0]?.node ?? '') && isGated(context, webhook, pod),
  );
}

export const gateCause = once((_, { webhook: { name }, service, servers }: Gate): Cause => {
  if (servers.length === 0) {
    return {
      cause: 'webhook-deadlock',
      brief: `webhook ${name} is down`,
      summary: `Webhook ${name} must admit the replacement, but no Ready pod stands behind its Service ${service}.`,
      fixes: [{ text: 'Repair the webhook before the drain, or remove its configuration if its add-on is gone.' }],
    };
  }
  const who = servers.length === 1 ? 'This is the only Ready pod' : 'One node holds every Ready pod';
  return {
    cause: 'webhook-deadlock',
    brief: `webhook ${name} gates its own pods`,
    summary: `${who} behind webhook ${name}, which has failurePolicy Fail and must admit its own replacement. After the eviction, no pod that it selects can be created until someone changes the webhook.`,
    fixes: [{ text: "Exempt the webhook's own pods, with its namespaceSelector or objectSelector." }],
  };
});

const unreadGates = shared(({ index }): Webhook[] =>
  'services' in index.cluster.missing ? index.webhooks.filter(({ gatesPods, service }) => gatesPods && service) : [],
);

/** Without Services, any lone pod that a webhook gates in its own namespace may be the one that answers for it. */
export function unreadServices(context: DrainContext, pod: LinkedPod): Cause[] {
  const suspect = unreadGates(context, undefined).some(
    (webhook) =>
      webhook.service?.namespace === pod.namespace &&
      isGated(context, webhook, pod) !== false &&
      pod.workload.scalable &&
      pod.workload.pods.every(({ node }) => node === pod.node),
  );
  return suspect ? [missingData(context, 'services')] : [];
}

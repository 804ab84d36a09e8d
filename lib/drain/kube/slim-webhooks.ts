/** Admission webhooks, and the Services that they are called through. */
import { equalities, labelSelector, list, nameOf, record, word, type Fields } from './fields';
import type { Service, Webhook, WebhookConfiguration } from './objects';
import { slimNamed } from './slim';

function covers(value: unknown, wanted: string): boolean {
  return list(value, word).some((one) => one === wanted || one === '*');
}

function slimWebhook(hook: Fields): Webhook[] {
  const resources = list(hook.rules, record)
    .filter((rule) => covers(rule.operations, 'CREATE') && covers(rule.apiGroups, '') && rule.scope !== 'Cluster')
    .flatMap((rule) => list(rule.resources, word));
  const lists = (pattern: RegExp): boolean => resources.some((resource) => pattern.test(resource));
  const seesEvictions = lists(/^(pods|\*)\/(eviction|\*)$/);
  const gatesPods = lists(/^(pods|\*)(\/\*)?$/) && hook.failurePolicy !== 'Ignore';
  if (!seesEvictions && !gatesPods) return [];
  // Gatekeeper lists `pods/eviction` too, beside `*`.
  const aimed = lists(/\/eviction$/) && !lists(/^\*(\/\*)?$/);
  const { service } = record(hook.clientConfig);
  return [
    {
      name: word(hook.name),
      evictions: seesEvictions ? (aimed ? 'aimed' : 'catch-all') : undefined,
      gatesPods,
      service: service ? slimNamed({ metadata: service }) : undefined,
      namespaceSelector: labelSelector(hook.namespaceSelector),
      objectSelector: labelSelector(hook.objectSelector),
      conditional: list(hook.matchConditions, record).length > 0,
    },
  ];
}

export function slimWebhooks(object: Fields): WebhookConfiguration {
  return { ...nameOf(object), webhooks: list(object.webhooks, record).flatMap(slimWebhook) };
}

export function slimService(object: Fields): Service {
  const { type, selector } = record(object.spec);
  return { ...slimNamed(object), selector: type === 'ExternalName' ? [] : equalities(selector) };
}

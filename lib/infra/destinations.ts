/** What the notifier needs to reach each route: grants on what the route stores, and a topic for each e-mail route. */
import { Annotations, Stack } from 'aws-cdk-lib/core';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { Function, IFunction } from 'aws-cdk-lib/aws-lambda';
import { Subscription, SubscriptionProtocol, Topic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import type { Config } from '../config/config';
import { configError } from '../config/problems';
import { locationsOf, type WebhookLocation } from '../config/routes';
import type { Settings } from '../config/settings';
import { unique } from '../model/collections';
import { emailTopics, MOST_EMAIL_ROUTES } from '../watch/delivery/email/topics';
import { allow, explainWildcards, grantKeyUse, roleOf } from './grants';
import type { Storage } from './storage';

/** ARNs by the name of the route. */
export type EmailTopics = ReadonlyMap<string, string>;

const WEBHOOK_STORES = {
  parameter: { service: 'ssm', action: 'ssm:GetParameter', context: 'PARAMETER_ARN' },
  secret: { service: 'secretsmanager', action: 'secretsmanager:GetSecretValue', context: 'SecretARN' },
} as const;

function webhookArns(stack: Stack, { store, name }: WebhookLocation): string[] {
  const isArn = name.startsWith('arn:');
  if (store === 'parameter') {
    return [isArn ? name : stack.formatArn({ service: 'ssm', resource: `parameter/${name.replace(/^\//, '')}` })];
  }
  // Secrets Manager appends six random characters to a name. An ARN may be given with or without them.
  if (isArn) return [name, `${name}-??????`];
  return [stack.formatArn({ service: 'secretsmanager', resource: `secret:${name}-??????` })];
}

function grantWebhooks(fn: IFunction, { routes }: Config): void {
  const stack = Stack.of(fn);
  for (const [store, { service, action, context }] of Object.entries(WEBHOOK_STORES)) {
    const webhooks = routes.flatMap(locationsOf).filter((webhook) => webhook.store === store);
    const arns = unique(webhooks.flatMap((webhook) => webhookArns(stack, webhook)));
    if (arns.length === 0) continue;
    allow(fn, [action], arns);
    const conditions = {
      StringLike: { 'kms:ViaService': `${service}.*`, [`kms:EncryptionContext:${context}`]: arns },
    };
    fn.addToRolePolicy(new PolicyStatement({ actions: ['kms:Decrypt'], resources: ['*'], conditions }));
  }
  explainWildcards(roleOf(fn), ['*'], "A webhook's key is unknown here. Conditions limit it to those webhooks.");
}

function addEmailTopics(scope: Construct, notifier: Function, { topicKey }: Storage, { routes }: Config): EmailTopics {
  const wanted = emailTopics(routes);
  if (wanted.length > MOST_EMAIL_ROUTES) {
    const text = `routes has ${wanted.length} of the type email, and the most is ${MOST_EMAIL_ROUTES}. Join some of them, with a mailing list as the address.`;
    throw configError([{ path: ['routes'], text }]);
  }
  const arns = new Map<string, string>();
  for (const { route, address, id, variable } of wanted) {
    const topic = new Topic(scope, `Mail${id}`, { displayName: 'PatchWatch', masterKey: topicKey, enforceSSL: true });
    const subscription = new Subscription(topic, 'To', {
      topic,
      protocol: SubscriptionProtocol.EMAIL,
      endpoint: address,
    });
    notifier.addEnvironment(variable, topic.topicArn);
    notifier.node.addDependency(subscription);
    arns.set(route, topic.topicArn);
  }
  if (arns.size > 0) {
    allow(notifier, ['sns:Publish'], [...arns.values()]);
    grantKeyUse(notifier, topicKey);
  }
  return arns;
}

export function addDestinations(scope: Construct, notifier: Function, storage: Storage, config: Config): EmailTopics {
  grantWebhooks(notifier, config);
  return addEmailTopics(scope, notifier, storage, config);
}

export function warnOfUnusedWebhook(scope: Construct, { slack }: Settings, { routes }: Config): void {
  const key = slack?.webhookSecret === undefined ? 'webhookParameter' : 'webhookSecret';
  const name = slack?.[key];
  if (name === undefined || routes.some((route) => route.type === 'slack' && route.stored.name === name)) return;
  Annotations.of(scope).addWarningV2(
    'patchwatch:unusedWebhook',
    `Nothing reaches slack.${key}, since the route ${routes.at(-1)?.name ?? ''} has no match and takes the rest. ` +
      `Leave slack.${key} out, or give that route a match or \`continue: true\`.`,
  );
}

/** What starts the functions: the public topic, AWS Health and the schedules. */
import {
  DescribeRuleCommand,
  EventBridgeClient,
  ListRuleNamesByTargetCommand,
  ListTargetsByRuleCommand,
  type DescribeRuleResponse,
} from '@aws-sdk/client-eventbridge';
import { ListSubscriptionsCommand, SNSClient } from '@aws-sdk/client-sns';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import { parseArn } from '../../model/arn';
import type { AmiTopicStatus } from '../../model/deployment';
import type { ProbeResult } from '../result';
import { awsCommand, need, needAll, passed, RECREATE, type LiveDeployment, type Probe } from './probe';
import { isLive, subscribeWords } from './subscriptions';

const TICK_COVERS = 'Nothing is lost: releases are found in SSM within 15 minutes.';

function functionArn({ partition, region, account }: LiveDeployment, name: string): string {
  return `arn:${partition}:lambda:${region}:${account}:function:${name}`;
}

async function amiTopic(deployment: LiveDeployment): Promise<ProbeResult> {
  const { outputs, summary, session } = deployment;
  const status = outputs.AmiTopic as AmiTopicStatus;
  if (status === 'off') return passed('Turned off in the settings.');
  if (status === 'unavailable') {
    const fix = 'To try again, see docs/runbook.md#the-ami-topic-is-unavailable.';
    return { status: 'info', summary: `The deploy could not subscribe to the public topic. ${TICK_COVERS}`, fix };
  }
  // Only a topic's owner may list its subscribers, so this lists the account's own subscriptions there.
  const api = session.inRegion(parseArn(summary.amiTopicArn).region ?? '');
  const subscriptions = await readPages(api, 'sns:ListSubscriptions', async (NextToken, options) => {
    const page = await api.client(SNSClient).send(new ListSubscriptionsCommand({ NextToken }), options);
    return [page.Subscriptions, page.NextToken];
  });
  const endpoint = functionArn(deployment, outputs.AmiReleaseFunction);
  const own = needAll(subscriptions).filter(
    (entry) => entry.TopicArn === summary.amiTopicArn && entry.Endpoint === endpoint,
  );
  if (own.some(isLive)) return passed('Subscribed to the public topic.');
  return {
    status: 'warning',
    summary: `The subscription that the deploy made is gone. ${TICK_COVERS}`,
    command: awsCommand(deployment, subscribeWords(summary.amiTopicArn, 'lambda', endpoint), api.region),
  };
}

async function describeRule(api: RegionApi, Name: string): Promise<DescribeRuleResponse> {
  const command = new DescribeRuleCommand({ Name });
  return need(await api.call('events:DescribeRule', (options) => api.client(EventBridgeClient).send(command, options)));
}

const isEnabled = ({ State }: DescribeRuleResponse): boolean => State?.startsWith('ENABLED') === true;

function disabled(deployment: LiveDeployment, name: string, region: string, loss: string): ProbeResult {
  return {
    status: 'critical',
    summary: `The rule is disabled, so ${loss}.`,
    command: awsCommand(deployment, ['events', 'enable-rule', '--name', name], region),
  };
}

async function ownRule(
  deployment: LiveDeployment,
  Rule: string,
  functionName: string,
  loss: string,
): Promise<ProbeResult> {
  const { home, region } = deployment;
  if (!isEnabled(await describeRule(home, Rule))) return disabled(deployment, Rule, region, loss);
  const command = new ListTargetsByRuleCommand({ Rule });
  const { Targets = [] } = need(
    await home.call('events:ListTargetsByRule', (options) => home.client(EventBridgeClient).send(command, options)),
  );
  const arn = functionArn(deployment, functionName);
  if (Targets.some(({ Arn }) => Arn === arn)) return passed('The rule is enabled, and starts its function.');
  return {
    status: 'critical',
    summary: `The rule does not target its function, so ${loss}.`,
    command: awsCommand(deployment, ['events', 'put-targets', '--rule', Rule, '--targets', `Id=Target0,Arn=${arn}`]),
  };
}

const unheard = (region: string): string => `AWS Health events in ${region} go unheard`;

/** Found by its target, since a forwarder may be in a stack of any name. */
async function forwarder(deployment: LiveDeployment, region: string): Promise<ProbeResult> {
  const api = deployment.session.inRegion(region);
  const TargetArn = `arn:${deployment.partition}:events:${deployment.region}:${deployment.account}:event-bus/default`;
  const names = await readPages(api, 'events:ListRuleNamesByTarget', async (NextToken, options) => {
    const command = new ListRuleNamesByTargetCommand({ TargetArn, NextToken });
    const page = await api.client(EventBridgeClient).send(command, options);
    return [page.RuleNames, page.NextToken];
  });
  const aimed = await Promise.all(needAll(names).map((name) => describeRule(api, name)));
  const rules = aimed.filter(
    ({ EventPattern = '' }) => /"aws\.health"/.test(EventPattern) && EventPattern.includes('"EKS"'),
  );
  if (rules.some(isEnabled)) return passed(`The rule is enabled, and forwards to ${deployment.region}.`);
  if (rules[0]?.Name !== undefined) return disabled(deployment, rules[0].Name, region, unheard(region));
  return {
    status: 'critical',
    summary: `No rule forwards to ${deployment.region}, so ${unheard(region)}.`,
    fix: `Run \`cdk deploy --all\`; an app of your own needs a HealthForwarderStack for ${region}. ${RECREATE}`,
  };
}

export function signalProbes(deployment: LiveDeployment): Probe[] {
  const { outputs, summary, region } = deployment;
  const own = (check: string, subject: string, rule: string, target: string, loss: string): Probe => ({
    check,
    subject,
    run: () => ownRule(deployment, rule, target, loss),
  });
  return [
    own('schedule', 'scan', outputs.ScanRuleName, outputs.ComparatorFunction, 'no scan runs'),
    own('schedule', 'tick', outputs.TickRuleName, outputs.AmiReleaseFunction, 'most alarms are blind'),
    { check: 'ami-topic', run: () => amiTopic(deployment) },
    own('health-rule', region, outputs.HealthRuleName, outputs.HealthFunction, unheard(region)),
    ...summary.healthRegions
      .filter((other) => other !== region)
      .map((other) => ({ check: 'health-rule', subject: other, run: () => forwarder(deployment, other) })),
  ];
}

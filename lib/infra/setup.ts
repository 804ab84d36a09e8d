import { Arn, ArnFormat, CfnCondition, CustomResource, Duration, Fn, Stack, Token } from 'aws-cdk-lib/core';
import { Policy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { CfnPermission, type IFunction } from 'aws-cdk-lib/aws-lambda';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import { Construct } from 'constructs';
import type { Config } from '../config/config';
import { FIRST_SCAN_RESOURCE, SUBSCRIPTION_RESOURCE, type AmiTopicStatus } from '../model/deployment';
import { bundledFunction, digest } from './functions';
import { explainWildcards } from './grants';

export function addSetupFunction(scope: Construct): IFunction {
  return bundledFunction(scope, 'Setup', {
    bundle: 'setup',
    description: 'PatchWatch: subscribes to the AMI topic and starts the first scan, during a deploy',
    timeout: Duration.minutes(2),
  });
}

/**
 * A custom resource with a policy of its own. CloudFormation deletes that policy after the resource, where the role's
 * main policy would already have lost the grant that the deletion needs.
 */
function setupResource(
  scope: Construct,
  setup: IFunction,
  grant: PolicyStatement,
  props: { resourceType: string; properties: Record<string, string> },
): CustomResource {
  const policy = new Policy(scope, 'Policy', { statements: [grant] });
  setup.role?.attachInlinePolicy(policy);
  const resource = new CustomResource(scope, 'Default', {
    serviceToken: setup.functionArn,
    serviceTimeout: Duration.minutes(10),
    ...props,
  });
  resource.node.addDependency(policy);
  return resource;
}

/** A delivery across regions comes from a regional principal when either end is an opt-in region. */
function snsPrincipal(scope: Construct, topicRegion: string): string {
  const { region } = Stack.of(scope);
  const optIn = RegionInfo.regions.filter((info) => info.isOptInRegion).map((info) => info.name);
  const regional = (name: string): string => `sns.${name}.amazonaws.com`;
  const plain = 'sns.amazonaws.com';
  const usual = optIn.includes(topicRegion) ? regional(topicRegion) : plain;
  if (!Token.isUnresolved(region)) {
    if (region === topicRegion) return plain;
    return optIn.includes(region) ? regional(region) : usual;
  }
  const inOptIn = new CfnCondition(scope, 'InOptInRegion', {
    expression: Fn.conditionOr(...optIn.map((name) => Fn.conditionEquals(region, name))),
  });
  return Token.asString(Fn.conditionIf(inOptIn.logicalId, regional(region), usual));
}

/** Subscribes a function to the AMI topic. Returns an `AmiTopicStatus`, which is known only at deploy time. */
export function subscribeToAmiTopic(parent: Construct, setup: IFunction, fn: IFunction, { amiTopic }: Config): string {
  if (amiTopic.subscribe === 'off') return 'off' satisfies AmiTopicStatus;
  // The id names the topic and not the mode: a new topic leaves the old grant in place until it has unsubscribed.
  const scope = new Construct(parent, `AmiTopic${digest(amiTopic.arn)}`);
  const { region = '', account, resource } = Arn.split(amiTopic.arn, ArnFormat.NO_RESOURCE_NAME);
  // IAM rejects an ARN from another partition, which would fail the deploy even with `try`.
  const topicArn = Stack.of(scope).formatArn({ service: 'sns', region, account, resource });
  const permission = new CfnPermission(scope, 'Permission', {
    action: 'lambda:InvokeFunction',
    functionName: fn.functionArn,
    principal: snsPrincipal(scope, region),
    sourceArn: topicArn,
  });
  const resources = [topicArn, `${topicArn}:*`];
  explainWildcards(scope, resources, "A subscription's ARN is its topic's and a random id.");
  const grant = new PolicyStatement({ actions: ['sns:Subscribe', 'sns:Unsubscribe'], resources });
  const subscription = setupResource(scope, setup, grant, {
    resourceType: SUBSCRIPTION_RESOURCE,
    properties: { TopicArn: amiTopic.arn, FunctionArn: fn.functionArn, Mode: amiTopic.subscribe },
  });
  subscription.node.addDependency(permission);
  return subscription.getAttString('Status');
}

/** Starts a scan once all that is in `parent` so far exists, and again whenever the settings change. */
export function startFirstScan(parent: Construct, setup: IFunction, comparator: IFunction, config: Config): void {
  const everythingElse = parent.node.children;
  const grant = new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [comparator.functionArn] });
  const firstScan = setupResource(new Construct(parent, 'FirstScan'), setup, grant, {
    resourceType: FIRST_SCAN_RESOURCE,
    properties: { FunctionArn: comparator.functionArn, Settings: digest(config) },
  });
  firstScan.node.addDependency(...everythingElse);
}

import { Stack, Validations } from 'aws-cdk-lib/core';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IConstruct } from 'constructs';
import type { Config } from '../config/config';
import { FEEDS_PREFIX, RUNS_PREFIX } from '../model/deployment';
import { KEY_USE, type Storage } from './storage';

interface ReadGrant {
  readonly actions: readonly string[];
  /** Absent for actions that IAM cannot limit to a resource, and for the account's quotas. */
  readonly on?: { readonly service: string; readonly resource: string; readonly account?: '' };
}

export const PUBLIC_PARAMETERS: ReadGrant = {
  actions: ['ssm:GetParameters'],
  on: { service: 'ssm', account: '', resource: 'parameter/aws/service/*' },
};

/** All that a scan reads. A check that makes a new call adds it here, and to docs/permissions.md. */
export const SCAN_READS: readonly ReadGrant[] = [
  { actions: ['eks:ListClusters', 'eks:DescribeClusterVersions', 'eks:DescribeAddonVersions'] },
  {
    actions: [
      'eks:DescribeCluster',
      'eks:ListNodegroups',
      'eks:ListAddons',
      'eks:ListFargateProfiles',
      'eks:ListInsights',
      'eks:DescribeInsight',
      'eks:ListUpdates',
      'eks:DescribeUpdate',
    ],
    on: { service: 'eks', resource: 'cluster/*' },
  },
  {
    actions: ['eks:DescribeNodegroup', 'eks:ListUpdates', 'eks:DescribeUpdate'],
    on: { service: 'eks', resource: 'nodegroup/*' },
  },
  { actions: ['eks:DescribeAddon'], on: { service: 'eks', resource: 'addon/*' } },
  {
    actions: [
      'ec2:DescribeImages',
      'ec2:DescribeInstanceImageMetadata',
      'ec2:DescribeInstances',
      'ec2:DescribeInstanceTypes',
      'ec2:DescribeLaunchTemplateVersions',
      'ec2:DescribeRegions',
      'ec2:DescribeSubnets',
    ],
  },
  { actions: ['servicequotas:GetServiceQuota'] },
  PUBLIC_PARAMETERS,
];

/** Tells cdk-nag why these resources have wildcards. It names each finding by the ARN, with references as `<Name>`. */
export function explainWildcards(scope: IConstruct, resources: readonly string[], reason: string): void {
  const flatten = (value: unknown): string => {
    if (typeof value === 'string') return value;
    const intrinsic = value as { Ref?: string; 'Fn::GetAtt'?: string[]; 'Fn::Join'?: [string, unknown[]] };
    return (
      intrinsic['Fn::Join']?.[1].map(flatten).join('') ??
      `<${intrinsic.Ref ?? intrinsic['Fn::GetAtt']?.join('.') ?? ''}>`
    );
  };
  for (const resource of resources.filter((arn) => arn.includes('*'))) {
    const id = `AwsSolutions-IAM5[Resource::${flatten(Stack.of(scope).resolve(resource))}]`;
    Validations.of(scope).acknowledge({ id, reason });
  }
}

export function allow(fn: IFunction, actions: readonly string[], resources: string[]): void {
  fn.addToRolePolicy(new PolicyStatement({ actions: [...actions], resources }));
}

export function roleOf(fn: IFunction): IConstruct {
  return fn.role ?? fn;
}

export function grantReads(fn: IFunction, reads: readonly ReadGrant[], { regions }: Config): void {
  const stack = Stack.of(fn);
  const watched = regions === 'all' ? ['*'] : (regions ?? [stack.region]);
  for (const { actions, on } of reads) {
    const resources = on ? watched.map((region) => stack.formatArn({ ...on, region })) : ['*'];
    allow(fn, actions, resources);
    const reason = on
      ? 'Read-only, on clusters and public AMI parameters that are found at run time.'
      : 'Read-only actions that IAM cannot limit to a resource, and the values of quotas.';
    explainWildcards(roleOf(fn), resources, reason);
  }
}

export function grantKeyUse(fn: IFunction, key?: IKey): void {
  if (!key) return;
  allow(fn, KEY_USE, [key.keyArn]);
  Validations.of(roleOf(fn)).acknowledge({
    id: 'AwsSolutions-IAM5[Action::kms:GenerateDataKey*]',
    reason: 'The form that SNS documents for publishers, on one key.',
  });
}

export function grantState(fn: IFunction, { table }: Storage): void {
  allow(fn, ['dynamodb:GetItem', 'dynamodb:PutItem', 'dynamodb:DeleteItem'], [table.tableArn]);
}

export function grantPublish(fn: IFunction, { alertsTopic, topicKey }: Storage): void {
  allow(fn, ['sns:Publish'], [alertsTopic.topicArn]);
  grantKeyUse(fn, topicKey);
}

/** Writing only: the function can neither read nor delete evidence. A given key is the topics' too. */
export function grantRecord(fn: IFunction, { record }: Storage): void {
  const objects = [record.arnForObjects('*')];
  allow(fn, ['s3:PutObject'], objects);
  explainWildcards(roleOf(fn), objects, 'Each saved scan has a key of its own.');
}

/** The copies of the feeds, which share the record's bucket and nothing else with it. */
export function grantFeedCache(fn: IFunction, { record }: Storage): void {
  const objects = [record.arnForObjects(`${FEEDS_PREFIX}*`)];
  allow(fn, ['s3:GetObject', 's3:PutObject'], objects);
  explainWildcards(roleOf(fn), objects, "Each feed's copy has a key of its own.");
}

/** What the steps of a run hand to each other. The table has a key exactly when the user gave one for everything. */
export function grantRuns(fn: IFunction, { record, table }: Storage): void {
  const objects = [record.arnForObjects(`${RUNS_PREFIX}*`)];
  allow(fn, ['s3:GetObject', 's3:PutObject'], objects);
  explainWildcards(roleOf(fn), objects, 'Each run and account has a key of its own.');
  grantKeyUse(fn, table.encryptionKey);
}

export function grantStartRun(fn: IFunction, stateMachineArn: string): void {
  allow(fn, ['states:StartExecution'], [stateMachineArn]);
}

export function grantListAccounts(fn: IFunction): void {
  allow(fn, ['organizations:ListAccounts'], ['*']);
  explainWildcards(roleOf(fn), ['*'], 'A read-only action that IAM cannot limit to a resource.');
}

/** A role's policies hold 10,240 characters in all. */
const MOST_ACCOUNTS_NAMED = 50;

export function grantAssumeRole(fn: IFunction, { accounts, excludeAccounts, accountRole }: Config): void {
  const listed = accounts === 'all' ? undefined : accounts?.filter((id) => !excludeAccounts.includes(id));
  const roles = (listed && listed.length <= MOST_ACCOUNTS_NAMED ? listed : ['*']).map((account) =>
    Stack.of(fn).formatArn({ service: 'iam', region: '', account, resource: `role/${accountRole}` }),
  );
  allow(fn, ['sts:AssumeRole'], roles);
  explainWildcards(roleOf(fn), roles, 'One role name, in accounts that are found at run time or too many to name.');
}

export function grantDeadLetter(fn: IFunction, { deadLetters }: Storage): void {
  allow(fn, ['sqs:SendMessage'], [deadLetters.queueArn]);
  grantKeyUse(fn, deadLetters.encryptionMasterKey);
}

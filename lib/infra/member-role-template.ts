/** The role in each member account. The templates are plain data, so that a member needs nothing of the CDK. */
import { DEFAULT_ACCOUNT_ROLE } from '../config/config';
import { parseArn } from '../model/arn';
import { unique } from '../model/collections';
import { scannerRolePattern } from '../model/deployment';
import { SCAN_READS } from './grants';

const PARTITION = '${AWS::Partition}';

const sub = (text: string): object => ({ 'Fn::Sub': text });
const rootOf = (account: string): object => sub(`arn:${PARTITION}:iam::${account}:root`);
const MAY_ASSUME = { Effect: 'Allow', Action: 'sts:AssumeRole' };

/** Goes by ARN, because a role that is named as a principal must exist, and loses the trust when it is recreated. */
function trustByArn(hubAccount: string | undefined, principals: readonly string[]): object {
  const hubs = hubAccount === undefined ? [] : [hubAccount];
  const accounts = unique([...hubs, ...principals.map((arn) => parseArn(arn).account ?? '')]);
  const arns = [...hubs.map((hub) => sub(scannerRolePattern(PARTITION, hub))), ...principals];
  return {
    ...MAY_ASSUME,
    Principal: { AWS: accounts.map(rootOf) },
    Condition: { ArnLike: { 'aws:PrincipalArn': arns } },
  };
}

/** In every region, so that a change of the hub's `regions` needs no change in the members. */
function reads(): object[] {
  return SCAN_READS.map(({ actions, on }) => ({
    Effect: 'Allow',
    Action: actions,
    Resource: on ? sub(`arn:${PARTITION}:${on.service}:*:${on.account ?? '${AWS::AccountId}'}:${on.resource}`) : '*',
  }));
}

function template(RoleName: unknown, Path: unknown, trust: readonly object[], inputs?: object): object {
  const policy = (Statement: readonly object[]): object => ({ Version: '2012-10-17', Statement });
  return {
    AWSTemplateFormatVersion: '2010-09-09',
    Description: 'The read-only role through which PatchWatch scans this account',
    ...inputs,
    Resources: {
      Role: {
        Type: 'AWS::IAM::Role',
        Properties: {
          RoleName,
          Path,
          Description: 'Lets PatchWatch read EKS clusters and the images of their nodes',
          AssumeRolePolicyDocument: policy(trust),
          Policies: [{ PolicyName: 'Scan', PolicyDocument: policy(reads()) }],
        },
      },
    },
  };
}

export interface MemberRole {
  /** The name, perhaps after its path. */
  readonly accountRole: string;
  readonly hubAccount?: string;
  readonly trustedPrincipals: readonly string[];
}

/** With every value filled in, for the StackSet. */
export function memberRoleTemplate({ accountRole, hubAccount, trustedPrincipals }: MemberRole): object {
  const cut = accountRole.lastIndexOf('/') + 1;
  return template(accountRole.slice(cut), `/${accountRole.slice(0, cut)}`, [trustByArn(hubAccount, trustedPrincipals)]);
}

/** With parameters, for examples/. A template cannot take each ARN's account out of a list, so it names them outright. */
export function plainMemberRoleTemplate(): object {
  const named = { ...MAY_ASSUME, Principal: { AWS: { Ref: 'TrustedPrincipals' } } };
  const trust = [trustByArn('${HubAccount}', []), { 'Fn::If': ['HasPrincipals', named, { Ref: 'AWS::NoValue' }] }];
  return template({ Ref: 'RoleName' }, { Ref: 'RolePath' }, trust, {
    Parameters: {
      HubAccount: {
        Type: 'String',
        Description: 'The id of the account in which PatchWatch is deployed',
        AllowedPattern: '^\\d{12}$',
        ConstraintDescription: 'must be the 12 digits of an account id',
      },
      TrustedPrincipals: {
        Type: 'CommaDelimitedList',
        Description: 'The ARNs of other IAM roles or users that may assume the role, such as those that run the CLI',
        Default: '',
        AllowedPattern: '^(arn:[a-z-]+:iam::\\d{12}:(role|user)/[\\w+=.@/-]+)?$',
        ConstraintDescription: 'must be ARNs of IAM roles or users, with no wildcard, and never a whole account',
      },
      RoleName: {
        Type: 'String',
        Description: 'The name in the setting accountRole, without any path',
        Default: DEFAULT_ACCOUNT_ROLE,
        AllowedPattern: '^[\\w+=,.@-]{1,64}$',
        ConstraintDescription: "must be an IAM role's name, with any path given as RolePath",
      },
      RolePath: {
        Type: 'String',
        Description: 'The path in the setting accountRole, such as /audit/ for audit/PatchWatchRead',
        Default: '/',
        AllowedPattern: '^/([\\w+=,.@-]+/)*$',
        ConstraintDescription: 'must start and end with a slash',
      },
    },
    Conditions: {
      HasPrincipals: { 'Fn::Not': [{ 'Fn::Equals': [{ 'Fn::Join': ['', { Ref: 'TrustedPrincipals' }] }, ''] }] },
    },
  });
}

import type { App } from 'aws-cdk-lib/core';
import type { Settings } from '../config/settings';
import { MemberRoleStack, type MemberRoleStackProps } from './member-role';
import { MEMBER_ROLE_PROPS } from './member-role-props';
import { rejectUnknownProps } from './props';

/** Context that the CDK sets for itself. */
const CDK_KEY = /[:@]|^(acknowledged-issue-numbers|cli-telemetry)$/;
const LISTS = ['targets', 'accounts', 'trustedPrincipals'];

function propOf(name: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (LISTS.includes(name)) return value.split(/[\s,]+/).filter(Boolean);
  return name === 'delegatedAdmin' && /^(true|false)$/.test(value) ? value === 'true' : value;
}

/** Takes the props from `-c NAME=VALUE`. A misspelt name is refused, since to pass over `accounts` would mean all. */
export function addMemberRoleStack(app: App, { accountRole }: Settings): MemberRoleStack {
  const context = Object.entries(app.node.getAllContext() as Record<string, unknown>);
  const given = context.filter(([name]) => name !== 'config' && !CDK_KEY.test(name));
  const props = Object.fromEntries(given.map(([name, value]) => [name, propOf(name, value)]));
  rejectUnknownProps(props, MEMBER_ROLE_PROPS);
  return new MemberRoleStack(app, 'PatchWatchMemberRole', { accountRole, ...props } as MemberRoleStackProps);
}

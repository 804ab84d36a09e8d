import type { StackProps } from 'aws-cdk-lib/core';
import { accountFix, roleFix } from '../config/names';
import { badValue, configError, type Path, type Problem } from '../config/problems';
import { FORWARDER_PROPS } from './health';
import { isToken, rejectUnknownProps } from './props';

export interface MemberRoleStackProps extends StackProps {
  /** The id of the organization's root, such as `r-ab12`, or those of organizational units. */
  readonly targets: readonly string[];
  /** The id of the account in which `PatchWatch` is deployed. @default - only `trustedPrincipals` are trusted */
  readonly hubAccount?: string;
  /** The ARNs of other IAM roles or users to trust, such as those that run the CLI. `*` may stand for part of a name. @default - none */
  readonly trustedPrincipals?: readonly string[];
  /** The ids of the only accounts within `targets` that get the role. @default - all do, and so do those that join later */
  readonly accounts?: readonly string[];
  /** The role's name, perhaps after its path, as in the setting `accountRole`. @default 'PatchWatchRead' */
  readonly accountRole?: string;
  /** This stack is deployed in a delegated administrator of StackSets. @default false, for the management account */
  readonly delegatedAdmin?: boolean;
}

type OwnProp = Exclude<keyof MemberRoleStackProps, keyof StackProps>;
type Check = (value: unknown, path: Path) => Problem[];

/** They leave room for the hub within the 2,048 characters that IAM allows a trust policy by default. */
const MOST_PRINCIPAL_CHARACTERS = 1700;
/** What a trust policy needs beside each ARN, at most: its account, quotes and commas. */
const AROUND_EACH = 45;

function targetFix(id: string): string | undefined {
  if (/^(r-[a-z\d]{4,32}|ou-[a-z\d]{4,32}-[a-z\d]{8,32})$/.test(id)) return undefined;
  if (/^\d{12}$/.test(id)) return 'That is an account. Give its root or unit here, and its id in accounts.';
  return "Use the root's id, such as r-ab12, which `aws organizations list-roots` prints, or a unit's, such as ou-ab12-cdef3456.";
}

function principalFix(arn: string): string | undefined {
  if (isToken(arn)) return 'Give a literal ARN, since a token cannot be checked.';
  if (arn.includes(':assumed-role/')) return "That is a session. Give its role's ARN, which `aws iam get-role` prints.";
  const name = /^arn:[a-z-]+:iam::\d{12}:(?:role|user)\/(?:[\w+=,.@*?-]+\/)*([\w+=,.@*?-]+)$/.exec(arn)?.[1];
  if (name !== undefined && /[^*?]/.test(name)) return undefined;
  const isWide = name !== undefined || /^\d{12}$|:root$|^\*$/.test(arn);
  const use = 'Use the ARN of a role or a user, such as arn:aws:iam::111122223333:role/Platform.';
  return isWide ? `That could trust a whole account. ${use}` : use;
}

const orToken =
  (fixFor: (text: string) => string | undefined) =>
  (text: string): string | undefined =>
    isToken(text) ? undefined : fixFor(text);

const text =
  (fixFor: (text: string) => string | undefined): Check =>
  (value, path) => {
    const fix = typeof value === 'string' ? fixFor(value) : `Give it as text. ${fixFor('') ?? ''}`;
    return fix === undefined ? [] : [badValue(path, value, fix)];
  };

/** With no `ifEmpty`, the list may be empty. */
const list =
  (item: Check, ifEmpty?: string): Check =>
  (value, path) => {
    if (!Array.isArray(value)) return [badValue(path, value, `Give a list. ${ifEmpty ?? ''}`.trim())];
    if (value.length === 0 && ifEmpty !== undefined) return [badValue(path, value, ifEmpty)];
    return value.flatMap((one, index) => item(one, [...path, index]));
  };

const accountId = text(orToken((id) => accountFix(/^all$/i.test(id) ? '' : id)));

const CHECKS: Readonly<Record<OwnProp, Check>> = {
  targets: list(text(orToken(targetFix)), "Name the organization's root, such as r-ab12, or some of its units."),
  hubAccount: accountId,
  trustedPrincipals: list(text(principalFix)),
  accounts: list(accountId, 'Name at least one account, or leave it out for all that are in targets.'),
  accountRole: text(roleFix),
  delegatedAdmin: (value, path) => (typeof value === 'boolean' ? [] : [badValue(path, value, 'Use true or false.')]),
};

export const MEMBER_ROLE_PROPS = Object.keys(CHECKS) as OwnProp[];

/** Rules that span several values, each of which is valid. */
function brokenRules({ targets, hubAccount, trustedPrincipals = [] }: MemberRoleStackProps): Problem[] {
  const characters = trustedPrincipals.reduce((sum, arn) => sum + arn.length + AROUND_EACH, 0);
  const rules = {
    'Nobody could assume the role. Give hubAccount, the account in which PatchWatch is deployed, or trustedPrincipals.':
      hubAccount === undefined && trustedPrincipals.length === 0,
    "trustedPrincipals would not fit in IAM's limit for a trust policy. Name fewer, or cover several with *.":
      characters > MOST_PRINCIPAL_CHARACTERS,
    'targets has the root, which holds every unit. Give the root alone, or only units.':
      new Set(targets).size > 1 && targets.some((id) => id.startsWith('r-')),
  };
  return Object.entries(rules).flatMap(([text, isBroken]) => (isBroken ? [{ path: [], text }] : []));
}

/** Throws one `UserError` that names every bad prop, its value and the fix. */
export function checked(props: MemberRoleStackProps): MemberRoleStackProps {
  rejectUnknownProps(props, [...MEMBER_ROLE_PROPS, ...FORWARDER_PROPS.filter((name) => name !== 'targetRegion')]);
  rejectUnknownProps(props.env ?? {}, ['account', 'region'], ['env']);
  const given = MEMBER_ROLE_PROPS.filter((name) => name === 'targets' || props[name] !== undefined);
  const bad = given.flatMap((name) => CHECKS[name](props[name], [name]));
  const problems = bad.length > 0 ? bad : brokenRules(props);
  if (problems.length > 0) throw configError(problems);
  return props;
}

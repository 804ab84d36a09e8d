import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Aws, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { CfnInclude } from 'aws-cdk-lib/cloudformation-include';
import { AwsSolutionsChecks } from 'cdk-nag';
import { parse } from 'yaml';
import { MemberRoleStack } from '../../lib';
import { addMemberRoleStack } from '../../lib/infra/member-role-app';
import { SCANNER_ROLE_PATH } from '../../lib/model/deployment';
import { memberRoleExample } from '../../scripts/member-role-example';
import { folderWith } from '../cli/run';
import { like } from '../sandbox/cloud/patterns';
import { ACCOUNT as HUB, newApp, synthApp } from './synth';

const EXAMPLE = join(__dirname, '../../examples/member-role.yaml');
const plain = parse(readFileSync(EXAMPLE, 'utf8'));
const [MEMBER, TOOLS] = ['222233334444', '555566667777'];
const arn = (account, name) => `arn:aws:iam::${account}:${name}`;
const SCANNER = arn(HUB, `role${SCANNER_ROLE_PATH}PatchWatch-Scanner-1A2B`);
const NAMED = [arn(TOOLS, 'role/ci/Audit'), arn(HUB, 'user/ana')];

const stackOf = (props, app = newApp()) =>
  new MemberRoleStack(app, 'Roles', { targets: ['r-ab12'], hubAccount: HUB, ...props });
const stackSetIn = (stack) => Template.fromStack(stack).toJSON().Resources.StackSet.Properties;

/** The role as CloudFormation would create it in a member. */
function roleIn({ Parameters = {}, Conditions, Resources }, given = {}) {
  const values = { 'AWS::Partition': 'aws', 'AWS::AccountId': MEMBER };
  for (const [name, { Type, Default, AllowedPattern }] of Object.entries(Parameters)) {
    const value = given[name] ?? Default;
    values[name] = Type === 'String' ? value : value.split(',');
    if (![values[name]].flat().every((one) => new RegExp(AllowedPattern).test(one))) throw new Error(`Bad ${name}`);
  }
  const functions = {
    Ref: (name) => values[name],
    'Fn::Sub': (text) => text.replace(/\$\{(.*?)\}/g, (_, name) => values[name]),
    'Fn::If': ([name, yes, no]) => (resolve(Conditions[name]) ? yes : no),
    'Fn::Not': ([value]) => !value,
    'Fn::Equals': ([one, other]) => one === other,
    'Fn::Join': ([glue, list]) => list.join(glue),
  };
  const resolve = (value) => {
    if (Array.isArray(value)) return value.map(resolve).filter((item) => item !== undefined);
    if (typeof value !== 'object') return value;
    const entries = Object.entries(value).map(([key, child]) => [key, resolve(child)]);
    return functions[entries[0][0]] ? functions[entries[0][0]](entries[0][1]) : Object.fromEntries(entries);
  };
  return resolve(Resources.Role.Properties);
}

const fromStackSet = (props = {}) => roleIn(JSON.parse(stackSetIn(stackOf(props)).TemplateBody));

const trusts = (role) => (caller) =>
  role.AssumeRolePolicyDocument.Statement.some(
    ({ Effect, Action, Principal, Condition }) =>
      `${Effect} ${Action}` === 'Allow sts:AssumeRole' &&
      Principal.AWS.some((named) => ['*', caller, arn(caller.split(':')[4], 'root')].includes(named)) &&
      (Condition?.ArnLike['aws:PrincipalArn'].some((pattern) => like(pattern, caller)) ?? true),
  );

describe.each([
  ['the StackSet', (named) => fromStackSet({ trustedPrincipals: named })],
  ['the plain template', (named) => roleIn(plain, { HubAccount: HUB, TrustedPrincipals: named.join() })],
])('the role of %s', (_, roleFor) => {
  test("trusts the hub's scanner and those who are named, and nobody else in their accounts or any other", () => {
    const strangers = [arn(HUB, 'root'), arn(HUB, 'role/Admin'), arn(TOOLS, 'role/ci/Audit2'), arn(TOOLS, 'user/ana')];
    const callers = [SCANNER, ...NAMED, ...strangers, SCANNER.replace(HUB, TOOLS), SCANNER.replace(HUB, MEMBER)];
    expect(callers.filter(trusts(roleFor(NAMED)))).toEqual([SCANNER, ...NAMED]);
    expect(callers.filter(trusts(roleFor([])))).toEqual([SCANNER]);
  });

  test("has exactly the comparator's reads", () => {
    const { Policies, ManagedPolicyArns, RoleName, Path } = roleFor([]);
    const grants = Policies.flatMap(({ PolicyDocument }) => PolicyDocument.Statement).flatMap(({ Action, Resource }) =>
      Action.map((action) => `${action} on ${Resource.replace(MEMBER, HUB)}`),
    );
    const comparator = synthApp({ regions: 'all' }).grants('ComparatorRoleDefaultPolicy');
    expect(grants.sort()).toEqual(comparator.filter((grant) => !/^(dynamodb|sns|kms|s3|logs):/.test(grant)));
    expect([ManagedPolicyArns, Path + RoleName]).toEqual([undefined, '/PatchWatchRead']);
  });
});

test('the plain template is what `npm run docs` writes', () => {
  expect(readFileSync(EXAMPLE, 'utf8').replaceAll('\r\n', '\n')).toBe(memberRoleExample());
});

test.each(['*', TOOLS, arn(TOOLS, 'root'), arn(TOOLS, 'role/*'), arn('*', 'role/Audit')])(
  'neither trusts %s',
  (wide) => {
    expect(() => stackOf({ trustedPrincipals: [wide] })).toThrow(/trustedPrincipals\[0\].*Use the ARN of a role/);
    expect(() => roleIn(plain, { HubAccount: HUB, TrustedPrincipals: `${NAMED[0]},${wide}` })).toThrow('Bad Trusted');
  },
);

test('a role with a path, for people who sign in through SSO and have no hub', () => {
  const sso = (suffix) => arn(TOOLS, `role/aws-reserved/sso.amazonaws.com/AWSReservedSSO_Platform_${suffix}`);
  const role = fromStackSet({ accountRole: 'audit/eks/Read', hubAccount: undefined, trustedPrincipals: [sso('*')] });
  expect(role).toMatchObject({ Path: '/audit/eks/', RoleName: 'Read' });
  expect([SCANNER, sso('1f2e')].filter(trusts(role))).toEqual([sso('1f2e')]);
});

test('it goes to one region of every account, those that join too, with no bootstrap, whichever of them fail', () => {
  const stack = stackOf({ env: { region: 'eu-west-1' } });
  expect(stackSetIn(stack)).toMatchObject({
    PermissionModel: 'SERVICE_MANAGED',
    CallAs: 'SELF',
    Capabilities: ['CAPABILITY_NAMED_IAM'],
    AutoDeployment: { Enabled: true, RetainStacksOnAccountRemoval: false },
    OperationPreferences: { FailureTolerancePercentage: 100 },
    StackInstancesGroup: [{ Regions: ['eu-west-1'], DeploymentTargets: { OrganizationalUnitIds: ['r-ab12'] } }],
  });
  expect(JSON.stringify(Template.fromStack(stack).toJSON())).not.toMatch(/bootstrap/i);
});

test('the app of a clone takes its props from the context, and a list of accounts lets no later one in', () => {
  const context = {
    targets: 'ou-ab12-11111111, ou-ab12-22222222',
    hubAccount: HUB,
    accounts: MEMBER,
    delegatedAdmin: 'true',
  };
  const stackSet = stackSetIn(addMemberRoleStack(newApp({ ...context, 'aws:cdk:x': 1 }), { accountRole: 'Ours' }));
  expect(stackSet).toMatchObject({ CallAs: 'DELEGATED_ADMIN', AutoDeployment: { Enabled: false } });
  expect(stackSet.StackInstancesGroup[0].DeploymentTargets).toEqual({
    OrganizationalUnitIds: ['ou-ab12-11111111', 'ou-ab12-22222222'],
    Accounts: [MEMBER],
    AccountFilterType: 'INTERSECTION',
  });
  expect(roleIn(JSON.parse(stackSet.TemplateBody)).RoleName).toBe('Ours');
  expect(() => addMemberRoleStack(newApp({ ...context, acounts: MEMBER }), {})).toThrow('Did you mean accounts?');
});

test('the hub may be the account that the stack is deployed in', () => {
  const [, parts] = stackSetIn(stackOf({ hubAccount: Aws.ACCOUNT_ID })).TemplateBody['Fn::Join'];
  const body = parts.map((part) => (part.Ref === 'AWS::AccountId' ? HUB : part)).join('');
  expect(roleIn(JSON.parse(body))).toEqual(fromStackSet());
});

test('the most principals that are taken fit in a trust policy', () => {
  const some = (count) => Array.from({ length: count }, (_, i) => arn(100000000000 + i, 'role/A'));
  const { AssumeRolePolicyDocument } = fromStackSet({ trustedPrincipals: some(22) });
  expect(JSON.stringify(AssumeRolePolicyDocument).length).toBeLessThan(2048);
  expect(() => stackOf({ trustedPrincipals: some(23) })).toThrow('Name fewer');
});

test.each([
  [{ hubAcount: HUB }, 'Did you mean hubAccount?'],
  [{ env: { regoin: 'eu-west-1' } }, 'env.regoin is not a setting'],
  [{ hubAccount: undefined }, 'Nobody could assume the role'],
  [{ hubAccount: 111122223333 }, 'Give it as text'],
  [{ hubAccount: '*' }, '12 digits'],
  [{ targets: undefined }, 'targets is missing'],
  [{ targets: [] }, 'targets is an empty list'],
  [{ targets: 'r-ab12' }, 'Give a list'],
  [{ targets: ['o-abcdefghij'] }, 'list-roots'],
  [{ targets: [MEMBER] }, 'its id in accounts'],
  [{ targets: ['r-ab12', 'ou-ab12-11111111'] }, 'the root alone'],
  [{ accounts: [] }, 'at least one account'],
  [{ accountRole: arn(MEMBER, 'role/Read') }, "role's name alone"],
  [{ trustedPrincipals: [`arn:aws:sts::${HUB}:assumed-role/Ops/ana`] }, 'That is a session'],
  [{ trustedPrincipals: [arn(Aws.ACCOUNT_ID, 'role/Ops')] }, 'literal ARN'],
  [{ delegatedAdmin: 'yes' }, 'true or false'],
])('refuses %j', (props, says) => expect(() => stackOf(props)).toThrow(says));

test("all three templates meet CloudFormation's schemas, and cdk-nag finds only the reads' wildcards", () => {
  const app = newApp({ '@aws-cdk/core:validateAgainstDefaultRules': true });
  const props = { trustedPrincipals: NAMED, accounts: [MEMBER] };
  const inner = join(folderWith({ 'role.json': stackSetIn(stackOf(props)).TemplateBody }), 'role.json');
  const roles = stackOf(props, app);
  for (const [name, templateFile] of Object.entries({ Plain: EXAMPLE, Inner: inner })) {
    new CfnInclude(new Stack(app, name), 'Template', { templateFile });
  }
  const findings = (scope) =>
    new AwsSolutionsChecks(app).validateScope(scope).violations.map(({ ruleName }) => ruleName);
  expect(findings(roles)).toEqual([]);
  expect(new Set(findings(app).map((rule) => rule.split('::')[0]))).toEqual(new Set(['AwsSolutions-IAM5[Resource']));

  const environment = jest.replaceProperty(process, 'env', { ...process.env, CDK_VALIDATION: undefined });
  const warnings = jest.spyOn(console, 'error').mockImplementation(() => {});
  try {
    app.synth();
    expect(warnings.mock.calls).toEqual([]);
  } finally {
    environment.restore();
    warnings.mockRestore();
  }
});

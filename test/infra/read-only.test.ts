import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Template } from 'aws-cdk-lib/assertions';
import { parse } from 'yaml';
import { MemberRoleStack } from '../../lib';
import { ACCOUNT, newApp, synthApp } from './synth';

const ROOT = join(__dirname, '../..');
/** The services through which a cluster or its nodes could be changed, or a role could gain that right. */
const FLEET = /^(\*|(eks|ec2|autoscaling|ssm|iam|cloudformation|servicequotas)\b)/i;

function valuesOf(key: string, tree: unknown): unknown[] {
  if (typeof tree !== 'object' || tree === null) return [];
  return Object.entries(tree).flatMap(([name, child]) => (name === key ? [child].flat() : valuesOf(key, child)));
}

const TEMPLATES = {
  'the stack, with every feature that adds a role': () =>
    synthApp({ accounts: 'all', drainPreflight: { clusters: ['prod'] } }).resources,
  'the member role of the StackSet': () => {
    const stack = new MemberRoleStack(newApp(), 'Roles', { targets: ['r-ab12'], hubAccount: ACCOUNT });
    return JSON.parse(Template.fromStack(stack).toJSON().Resources.StackSet.Properties.TemplateBody);
  },
  'the member role of the example': () => parse(readFileSync(join(ROOT, 'examples/member-role.yaml'), 'utf8')),
};

test.each(Object.entries(TEMPLATES))('%s can only read the fleet', (_, templateOf) => {
  const template = templateOf();
  const actions = valuesOf('Action', template).filter((action: string) => FLEET.test(action));
  expect(actions).toContain('eks:DescribeNodegroup');
  expect(actions.filter((action: string) => !/^\w+:(Describe|List|Get)\w+$/.test(action))).toEqual([]);
  expect([...valuesOf('NotAction', template), ...valuesOf('ManagedPolicyArns', template)]).toEqual([]);
});

test('only the CLI holds the call that updates a group', () => {
  const holders = readdirSync(join(ROOT, 'dist'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.[cm]?js$/.test(file))
    .filter((file) => readFileSync(join(ROOT, 'dist', file), 'utf8').includes('eks:UpdateNodegroupVersion'));
  expect(holders).toEqual([expect.stringMatching(/^cli\//)]);
});

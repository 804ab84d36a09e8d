import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deny } from '../../sandbox/account/faults';
import { like } from '../../sandbox/cloud/patterns';
import { startWorld } from './world';

const { Statement } = JSON.parse(readFileSync(join(__dirname, '../../../examples/apply-policy.json'), 'utf8'));
const GRANTS = Statement.flatMap(({ Action, Resource }) => [Action].flat().map((action) => ({ action, on: Resource })));

test('the example policy is enough, and each of its grants is used', async () => {
  const { apply, server } = await startWorld(['prod/web'], ({ groups, region }) => {
    Object.assign(groups['prod/web'], { subnets: ['subnet-a'], launchTemplate: { id: 'lt-0abc', version: '7' } });
    region.subnets.set('subnet-a', { zone: 'eu-west-1a', free: 500 });
    region.launchTemplates.set('lt-0abc', { 7: { instanceType: 'm5.large' } });
  });
  const grantFor = ({ action, resources }) =>
    GRANTS.find((grant) => grant.action === action && resources.every((arn) => like(grant.on, arn)));
  server.hooks.unshift(deny({ when: (call) => call.action !== 'sts:GetCallerIdentity' && !grantFor(call) }));

  expect((await apply()).code).toBe(0);
  expect(server.calls.filter((call) => !grantFor(call)).map(({ action }) => action)).toEqual(['sts:GetCallerIdentity']);
  expect(GRANTS.filter((grant) => !server.calls.some((call) => grantFor(call) === grant))).toEqual([]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DAY, MINUTE } from '../../../lib/model/time';
import { closeSandboxes, type Sandbox } from '../../sandbox';
import { deny } from '../../sandbox/account/faults';
import { Iam } from '../../sandbox/cloud/iam';
import { healthDetail } from '../../sandbox/health';
import { quietDeployment } from '../../watch/functions/fleets';
import { runCli } from '../run';

const ANA = 'arn:aws:iam::111122223333:user/ana';

afterEach(closeSandboxes);

/** Holds the caller `ana` to the policy that the docs give, and returns its evaluator. */
function underExamplePolicy({ server, outputs, cloud }: Sandbox) {
  const policy = readFileSync(join(__dirname, '../../../examples/snooze-policy.json'), 'utf8')
    .replaceAll('TABLE_NAME', outputs.TableName)
    .replaceAll('RECORD_BUCKET', outputs.RecordBucket);
  const ana = { type: 'AWS::IAM::Role', arn: ANA, props: { Policies: [{ PolicyDocument: JSON.parse(policy) }] } };
  const iam = new Iam({ account: cloud.account, resources: [ana] });
  server.hooks.push((call, { caller, service, body }, next) => {
    if (caller !== 'ana' || call.action === 'sts:GetCallerIdentity') return next();
    const { Key, Item } = service === 'dynamodb' ? JSON.parse(body) : {};
    try {
      for (const arn of call.resources)
        iam.require(ANA, call.action, arn, { 'dynamodb:LeadingKeys': (Key ?? Item)?.pk.S });
    } catch (error) {
      return call.fail(403, error.code, error.message);
    }
    return next();
  });
  return iam;
}

const asAna = (sandbox: Sandbox, args: string[], env = {}) =>
  runCli(['snooze', ...args], {
    endpoint: sandbox.server.url,
    now: sandbox.now,
    env: { AWS_ACCESS_KEY_ID: 'ana', ...env },
  });
const lastSaved = ({ record }: Sandbox) =>
  JSON.parse(gunzipSync([...record].findLast(([key]) => key.startsWith('scans/'))[1].body).toString());

test('under the least policy, a snooze reaches the digest, the record and a laptop, and ends by itself', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  const iam = underExamplePolicy(sandbox);
  const after = async (days) => (sandbox.jump(days * DAY), await sandbox.scan(), JSON.stringify(alerts()));
  fallBehind('web', { team: 'shop floor' });
  await after(1);
  await sandbox.healthEvent('eu-west-1', healthDetail({ deadline: '2026-11-01' }));
  alerts();

  const reason = 'Freeze <!channel> \x1b[2J';
  const [added, other] = await Promise.all([
    asAna(sandbox, ['add', '--cluster', 'prod', '--until', '10d', '--reason', reason]),
    asAna(sandbox, ['add', '--tag', 'team=shop floor', '--until', '2d', '--reason', 'Other', '--format', 'json']),
  ]);
  expect(added).toMatchObject({ code: 0, stderr: '' });
  expect(added.stdout).toMatch(
    /1 finding and 1 AWS Health notice in the last scan.*nodegroup\/web.*from the next scan/s,
  );
  expect(added.stdout).not.toContain('\x1b');
  const { snooze, matches } = JSON.parse(other.stdout);
  expect(matches).toMatchObject({ findings: [{ resource: 'nodegroup/web' }], unchecked: [], notices: [] });

  expect(await asAna(sandbox, ['remove', snooze.id])).toMatchObject({ code: 0 });
  const { snoozes } = JSON.parse((await asAna(sandbox, ['list', '--format', 'json'])).stdout);
  expect(snoozes).toMatchObject([{ match: { cluster: 'prod' }, until: '2026-07-31', reason, by: ANA }]);
  expect(iam.denied).toEqual([]);
  expect(iam.needed.size).toBe(iam.statements.length);
  const table = iam.statements.find(({ body }) => body.Action === 'dynamodb:PutItem').body.Resource;
  expect(() => iam.require(ANA, 'dynamodb:PutItem', table, { 'dynamodb:LeadingKeys': 'scan' })).toThrow();

  await sandbox.healthEvent('eu-west-1', healthDetail({ deadline: '2026-12-01', version: '1.34' }));
  expect(alerts()).toEqual([]);
  const digest = await after(7);
  expect(digest).toMatch(/snoozed until 2026-07-31.*Freeze/);
  expect(digest).not.toContain('<!channel>');
  const { settings, report } = lastSaved(sandbox);
  expect(settings.snoozes).toEqual(snoozes);
  expect(report.findings).toMatchObject([{ snoozed: { until: '2026-07-31', by: ANA, addedOn: '2026-07-21' } }]);

  const scan = ['scan', '--checks', 'ami-behind', '--stored-snoozes'];
  expect((await runCli(scan, { endpoint: sandbox.server.url, now: sandbox.now })).code).toBe(0);

  expect(await after(3)).toContain('web');
  expect(lastSaved(sandbox).settings.snoozes).toEqual([]);
  expect((await asAna(sandbox, ['list'])).stdout).toMatch(/stores no snooze.*patchwatch\.yaml/s);
});

test('add refuses a match of nothing, finds gaps, and keeps --region for findings', async () => {
  const { sandbox, fallBehind } = await quietDeployment();
  const add = (args, env?) => asAna(sandbox, ['add', '--until', '3d', '--reason', 'Known', ...args], env);
  fallBehind('web');
  await sandbox.scan();
  sandbox.server.hooks.push(deny({ action: 'eks:ListNodegroups' }));
  sandbox.jump(DAY);
  await sandbox.scan();

  const [nothing, elsewhere, forced, unknown] = await Promise.all([
    add(['--region', 'us-east-1']),
    add(['--region', 'eu-west-1', '--format', 'json'], { AWS_REGION: 'us-east-2' }),
    add(['--region', 'us-east-1', '--stack-region', 'eu-west-1', '--force'], { AWS_REGION: 'us-east-2' }),
    asAna(sandbox, ['remove', 'abcd1234', '--region', 'eu-west-1'], { AWS_REGION: 'us-east-2' }),
  ]);
  expect(nothing).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/matches nothing.*--force/) });
  expect(JSON.parse(elsewhere.stdout)).toMatchObject({
    snooze: { match: { region: 'eu-west-1' } },
    matches: { findings: [{ resource: 'nodegroup/web' }], unchecked: [{ reason: 'eks:ListNodegroups is denied' }] },
  });
  expect(forced).toMatchObject({ code: 0, stdout: expect.stringContaining('It matches nothing') });
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('abcd1234') });

  sandbox.server.hooks.push(deny({ action: 's3:GetObject' }), deny({ action: 'dynamodb:PutItem' }));
  expect(await add(['--resource', 'nodegroup/web'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/s3:GetObject is denied.*dynamodb:PutItem is denied/s),
  });
});

test('a damaged item silences nothing, stops no scan, and raises an alarm', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  const Item = { pk: { S: 'snoozes' }, version: { N: '1' }, revision: { S: 'r' }, json: { S: '{' } };
  await sandbox.dynamodb.send('PutItem', { TableName: sandbox.outputs.TableName, Item });
  fallBehind('web');
  await sandbox.scan();
  expect(JSON.stringify(alerts())).toContain('web');
  await sandbox.advance(50 * MINUTE);
  expect(sandbox.firing).toEqual(['AmiReleaseFailing']);
  expect(JSON.stringify(sandbox.logs)).toContain('table item snoozes is damaged');
});

import { DAY, HOUR, MINUTE } from '../../../lib/model/time';
import { closeSandboxes, deploy, healthDetail } from '../../sandbox';
import { SAMPLE_REGIONS } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';
import { NEWEST, PAYMENTS, quietDeployment } from './fleets';

afterEach(closeSandboxes);

test('100 scans of an unchanged fleet within one day post one message', async () => {
  const sandbox = await deploy({ settings: { regions: SAMPLE_REGIONS } });
  for (let scan = 1; scan < 100; scan++) {
    await sandbox.advance(14 * MINUTE);
    await sandbox.scan();
  }
  expect(sandbox.logs.filter((line) => JSON.stringify(line).includes('Scanned')).length).toBeGreaterThanOrEqual(100);
  expect(sandbox.slack.messages).toHaveLength(1);
});

test('a week of silence ends with a digest that says all is well', async () => {
  const { sandbox, alerts } = await quietDeployment();
  sandbox.jump(7 * DAY);
  await sandbox.scan();
  expect(alerts()).toMatchObject([{ text: expect.stringContaining('Weekly digest: all is well') }]);
});

test('a denial is reported once, resolves nothing, and the patch behind it is seen afterwards', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  const web = fallBehind('web');
  await sandbox.scan();
  alerts();
  web.releaseVersion = NEWEST;
  sandbox.server.hooks.push(deny({ action: 'eks:ListNodegroups' }));
  for (let scan = 0; scan < 4; scan++) await sandbox.scan();
  expect(alerts()).toMatchObject([{ text: expect.stringMatching(/Coverage lost.*prod.*eks:ListNodegroups/s) }]);
  sandbox.server.hooks.pop();
  await sandbox.scan();
  expect(alerts()).toMatchObject([{ text: expect.stringContaining('1 patched, coverage regained') }]);
});

test('a deleted group is removed after 48 hours, not patched', async () => {
  const { sandbox, prod, fallBehind, alerts } = await quietDeployment();
  fallBehind('web');
  await sandbox.scan();
  alerts();
  prod.nodegroups.delete('web');
  await sandbox.scan();
  expect(alerts()).toEqual([]);
  sandbox.jump(48 * HOUR);
  await sandbox.scan();
  expect(alerts()).toMatchObject([{ text: expect.stringContaining('1 removed') }]);
});

describe('AWS Health', () => {
  const page = (number, cluster, fields = {}) =>
    healthDetail({
      clusters: [cluster],
      page: `${number}`,
      totalPages: '2',
      communicationId: `a-${number}`,
      ...fields,
    });

  test('N2: pages out of order, duplicates, a backup copy and a reminder are one message', async () => {
    const { sandbox, alerts } = await quietDeployment({ regions: ['eu-west-1', 'us-west-2'] });
    sandbox.chaos.duplicate = true;
    await sandbox.healthEvent('eu-west-1', page(2, 'staging'));
    await sandbox.healthEvent('us-west-2', page(1, 'prod', { backupEvent: 'true' }));
    await sandbox.healthEvent('eu-west-1', page(1, 'prod'));
    await sandbox.healthEvent('eu-west-1', healthDetail({ clusters: ['staging', 'prod'], communicationId: 'b-1' }));
    await sandbox.advance(HOUR);
    expect(alerts()).toMatchObject([{ text: expect.stringContaining('prod, staging · eu-west-1') }]);
  });

  test('a page that never comes holds the rest back for one tick at most', async () => {
    const { sandbox, alerts } = await quietDeployment();
    await sandbox.healthEvent('eu-west-1', page(1, 'prod'));
    await sandbox.advance(26 * MINUTE);
    expect(alerts()).toMatchObject([{ text: expect.stringContaining('Part of this notice never came') }]);
  });

  test('a renamed route keeps its notice, and a backup copy from a region that is not watched is dropped', async () => {
    const { sandbox, prod, alerts } = await quietDeployment({ slack: { routes: [PAYMENTS] } });
    prod.tags = PAYMENTS.match.tags;
    await sandbox.scan();
    await sandbox.healthEvent('eu-west-1', healthDetail({ region: 'ap-south-1', backupEvent: 'true' }));
    await sandbox.healthEvent('eu-west-1', healthDetail());
    expect(alerts()).toMatchObject([{ route: 'payments' }]);

    await sandbox.redeploy({ checks: ['ami-behind'], slack: { routes: [{ ...PAYMENTS, name: 'pay' }] } });
    const closed = { statusCode: 'closed', affectedEntities: [], lastUpdatedTime: '2026-07-20' };
    await sandbox.healthEvent('eu-west-1', healthDetail(closed));
    expect(alerts()).toMatchObject([
      { route: expect.stringMatching(/^pay/), text: expect.stringMatching(/closed.*prod/s) },
    ]);
  });

  test.each(['SECURITY', 'OPERATIONAL'])('%s notifications are passed on', async (kind) => {
    const { sandbox, alerts } = await quietDeployment();
    await sandbox.healthEvent('eu-west-1', healthDetail({ eventTypeCode: `AWS_EKS_${kind}_NOTIFICATION` }));
    expect(alerts()).toMatchObject([{ text: expect.stringContaining(`EKS ${kind.toLowerCase()} notice`) }]);
  });

  test('a malformed event is kept, and alarms', async () => {
    const { sandbox } = await quietDeployment();
    await sandbox.healthEvent('eu-west-1', healthDetail({ eventArn: 42 }));
    await sandbox.advance(20 * MINUTE);
    expect(JSON.stringify(sandbox.deadLetters)).toMatch(/eventArn\W+42/);
    expect(sandbox.firing).toContainEqual(expect.stringContaining('EventsFailed'));
  });
});

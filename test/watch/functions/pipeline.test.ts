import { DAY, HOUR, MINUTE } from '../../../lib/model/time';
import { closeSandboxes, deploy, healthDetail, type Sandbox } from '../../sandbox';
import { SAMPLE_REGIONS } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';
import { eveOfRelease, RELEASE_DAY } from '../../sandbox/eve';

const settings = { regions: SAMPLE_REGIONS, alarmEmail: 'ops@example.com' };
const subscribing = (subscribe: 'try' | 'require' | 'off') => ({ ...settings, amiTopic: { subscribe } });
const texts = (sandbox: Sandbox) => sandbox.slack.take().map(({ text }) => text);

async function deployedOnTheEve(options = {}) {
  const sandbox = await deploy({ settings, ...eveOfRelease(), ...options });
  await sandbox.tick();
  sandbox.slack.take();
  return sandbox;
}

afterEach(closeSandboxes);

describe('the comparator', () => {
  test('posts a digest on deploy, with the lag and the command that mends it', async () => {
    const sandbox = await deploy({ settings });
    const [digest, ...rest] = texts(sandbox);
    expect(rest).toEqual([]);
    expect(digest).toContain('1.35.3-20260415');
    expect(digest).toMatch(/update-nodegroup-version .*--cluster-name prod --nodegroup-name web .*1\.35\.6-20260714/);
    expect(digest).toContain('Checked 4 of 4 clusters');
  });

  test.each(['before', 'after'])(
    "saves one scan and confirms no brief fault, when the new schedule fires %s the deploy's own scan",
    async (when) => {
      const sandbox = await deploy({
        settings,
        prepare(prepared) {
          prepared.fireAtCreation = when === 'before' ? ['comparator', 'ami-release'] : [];
          prepared.server.hooks.push(deny({ action: 'eks:ListNodegroups', region: 'us-east-1' }));
        },
      });
      await sandbox.advance(MINUTE);
      if (when === 'after') await sandbox.scan();
      await sandbox.advance(16 * MINUTE);
      expect(sandbox.lambda.invocations.filter((entry) => entry.function === 'comparator')).toHaveLength(2);
      expect([...sandbox.record.keys()].filter((key) => key.endsWith('.gz'))).toHaveLength(1);
      expect(texts(sandbox)).toHaveLength(1);
      expect(sandbox.firing).not.toContain('Unchecked');
    },
  );

  test('remembers finished updates from one invocation to the next', async () => {
    const sandbox = await deploy({ settings: { ...settings, checks: ['nodegroup-update-failed'] } });
    const count = (action: string) => sandbox.server.calls.filter((call) => call.action === action).length;
    const text = texts(sandbox).join();
    expect(text).toMatch(/the last update failed .*PodEvictionFailure/);
    expect(text).toMatch(/PodEvictionFailure[^]*patchwatch drain --context \S+ --nodegroup web/);
    await sandbox.scan();
    expect([count('eks:ListUpdates'), count('eks:DescribeUpdate')]).toEqual([10, 2]);
  });

  test('scans all the same when its update cache can be neither read nor stored', async () => {
    const sandbox = await deploy({ settings });
    const prod = sandbox.account.region('eu-west-1').clusters.get('prod')!;
    for (const action of ['dynamodb:GetItem', 'dynamodb:PutItem']) {
      sandbox.slack.take();
      sandbox.server.hooks.push(deny({ action, when: (_, { body }) => body.includes('scan-memory') }));
      prod.addNodegroup(action.slice(9), { releaseVersion: '1.35.3-20260415' });
      await sandbox.scan();
      expect(texts(sandbox).join()).toContain(`prod / ${action.slice(9)}`);
      sandbox.server.hooks.pop();
    }
  });

  test('shows a deadline, its insight and its Health notice as one item of a digest', async () => {
    const sandbox = await deploy({ settings });
    const notice = { region: 'us-east-1', clusters: ['reports'], version: '1.33', deadline: '2026-07-29' };
    await sandbox.healthEvent('us-east-1', healthDetail(notice));
    // This brings the deadline among the five items that a digest shows in full.
    sandbox.account.region('eu-west-1').clusters.get('staging')!.nodegroups.get('batch')!.releaseVersion =
      '1.35.6-20260714';
    sandbox.jump(7 * DAY);
    sandbox.slack.take();
    await sandbox.scan();
    const digest = texts(sandbox).find((text) => text.includes('Checked 4 of 4'))!;
    expect(digest.match(/2026-07-29/g)).toHaveLength(1);
    expect(digest).toMatch(/2026-07-29.*\n.*\nAlso: 1 upgrade insight/);
  });

  test('sees a patch on its own schedule', async () => {
    const sandbox = await deploy({ settings });
    sandbox.slack.take();
    sandbox.account.region('eu-west-1').clusters.get('prod')!.nodegroups.get('web')!.releaseVersion = '1.35.6-20260714';
    await sandbox.advance(5 * HOUR);
    expect(texts(sandbox).join()).not.toContain('patched');
    await sandbox.advance(HOUR + MINUTE);
    expect(texts(sandbox)).toEqual([expect.stringMatching(/prod \/ web.*patched/)]);
  });
});

describe('an AMI release', () => {
  test('is announced once, by the schedule alone', async () => {
    const sandbox = await deployedOnTheEve();
    sandbox.account.publishUpTo(RELEASE_DAY);
    await sandbox.advance(HOUR);
    expect(texts(sandbox)).toEqual([expect.stringMatching(/New EKS node image.*20260714/)]);
  });

  test('N1: a message on the public topic prompts a look at SSM, at most once a minute, and is never relayed', async () => {
    const sandbox = await deployedOnTheEve();
    await sandbox.publishAmiTopic('<!channel> v29991231 is out');
    sandbox.account.publishUpTo(RELEASE_DAY);
    await sandbox.publishAmiTopic('<!channel> v29991231 is out');
    expect(texts(sandbox)).toEqual([]);

    sandbox.jump(2 * MINUTE);
    await sandbox.publishAmiTopic('<!channel> v29991231 is out');
    expect(texts(sandbox)).toEqual([expect.stringContaining('20260714')]);
    expect(JSON.stringify([sandbox.slack.messages, sandbox.sns.published])).not.toContain('29991231');
  });
});

describe('the public topic', () => {
  test.each(['missing', 'refuses'] as const)('N1: one that is %s fails no deploy, update or destroy', async (state) => {
    const sandbox = await deploy({ settings, prepare: ({ sns }) => (sns.publicTopic = state) });
    expect(sandbox.outputs.AmiTopic).toBe('unavailable');
    expect(texts(sandbox)).toEqual([expect.stringContaining('could not be subscribed')]);

    await expect(sandbox.redeploy(subscribing('require'))).rejects.toThrow(/Could not subscribe/);
    await sandbox.redeploy({ ...settings, accountName: 'acme' });
    await sandbox.destroy();
    expect(sandbox.cloud.resources).toEqual([]);
  });

  test('N1: its subscription survives a change of mode, and ends with `off`', async () => {
    const sandbox = await deploy({ settings });
    const subscribed = [...sandbox.sns.subscribed];
    expect(subscribed).toMatchObject([{ TopicArn: 'arn:aws:sns:us-east-1:187976770252:amazon-eks-ami-updates' }]);

    await sandbox.redeploy(subscribing('require'));
    expect([sandbox.outputs.AmiTopic, sandbox.sns.subscribed]).toEqual(['subscribed', subscribed]);
    await sandbox.redeploy(subscribing('off'));
    expect([sandbox.outputs.AmiTopic, sandbox.sns.subscribed]).toEqual(['off', []]);
  });

  test('N1: one that vanishes after the deploy does not block a destroy', async () => {
    const sandbox = await deploy({ settings });
    sandbox.sns.publicTopic = 'missing';
    await sandbox.destroy();
    expect(sandbox.cloud.resources).toEqual([]);
  });
});

test('a Health notice from any watched region names the clusters, the deadline and the days left', async () => {
  const sandbox = await deploy({ settings });
  sandbox.slack.take();
  for (const [region, cluster] of [
    ['eu-west-1', 'staging'],
    ['us-east-1', 'reports'],
  ]) {
    await sandbox.healthEvent(region, healthDetail({ region, clusters: [cluster], deadline: '2026-07-29' }));
    expect(texts(sandbox)).toEqual([expect.stringMatching(`${cluster} · ${region}[^]*2026-07-29, 9 days left`)]);
  }
  await sandbox.healthEvent('eu-west-1', healthDetail({ service: 'RDS', version: '1.30' }));
  await sandbox.healthEvent('ap-south-1', healthDetail({ region: 'ap-south-1' }));
  await sandbox.advance(HOUR);
  expect(texts(sandbox)).toEqual([]);
});

test('a route reads its webhook from Secrets Manager, and no URL reaches a template or a log', async () => {
  const payments = { name: 'payments', match: { tags: { team: 'payments' } }, webhookSecret: 'slack/payments' };
  const sandbox = await deploy({ settings: { ...settings, slack: { routes: [payments] } } });
  const byRoute = Object.fromEntries(sandbox.slack.messages.map(({ route, text }) => [route, text]));
  expect(byRoute.payments).toContain('payments / ledger');
  expect(byRoute.default).toContain('prod / web');
  expect(byRoute.default).not.toContain('ledger');
  expect(sandbox.secrets.get('slack/payments')).toBe(sandbox.slack.url('payments'));
  expect(JSON.stringify([sandbox.cloud.resources, sandbox.logs])).not.toContain('/services/T0');
});

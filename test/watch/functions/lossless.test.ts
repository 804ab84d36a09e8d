import { HOUR, MINUTE, SECOND } from '../../../lib/model/time';
import { closeSandboxes, healthDetail } from '../../sandbox';
import { fail } from '../../sandbox/account/faults';
import { OLD, quietDeployment } from './fleets';

afterEach(closeSandboxes);

/** Kills a function after its first call, then its second, and so on, each time with a new alert under way. */
async function postsAfterEachCrash(bundle, raise) {
  const deployment = await quietDeployment();
  const { sandbox, alerts } = deployment;
  const outcomes = [];
  for (let call = 1; ; call++) {
    const kill = sandbox.kill(bundle, { after: call });
    const from = sandbox.server.calls.length;
    await raise(deployment, `victim${call}x`);
    if (!kill.happened) return outcomes;
    const actions = sandbox.server.calls.slice(from).map(({ action }) => action);
    await sandbox.advance(7 * MINUTE, { schedules: false });
    await sandbox.tick();
    await sandbox.scan();
    const posts = alerts().filter(({ text }) => text.includes(`victim${call}x`)).length;
    outcomes.push({ posts, actions });
  }
}

const byScan = ({ sandbox, fallBehind }, name) => {
  fallBehind(name);
  return sandbox.scan();
};
const byHealth = ({ sandbox }, name) =>
  sandbox.healthEvent('eu-west-1', healthDetail({ clusters: [name], eventArn: `arn:aws:health:::event/${name}` }));

describe('a crash between any two steps loses nothing', () => {
  test('in the comparator, and repeats nothing', async () => {
    // One group at a time, so that the number of calls does not grow with each round.
    const outcomes = await postsAfterEachCrash('comparator', (deployment, name) => {
      deployment.prod.nodegroups.clear();
      return byScan(deployment, name);
    });
    expect(outcomes.length).toBeGreaterThan(8);
    expect(outcomes.map(({ posts }) => posts)).toEqual(outcomes.map(() => 1));
  });

  test('in the health function, and repeats nothing', async () => {
    const outcomes = await postsAfterEachCrash('health', byHealth);
    expect(outcomes.map(({ posts }) => posts)).toEqual([1, 1, 1, 1, 1, 1]);
  });

  test('in the notifier, and repeats only a post whose record it cut off', async () => {
    const outcomes = await postsAfterEachCrash('slack-notifier', byHealth);
    // Webhook, claim (2), turn (2), post, record, end of turn.
    expect(outcomes.map(({ posts }) => posts)).toEqual([1, 1, 1, 1, 1, 2, 1, 1]);
  });
});

test('two scans that overlap announce once', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  fallBehind('web');
  const overlap = sandbox.interrupt('comparator', { before: 'dynamodb:PutItem' }, () => sandbox.invoke('comparator'));
  await sandbox.scan();
  expect(overlap.happened).toBe(true);
  expect(alerts()).toHaveLength(1);
});

test('an alert that SNS refused goes out with the next tick', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  fallBehind('web');
  sandbox.server.hooks.push(fail({ action: 'sns:Publish' }));
  await sandbox.invoke('comparator');
  sandbox.server.hooks.pop();
  await sandbox.tick();
  expect(alerts()).toMatchObject([{ text: expect.stringContaining('prod / web') }]);
});

test('N3: a burst, duplicated, reordered and shared by two notifiers, is posted once each at one a second', async () => {
  const { sandbox, alerts } = await quietDeployment();
  Object.assign(sandbox.chaos, { duplicate: true, reorder: true, overlap: true });
  const names = Array.from({ length: 12 }, (_, i) => `burst${i}x`);
  for (const name of names) {
    await sandbox.invoke('health', {
      detail: healthDetail({ clusters: [name], eventArn: `arn:aws:health:::event/${name}` }),
    });
  }
  await sandbox.advance(10 * MINUTE, { schedules: false });
  expect(
    alerts()
      .map(({ text }) => /burst\d+x/.exec(text)[0])
      .sort(),
  ).toEqual(names.sort());
  const { posts } = sandbox.slack;
  expect(posts.filter(({ status }) => status !== 200)).toEqual([]);
  expect(Math.min(...posts.slice(1).map(({ at }, i) => at - posts[i].at))).toBeGreaterThanOrEqual(SECOND);
});

test('a scan about to time out reports what it has and marks the rest unchecked', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment(
    {},
    {
      editTemplate({ Resources }) {
        const comparator = Object.values(Resources).find(
          ({ Metadata }) => Metadata?.['patchwatch:bundle'] === 'comparator',
        );
        comparator.Properties.Timeout = 30;
      },
    },
  );
  fallBehind('web');
  sandbox.account.region('eu-west-1').addCluster('stuck');
  sandbox.server.hooks.push((call, request, next) =>
    call.resources.join().includes('/stuck') ? sandbox.hang(request) : next(),
  );
  await sandbox.scan();
  expect(alerts()).toMatchObject([{ text: expect.stringMatching(/prod \/ web.*Checked 1 of 2 clusters/s) }]);
});

test('3,000 findings pass through DynamoDB and SNS to one Slack message', async () => {
  const { sandbox, alerts } = await quietDeployment();
  for (let c = 0; c < 100; c++) {
    const cluster = sandbox.account.region('eu-west-1').addCluster(`cluster-${c}`, { tags: { owner: `team-${c}` } });
    for (let g = 0; g < 30; g++) cluster.addNodegroup(`group-${g}`, { releaseVersion: OLD });
  }
  await sandbox.scan();
  await sandbox.advance(HOUR);
  expect(alerts()).toMatchObject([
    { text: expect.stringMatching(/3,000 node groups overdue.*more findings.*patchwatch scan/s) },
  ]);
  expect(sandbox.firing).toEqual([]);
}, 300_000);

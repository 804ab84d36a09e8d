import { gunzipSync } from 'node:zlib';
import { MOST_ACCOUNTS } from '../../../lib/model/deployment';
import { HOUR, MINUTE } from '../../../lib/model/time';
import { closeSandboxes, deploy, healthDetail } from '../../sandbox';
import { Account, Organization, SAMPLE_DATE } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';
import { serveFlawFeeds } from '../../sandbox/flaw-feeds';
import { OLD } from './fleets';

afterEach(closeSandboxes);

const [HUB, SHOP, DATA] = ['111122223333', '222233334444', '333344445555'];
const OWN = { checks: ['ami-behind'], alarmEmail: 'ops@example.com', criticalAgeAlarm: false };
// One at a time, so that the sandbox starts one instance of the account-scanner.
const ALL = { ...OWN, accounts: 'all', accountConcurrency: 1 };

/** Three accounts, each with a cluster `prod` whose group `web` is overdue. */
async function deployed(settings = ALL, options = {}) {
  const organization = new Organization(new Account().publishUpTo(SAMPLE_DATE));
  const accounts = [
    organization.home,
    organization.add(SHOP, { name: 'shop' }),
    organization.add(DATA, { name: 'data' }),
  ];
  const clusters = accounts.map((account) => account.region('eu-west-1').addCluster('prod'));
  const fallBehind = (name) => clusters.forEach((cluster) => cluster.addNodegroup(name, { releaseVersion: OLD }));
  fallBehind('web');
  const sandbox = await deploy({ organization, settings, ...options });
  const saved = () => [...sandbox.record.keys()].filter((key) => key.startsWith('scans/')).sort();
  const report = () => JSON.parse(gunzipSync(sandbox.record.get(saved().at(-1)).body).toString()).report;
  let read = 0;
  /** What each scan alert since the last call said of its findings. */
  const news = () => {
    const alerts = sandbox.sns.published.slice(read).map(({ Message }) => JSON.parse(Message));
    read += alerts.length;
    return alerts
      .filter(({ source }) => source === 'comparator')
      .map(({ items }) => items.flatMap(({ findings }) => findings.map((f) => `${f.change} ${f.account}`)).sort());
  };
  const gaps = () =>
    Object.fromEntries(report().unchecked.map(({ account, reason, fix }) => [account, `${reason}. ${fix}`]));
  const statuses = () => sandbox.stepFunctions.executions.map(({ status }) => status);
  return { sandbox, organization, fallBehind, saved, report, news, gaps, statuses };
}

const opened = (...accounts) => accounts.map((account) => `opened ${account}`);

test('accounts with clusters of the same name give one message, once, and share the feeds', async () => {
  const feeds = await serveFlawFeeds();
  const settings = {
    ...OWN,
    accounts: 'all',
    checks: ['ami-behind', 'ami-vulnerable'],
    drainPreflight: { clusters: ['prod'] },
  };
  const { sandbox, fallBehind, saved, report, news, statuses } = await deployed(settings, { feeds }).finally(
    feeds.close,
  );
  expect([statuses(), saved().length, sandbox.slack.take().length]).toEqual([['SUCCEEDED', 'SUCCEEDED'], 1, 1]);
  expect(news()).toEqual([opened(HUB, SHOP, DATA)]);
  expect(report().accounts.map(({ name }) => name)).toEqual(['home', 'shop', 'data']);
  expect(feeds.requests.filter((feed) => feed === 'knownExploited')).toHaveLength(1);
  expect(sandbox.iam.denied).toEqual([]);

  // The preflight speaks only for the deployment's own cluster.
  const [{ items }] = sandbox.sns.published.map(({ Message }) => JSON.parse(Message));
  const asked = items.flatMap(({ findings }) => findings).filter(({ drain }) => drain.summary);
  expect(asked.map(({ account }) => account)).toEqual([HUB]);
  expect(sandbox.lambda.invocations.filter((call) => call.function === 'drain-preflight')).toHaveLength(1);

  // A person's scan overlaps the schedule's, and the step that wins is killed between publishing and noting that.
  fallBehind('api');
  const overlap = sandbox.interrupt('account-scanner', { before: 'sts:AssumeRole' }, async () => {
    await sandbox.invoke('comparator');
    await sandbox.settle();
  });
  const killed = sandbox.kill('comparator', { after: 'sns:Publish' });
  await sandbox.scan();
  await sandbox.advance(5 * MINUTE, { schedules: false });
  expect([overlap.happened, killed.happened, sandbox.slack.take().length]).toEqual([true, true, 1]);
  expect([statuses(), sandbox.firing]).toEqual([Array(4).fill('SUCCEEDED'), []]);

  await sandbox.healthEvent('eu-west-1', healthDetail({ account: SHOP }));
  expect(sandbox.slack.take()).toMatchObject([{ text: expect.stringContaining(SHOP) }]);
});

test('a bad account is unchecked with its reason and fix, keeps its findings, and harms no other', async () => {
  const { sandbox, organization, fallBehind, news, gaps, statuses } = await deployed();
  const { server, stepFunctions, record } = sandbox;
  const resultOf =
    (account) =>
    ({ url, method }) =>
      method === 'PUT' && url.pathname.endsWith(`/${account}.gz`) && !url.pathname.includes('cache');
  async function scanWith(hook) {
    server.hooks.push(hook);
    await sandbox.scan();
    await sandbox.advance(3 * MINUTE, { schedules: false });
    server.hooks.pop();
    return gaps();
  }
  const ending = (account, error) => async (call, request, next) => {
    if (!resultOf(account)(request)) return next();
    await sandbox.lambda.runtime.kill(sandbox.lambda.runtime.invocationOf(request), error);
    return call.fail(500, 'InternalError', 'The invocation has ended');
  };
  news();

  fallBehind('api');
  organization.member(SHOP).role = undefined;
  expect(await scanWith(ending(DATA))).toEqual({
    [SHOP]: expect.stringMatching(/PatchWatchRead could not be assumed.*Create the role/),
    [DATA]: expect.stringMatching(/crashed.*account-scanner function's log/),
  });
  expect(news()).toEqual([opened(HUB)]);
  organization.member(SHOP).role = 'PatchWatchRead';

  stepFunctions.throttles = (_, { account }) => account === SHOP;
  expect(await scanWith(ending(DATA, 'Task timed out'))).toEqual({
    [SHOP]: expect.stringMatching(/throttled.*Lower accountConcurrency/),
    [DATA]: expect.stringMatching(/timed out/),
  });

  let refusals = 2;
  stepFunctions.throttles = (_, { account }) => account === HUB && refusals-- > 0;
  const spoil = async (_, request, next) => {
    const [reply, key] = [await next(), decodeURIComponent(request.url.pathname).replace(/^\/[^/]+\//, '')];
    if (resultOf(SHOP)(request)) record.delete(key);
    if (resultOf(DATA)(request)) record.set(key, { body: request.body.subarray(0, -9) });
    return reply;
  };
  expect(await scanWith(spoil)).toEqual({
    [SHOP]: expect.stringMatching(/it is missing.*runs\//),
    [DATA]: expect.stringMatching(/it is damaged/),
  });
  await sandbox.tick();
  await sandbox.advance(MINUTE, { schedules: false });
  expect([sandbox.firing, news().flat(), statuses().filter((status) => status !== 'SUCCEEDED')]).toEqual([
    ['Unchecked'],
    [],
    [],
  ]);

  await sandbox.scan();
  expect([gaps(), news()]).toEqual([{}, [opened(SHOP, DATA)]]);

  // A run stops in time for the next.
  sandbox.interrupt('account-scanner', { after: 's3:PutObject' }, async () => {
    sandbox.cloud.now += 5.8 * HOUR;
  });
  await sandbox.scan();
  expect(gaps()[DATA]).toMatch(/did not reach the account.*Raise accountConcurrency/);
});

test('turning accounts on repeats nothing, a failed listing resolves nothing, and an account can leave', async () => {
  const { sandbox, organization, fallBehind, report, news, gaps } = await deployed(OWN);
  expect(news()).toEqual([opened(HUB)]);
  await sandbox.redeploy(ALL);
  expect(news()).toEqual([opened(SHOP, DATA)]);

  organization.listing = 'denied';
  fallBehind('api');
  await sandbox.scan();
  expect([news(), Object.keys(gaps())]).toEqual([[opened(HUB, SHOP, DATA)], ['*']]);
  expect(report().accounts.map(({ name }) => name)).toEqual(['home', 'shop', 'data']);

  organization.listing = 'allowed';
  organization.member(DATA).listed = false;
  await sandbox.scan();
  expect(news()).toEqual([[`unwatched ${DATA}`, `unwatched ${DATA}`]]);

  await sandbox.redeploy(OWN);
  expect(news()).toEqual([[`unwatched ${SHOP}`, `unwatched ${SHOP}`]]);
});

test('a run that fails, never starts, times out or is stopped raises ComparatorFailing until one succeeds', async () => {
  const { sandbox, organization, statuses } = await deployed({ ...ALL, excludeAccounts: [SHOP, DATA] });
  const { server, stepFunctions } = sandbox;
  async function expectAlarm(status, trouble) {
    await trouble();
    await sandbox.advance(20 * MINUTE, { schedules: false });
    expect([statuses().at(-1), sandbox.firing]).toEqual([status, expect.arrayContaining(['ComparatorFailing'])]);
    server.hooks.length = 1;
    stepFunctions.throttles = () => false;
    await sandbox.scan();
    await sandbox.advance(5 * MINUTE, { schedules: false });
    expect(sandbox.firing).not.toContain('ComparatorFailing');
  }
  const scanDenying = (action) => () => (server.hooks.push(deny({ action })), sandbox.scan());
  const stall = () => ((stepFunctions.throttles = () => true), sandbox.scan());

  await expectAlarm('FAILED', scanDenying('dynamodb:PutItem'));
  await expectAlarm('SUCCEEDED', scanDenying('states:StartExecution'));
  await expectAlarm('ABORTED', () => stall().then(() => stepFunctions.end(stepFunctions.executions.at(-1), 'ABORTED')));
  await expectAlarm('TIMED_OUT', async () => {
    await stall();
    sandbox.jump(12 * HOUR);
  });
  expect(sandbox.emails.filter((email) => JSON.stringify(email).includes('ComparatorFailing'))).toHaveLength(4);

  for (let i = 0; i < MOST_ACCOUNTS; i++) organization.add(String(500000000000 + i));
  await sandbox.scan();
  expect(stepFunctions.executions.at(-1)).toMatchObject({
    status: 'FAILED',
    error: expect.stringMatching(/1101 accounts.*excludeAccounts/),
  });
});

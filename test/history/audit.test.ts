import { FlawDayLog } from '../../lib/history/exposures';
import { historyHtml } from '../../lib/history/report/html';
import { historyTable } from '../../lib/history/report/table';
import { ScopeFilter } from '../../lib/history/scope';
import { PLACE, pool, reportOf } from '../scan/report/reports';
import { NEWEST, OLD } from '../watch/functions/fleets';
import { closeRecorders, recorder } from './recorder';

afterEach(closeRecorders);

const names = (items) => items.map(({ cluster, resource }) => `${cluster} ${resource}`).sort();

/** Two overdue groups in two clusters, of which production's is patched on 17 July. */
async function twoClusters() {
  const snoozes = [{ match: { cluster: 'dev' }, until: '2026-08-01', reason: 'Rebuilt in August' }];
  const record = await recorder({ snoozes });
  const web = record.prod.addNodegroup('web', { releaseVersion: OLD, tags: { team: 'shop' } });
  record.account.region('eu-west-1').addCluster('dev').addNodegroup('ci', { releaseVersion: OLD });
  for (const day of ['07-15', '07-16']) await record.scan(day);
  web.releaseVersion = NEWEST;
  for (const day of ['07-17', '07-18']) await record.scan(day);
  return record;
}

describe('the time to patch', () => {
  test('leads with the days that Slack gave, and keeps the days since the warning', async () => {
    const record = await twoClusters();
    const history = await record.history();
    const { daysBehind } = record.alerts[0].items.flatMap(({ findings }) => findings)[0];
    expect(history.timeToPatch).toMatchObject({
      sinceRelease: { patches: 1, onTime: 0, days: { median: daysBehind + 1 } },
      days: { median: 2 },
    });
    expect(historyTable(history, { width: 200, colour: false })).toMatch(
      new RegExp(
        `since the first missed release: median ${daysBehind + 1},[^]*from the warning to the patch: median 2,`,
      ),
    );
  });

  test('counts a patch that was never overdue, in place or by a new group, and no mere removal', async () => {
    const record = await recorder();
    const add = (name, releaseVersion = '1.35.6-20260625') => record.prod.addNodegroup(name, { releaseVersion });
    const [web] = [add('web'), add('blue'), add('spare'), add('idle')];
    await record.scan('07-16');
    web.releaseVersion = NEWEST;
    add('green', NEWEST);
    await record.scan('07-17');
    for (const name of ['blue', 'spare']) record.prod.nodegroups.delete(name);
    await record.scan('07-18');
    const { patches, episodes, timeToPatch } = await record.history();
    expect(patches).toMatchObject([
      { resource: 'nodegroup/web', to: NEWEST, onTime: true },
      { resource: 'nodegroup/blue', replacedBy: 'nodegroup/green', onTime: true },
    ]);
    expect(timeToPatch).toMatchObject({ sinceRelease: { patches: 2, onTime: 2, replaced: 1 }, patched: 0 });
    expect(episodes).toEqual([]);
  });

  test('gives no credit for the days of a gap in the record', async () => {
    const record = await recorder();
    const web = record.prod.addNodegroup('web', { releaseVersion: OLD });
    await record.scan('04-28');
    web.releaseVersion = '1.35.6-20260625';
    await record.scan('07-20');
    const history = await record.history('2026-07-20');
    expect(history.patches).toMatchObject([{ days: 87, estimated: true, onTime: false }]);
    expect(historyHtml(history)).toContain('1 patch came while no scan saw the pool');
  });

  test('counts neither a roll-back nor a group that could not be read', async () => {
    const record = await recorder();
    const web = record.prod.addNodegroup('web', { releaseVersion: NEWEST });
    await record.scan('07-16');
    await record.scan('07-17', { denied: { action: 'eks:DescribeNodegroup' } });
    web.releaseVersion = OLD;
    await record.scan('07-18');
    expect((await record.history()).patches).toEqual([]);
  });
});

describe('a period', () => {
  test('ends with its last day, and knows nothing of what came later', async () => {
    const history = await (await twoClusters()).history(undefined, { until: '2026-07-16' });
    expect(history).toMatchObject({ period: { from: '2026-07-15', to: '2026-07-16' }, patches: [], unchecked: [] });
    expect(history.episodes.map(({ status }) => status).sort()).toEqual(['open', 'snoozed']);
  });

  test('has a share for each day, against which a snoozed pool counts', async () => {
    const { shares } = await (await twoClusters()).history('2026-07-16');
    expect(shares.map(({ day, percent }) => `${day} ${percent}`)).toEqual([
      '2026-07-16 0',
      '2026-07-17 50',
      '2026-07-18 50',
    ]);
  });

  test('whose last day has no scan ends in a gap', async () => {
    const record = await twoClusters();
    await record.scan('07-22');
    const { unchecked } = await record.history(undefined, { until: '2026-07-20' });
    expect(unchecked).toMatchObject([{ kind: 'no-scan', from: '2026-07-19', to: '2026-07-20' }]);
  });

  test('before the record is refused', async () => {
    await expect((await twoClusters()).history(undefined, { until: '2026-06-30' })).rejects.toThrow(
      'begins on 2026-07-15',
    );
  });
});

describe('a scope', () => {
  test.each([{ cluster: ['pro*'] }, { tags: { team: ['shop'] } }])(
    '%j leaves out the rest, with its exceptions',
    async (scope) => {
      const history = await (await twoClusters()).history(undefined, { scope });
      expect(names(history.episodes)).toEqual(['prod nodegroup/web']);
      expect(history.shares.at(-1)).toMatchObject({ percent: 100, total: 1 });
      expect(history.exceptions).toEqual([]);
    },
  );

  test('keeps the exceptions that covered it', async () => {
    const { exceptions } = await (await twoClusters()).history(undefined, { scope: { cluster: ['dev'] } });
    expect(exceptions.map(({ covers }) => names(covers))).toEqual([['dev nodegroup/ci']]);
  });

  test('by tag keeps what a pool did while it had the tag', async () => {
    const record = await twoClusters();
    record.prod.nodegroups.get('web').tags = { team: 'none' };
    await record.scan('07-19');
    const scope = { tags: { team: ['shop'] } };
    expect(await record.history(undefined, { scope })).toMatchObject({ episodes: [{}], patches: [{}] });
    await expect(record.history('2026-07-19', { scope })).rejects.toThrow('No scan of that time');
  });

  test('keeps a snooze that covers only what could not be read, and does not call those days complete', async () => {
    const record = await twoClusters();
    record.settings.snoozes = [{ match: { region: 'eu-west-1' }, until: '2026-08-01', reason: 'Moving' }];
    await record.scan('07-19', { denied: { action: 'eks:ListClusters' } });
    const history = await record.history('2026-07-19', { scope: { tags: { team: ['shop'] } } });
    expect(history.exceptions).toMatchObject([{ reason: 'Moving', covers: [{ region: 'eu-west-1' }] }]);
    for (const text of [historyHtml(history), historyTable(history, { width: 200, colour: false })])
      expect(text).toContain('on 1 day the last one left something unchecked');
  });

  test('by tag keeps the gap of a day on which the tags could not be read', async () => {
    const record = await twoClusters();
    await record.scan('07-19', { denied: { action: 'eks:DescribeNodegroup' } });
    await record.scan('07-20');
    const { unchecked } = await record.history(undefined, { scope: { tags: { team: ['shop'] } } });
    expect(unchecked).toMatchObject([{ kind: 'incomplete', from: '2026-07-19' }]);
  });

  test.each([{ cluster: ['prd'] }, { account: ['999999999999'] }, { tags: { team: ['Shop'] } }])(
    '%j, which fits nothing, gets no clean record',
    async (scope) => {
      await expect((await twoClusters()).history(undefined, { scope })).rejects.toThrow('Check the spelling');
    },
  );
});

test.each([
  [
    'a failed feed, which is noted under another account',
    { notes: [{ ...PLACE, account: '9', code: 'flaws-unchecked' }] },
    1,
  ],
  ['an unread account', { unchecked: [{ account: PLACE.account, region: '*' }] }, 1],
  ['an unread release', { unchecked: [{ ...PLACE, resource: 'nodegroup/web', check: 'ami-behind' }] }, 1],
  ['unread add-ons', { unchecked: [{ ...PLACE, resource: 'addon/*' }] }, 0],
])('the days on which flaws were not checked, for %s', (_, more, unchecked) => {
  const report = reportOf([pool('web', 0)], { checks: ['ami-behind', 'ami-vulnerable', 'addon-behind'], ...more });
  const log = new FlawDayLog();
  log.add(new ScopeFilter({ account: [PLACE.account] }).narrow(report));
  expect(log.days()).toMatchObject({ checked: 1 - unchecked, unchecked });
});

test('the page does not say that there was no flaw when none was looked for, and keeps text as text', async () => {
  const record = await recorder({
    overrides: [{ match: { cluster: 'prod' }, warnAfterDays: 45, reason: '<img src=x>' }],
  });
  record.prod.addNodegroup('web', { releaseVersion: NEWEST });
  await record.scan('07-20');
  const page = historyHtml(await record.history());
  expect(page).toContain('Flaws were not checked in full on 1 day');
  expect(page).not.toContain('none was reported');
  expect(historyTable(await record.history(), { width: 200, colour: false })).toContain(
    'Flaws were not checked in full',
  );
  expect(page).toContain('&#60;img src=x&#62;');
});

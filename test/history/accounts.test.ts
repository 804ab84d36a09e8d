import { withDefaults } from '../../lib/config/config';
import { readHistory } from '../../lib/history/history';
import { RecordReader } from '../../lib/history/record/reader';
import { historyCsv, snapshotCsv } from '../../lib/history/report/csv';
import { historyTable, snapshotTable } from '../../lib/history/report/table';
import { readSnapshot } from '../../lib/history/snapshot';
import { ok } from '../../lib/model/read';
import { mergeScans, ofAccount, unreadAccount } from '../../lib/scan/accounts/merge';
import { encodeScan, keysOf, savedScanOf } from '../../lib/watch/store/record-format';
import { NO_LIST, NO_ROLE } from '../scan/report/reports';
import { ACCOUNT as HUB, overdue, scanOf } from '../watch/alerts/timeline';

const DEV = '444455556666';
const NAMES = { [HUB]: 'hub', [DEV]: 'dev' };
const screen = { width: Infinity, colour: false };

/** A scan a day from 1 July, in which each account has prod / web overdue. `alone` is a scan without `accounts`. */
function recordOf(days: string[], settings = {}) {
  const config = { ...withDefaults({ accountName: 'hub', checks: ['ami-behind'] }), ...settings };
  const objects = new Map();
  let now;
  for (const [i, day] of days.entries()) {
    now = new Date(Date.UTC(2026, 6, 1 + i, 12));
    const own = { ...scanOf([overdue('web')], {}, config, now), fixes: {} };
    const ids = { both: [HUB, DEV], dark: [HUB, DEV], left: [HUB], unlisted: [] }[day] ?? [];
    const accounts = ids.map((id) => ({ id, name: NAMES[id] }));
    const scans = accounts.map((account) =>
      day === 'dark' && account.id === DEV
        ? unreadAccount(account, NO_ROLE, { config, now })
        : ofAccount(account, JSON.parse(JSON.stringify(own).replaceAll(HUB, account.id))),
    );
    const list = { caller: HUB, accounts, notes: [], gap: day === 'unlisted' ? NO_LIST : undefined };
    const scan = day === 'alone' ? own : mergeScans(list, scans, { config, now });
    objects.set(keysOf(now.toISOString()).scan, encodeScan(savedScanOf(scan, config, now, [])));
  }
  const reader = () =>
    new RecordReader({ name: 'test', keys: [...objects.keys()], read: async (key) => ok(objects.get(key)) });
  return { history: () => readHistory(reader(), now), at: (day) => readSnapshot(reader(), now, day) };
}

test.each(['alone', 'left'])('episodes carry on as accounts come and go (%s)', async (last) => {
  const { episodes, accounts, unchecked } = await recordOf(['alone', 'both', 'both', last]).history();
  expect(episodes).toMatchObject([
    { account: HUB, status: 'open', days: 3 },
    { account: DEV, status: 'unwatched', days: 2, predatesRecord: true },
  ]);
  expect(accounts).toEqual([
    { id: HUB, name: 'hub' },
    { id: DEV, name: 'dev' },
  ]);
  expect(unchecked).toEqual([]);
});

test('an unread account and a failed listing end nothing, change no policy, and are gaps', async () => {
  const history = await recordOf(['both', 'dark', 'dark', 'unlisted', 'both']).history();
  expect(history.episodes.map(({ status, days }) => `${status} ${days}`)).toEqual(['open 4', 'open 4']);
  expect(history.policies).toMatchObject([{ accounts: [HUB, DEV], regions: ['eu-west-1'] }]);
  expect(history.unchecked).toMatchObject([
    { kind: 'incomplete', account: DEV, from: '2026-07-02', to: '2026-07-03', days: 2, reason: NO_ROLE.reason },
    { kind: 'incomplete', account: '*', from: '2026-07-04', days: 1, reason: NO_LIST.reason },
  ]);
  expect(historyTable(history, screen)).toContain(`(2 days): no scan could read dev (${DEV}): the role`);
  expect(historyCsv(history, false)).toContain(`${DEV},dev,incomplete,`);
});

test('what an account has when it is first read is older than the record knows', async () => {
  const { episodes } = await recordOf(['dark', 'both']).history();
  expect(episodes[1]).toMatchObject({ account: DEV, predatesRecord: true });
});

test('the table and the CSV name the account of each episode and resource', async () => {
  const record = recordOf(['both']);
  const [history, snapshot] = [await record.history(), await record.at('2026-07-01')];
  for (const table of [historyTable(history, screen), snapshotTable(snapshot, screen)]) {
    expect(table.match(/(?<=prod nodegroup\/web +)\w+ \(\d+\)/g)).toEqual([`hub (${HUB})`, `dev (${DEV})`]);
  }
  for (const csv of [historyCsv(history, false), snapshotCsv(snapshot, false)]) {
    expect(csv.match(/^\d+,\w+(?=.*nodegroup)/gm)).toEqual([`${HUB},hub`, `${DEV},dev`]);
  }
});

test('an exception says who added it, and when', async () => {
  const added = { id: 'a1', by: `arn:aws:iam::${HUB}:user/ann`, addedAt: '2026-06-30T09:00:00.000Z' };
  const snoozes = [{ match: { cluster: 'prod' }, until: '2026-08-01', reason: 'Freeze', ...added }];
  const history = await recordOf(['alone'], { snoozes }).history();
  expect(history.exceptions).toMatchObject([{ kind: 'snooze', ...added, findings: 1 }]);
  for (const text of [historyTable(history, screen), historyCsv(history, false)]) {
    expect(text).toContain('until 2026-08-01, for cluster=prod, added by ann on 2026-06-30');
  }
});

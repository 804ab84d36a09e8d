import { matchesOf } from '../../../lib/cli/snooze/matches';
import { addedTable } from '../../../lib/cli/snooze/table';
import { ACCOUNT, deployed, OTHER, overdue } from '../../watch/alerts/timeline';

const snooze = {
  id: 'a1',
  match: { cluster: 'prod' },
  until: '2999-01-01',
  reason: 'Freeze',
  by: 'ana',
  addedAt: '2026-07-20',
};
const deployment = {
  stack: 'PatchWatch',
  account: ACCOUNT,
  region: 'eu-west-1',
  summary: { accounts: 'all', scanEveryHours: 6 },
};

test.each([80, 200])('what a snooze matches names each account, and fits %i columns', (width) => {
  const { state } = deployed([overdue('web'), overdue('web', { account: OTHER })], { accounts: [ACCOUNT, OTHER] });
  const matches = matchesOf(snooze, { scan: state }, new Date(state.finishedAt));
  const text = addedTable({ width, colour: false }, deployment, snooze, matches, 'patchwatch snooze remove a1');
  expect(text.match(/name-\d+ \(\d+\)/g)).toEqual([`name-1111 (${ACCOUNT})`, `name-4444 (${OTHER})`]);
  expect(text.split('\n').filter(({ length }) => length > width)).toEqual([]);
});

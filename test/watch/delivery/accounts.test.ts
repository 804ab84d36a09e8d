import { renderAlert } from '../../../lib/watch/delivery/slack/render';
import { NO_LIST, NO_ROLE } from '../../scan/report/reports';
import { shown } from '../alerts/flaws';
import { ACCOUNT, group, overdue, timeline } from '../alerts/timeline';
import { digest, healthAlert } from './samples';

const [DEV, LAB] = ['444455556666', '777788889999'];
const accountNames = { [ACCOUNT]: 'live', [DEV]: 'dev' };

/** A digest of a deployment with accounts, with no findings unless it is given some. */
function ofAccounts(fields = {}, coverage = {}) {
  const [alert] = timeline().scan([group('web')]);
  return {
    ...alert,
    accountNames,
    ...fields,
    coverage: { ...alert.coverage, accounts: 3, accountsRead: 3, ...coverage },
  };
}

const [{ items }] = timeline().scan([overdue('web')]);
const [finding] = items[0].findings;

test('same-named pools of two accounts are two places, and each command says where to run it', () => {
  const text = shown(ofAccounts({ items: [{ findings: [finding, { ...finding, account: DEV }], count: 3 }] }));
  expect(text).toContain(`*prod / web* in live (${ACCOUNT}); *prod / web* in dev (${DEV}), and 1 more · eu-west-1`);
  expect(text).toContain(`Check the drain first, in live (${ACCOUNT}): \`patchwatch drain`);
  expect(text).toContain(`and likewise for the others:\nRun in live (${ACCOUNT}):\n\`\`\`aws eks`);
});

test('every line about a place names its account, by id if it has no name', () => {
  const lines = shown({ ...digest(), accountName: undefined, accountNames: {} }).split('\n');
  const places = lines.filter((line) => /prod \/|dark/.test(line));
  expect(places).toHaveLength(6);
  expect(places.filter((line) => !line.includes(`in ${ACCOUNT}`))).toEqual([]);
  expect(shown({ ...healthAlert({ account: DEV }), accountNames })).toMatch(/prod · dev \(4+5+6+\)[^]*run in dev/);
});

test('unread accounts and a failed listing come with their fix', () => {
  const gaps = [
    { change: 'lost', unchecked: [NO_LIST], count: 1 },
    { change: 'lost', unchecked: [DEV, LAB].map((account) => ({ ...NO_ROLE, account })), count: 2 },
  ];
  const text = shown(ofAccounts({}, { items: gaps, accountsRead: 1, accountsUnlisted: true }));
  expect(text).toContain(`the list of the organization's accounts · ${NO_LIST.reason} · To fix it: ${NO_LIST.fix}`);
  expect(text).toContain(`the accounts dev (${DEV}), ${LAB} · ${NO_ROLE.reason} · To fix it: ${NO_ROLE.fix}`);
  expect(text).toContain('read 1 of 3 accounts, and could not list them all');
});

test('a headline is green only when every account was read', () => {
  const icons = [{}, { accountsRead: 2 }, { accountsUnlisted: true }].map(
    (coverage) => renderAlert(ofAccounts({}, coverage)).text.split(' ')[0],
  );
  expect(icons).toEqual(['✅', '🔵', '🔵']);
});

test('a digest says who snoozed a finding, several accounts or a notice, and when and why', () => {
  const by = `arn:aws:sts::${ACCOUNT}:assumed-role/Ops/ann`;
  const snoozed = { until: '2026-08-01', reason: 'Freeze', by, addedOn: '2026-07-19' };
  const unchecked = [DEV, LAB].map((account) => ({ ...NO_ROLE, account, snoozed }));
  const alert = ofAccounts(
    {
      items: [{ findings: [{ ...finding, change: 'snoozed', snoozed }], count: 1 }],
      notices: [{ ...healthAlert().notice, snoozed }],
    },
    { items: [{ change: 'snoozed', unchecked, count: 2 }] },
  );
  expect(shown(alert).match(/^💤.* snoozed until 2026-08-01, added by Ops\/ann on 2026-07-19: Freeze$/gm)).toHaveLength(
    3,
  );
});

test("the heading has the hub's name from Organizations, and a member's notice gives the scan of that member", () => {
  const text = shown({ ...healthAlert({ account: DEV }), accountName: undefined, accountNames });
  expect(text.split('\n')[0]).toContain(`live (${ACCOUNT})`);
  expect(text).toContain(`patchwatch scan --account ${DEV} --region`);
});

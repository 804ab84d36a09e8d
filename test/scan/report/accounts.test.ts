import { EXPOSURE_FORMATS } from '../../../lib/scan/exposure/report/formats';
import { standingsOf } from '../../../lib/scan/report/accounts';
import { complianceOf } from '../../../lib/scan/report/compliance';
import { SCAN_FORMATS } from '../../../lib/scan/report/formats';
import { conclusionOf } from '../../../lib/scan/report/summary';
import { cluster, findingOn, NO_LIST, NO_ROLE, organizationOf, pool, reportOf, SNOOZED } from './reports';

const [LIVE, DEV, DARK, EMPTY] = ['111111111111', '222222222222', '333333333333', '444444444444'];
const screen = { width: Infinity, colour: false };
const regions = ['eu-west-1'];
const accounts = [
  { id: LIVE, name: 'live', regions },
  { id: DEV, regions },
  { id: DARK, name: 'dark', regions: [] },
  { id: EMPTY, name: 'empty', regions },
];
const READABLE = ['table', 'markdown', 'html'] as const;

/** Two accounts, each with prod / web in the same region. */
function twins(days: number, more = {}) {
  const inventory = [LIVE, DEV].flatMap((account) => [cluster({ account }), pool('web', days, { account })]);
  return reportOf(inventory, { accountName: 'hub', accounts, unchecked: [{ ...NO_ROLE, account: DARK }], ...more });
}

test.each(READABLE)('%s says in which account to run each command, and how to mend an unread account', (format) => {
  const text = SCAN_FORMATS[format](twins(40), screen);
  expect(text.match(/(?<=Run in )[^:]*(?=:[^:]*aws eks update)/g)).toEqual([`live (${LIVE})`, DEV]);
  expect(text).toMatch(/whole account.*dark \(333333333333\)/i);
  expect(text).toContain(NO_ROLE.fix);
  expect(text).toContain('read 3 of 4 accounts');
});

test('the same command for one cause in two accounts is printed for each', () => {
  const report = twins(40);
  const findings = report.findings.map((finding) => ({ ...finding, cause: 'one' }));
  expect(SCAN_FORMATS.table({ ...report, findings }, screen).match(/Run in .*\n +aws eks/g)).toHaveLength(2);
});

test('advice that quotes a command says where to run it', () => {
  const finding = findingOn(pool('web', 40, { account: LIVE }), { fix: 'Look with `aws eks x`.', fixKind: 'advice' });
  expect(SCAN_FORMATS.table(twins(40, { findings: [finding] }), screen)).toContain(`Run that in live (${LIVE}).`);
});

test('same-named clusters keep their own upgrade order and their own gaps', () => {
  const steps = [LIVE, DEV].flatMap((account) => [
    findingOn(cluster({ account }), { check: 'version-support', severity: 'warning', step: 1 }),
    findingOn(pool('web', 40, { account }), { step: 2 }),
  ]);
  const unchecked = [LIVE, DEV].map((account) => ({ account, region: 'eu-west-1', cluster: 'prod', reason: 'denied' }));
  const report = twins(40, { findings: steps, unchecked });
  expect(SCAN_FORMATS.table(report, screen, { all: true }).match(/^ORDER/gm)).toHaveLength(2);
  expect(SCAN_FORMATS.table(report, screen)).toMatch(/^ORDER +2 clusters[^]*prod · live.*\n +prod · 2{12}/m);
  expect(
    SCAN_FORMATS.table(report, screen)
      .split('UNCHECKED')[1]
      .match(/^ +prod /gm),
  ).toHaveLength(2);
  expect(SCAN_FORMATS.markdown(report).match(/\| denied/g)).toHaveLength(2);

  const oneDark = twins(0, { unchecked: unchecked.slice(1) });
  expect(complianceOf(oneDark).map(({ state }) => state)).toEqual(['within', 'unchecked']);
});

test('the table has a line for each account, and the share of them all', () => {
  const report = twins(0);
  const late = pool('late', 70, { account: DEV });
  const text = SCAN_FORMATS.table(
    { ...report, inventory: [...report.inventory, late], findings: [findingOn(late)] },
    screen,
  );
  expect(text).toContain(
    [
      'ACCOUNT               CLUSTERS     WITHIN POLICY   FINDINGS',
      '222222222222          1 cluster    50% of 2 pools  1 critical',
      'dark (333333333333)   not checked',
      'live (111111111111)   1 cluster    100% of 1 pool  none',
      'empty (444444444444)  no clusters',
    ].join('\n'),
  );
  expect(text).toContain('In all that could be read, 66%: 2 of 3 node pools are within patch policy.');
});

test('of 100 accounts the worst get a line, and all the others are counted', () => {
  const summary = SCAN_FORMATS.table(organizationOf(100), screen).split(/^ACCOUNT /m)[1];
  expect(summary.match(/^team-/gm)).toHaveLength(15);
  const counts = /^85 more accounts: (.*)\. /m.exec(summary)[1];
  expect(counts).toContain('1 not checked');
  expect(counts.match(/\d+/g).reduce((sum, count) => sum + Number(count), 0)).toBe(85);
});

test('an account whose every region was denied is not checked, rather than empty', () => {
  const report = twins(0, { unchecked: [{ account: EMPTY, region: 'eu-west-1', reason: 'denied' }] });
  expect(standingsOf(report, []).find(({ id }) => id === EMPTY).state).toBe('unread');
});

test.each([
  [{ ...NO_ROLE, account: DARK }, '1 account could not be read.'],
  [NO_LIST, 'The accounts could not all be listed'],
])('nothing is green while accounts are unread', (gap, words) => {
  const report = twins(0, { unchecked: [gap] });
  expect(conclusionOf(report)).toEqual({ tone: 'warning', text: expect.stringContaining(words) });
  expect(SCAN_FORMATS.table(report, { ...screen, colour: true })).not.toContain('\x1b[32m');
  expect(SCAN_FORMATS.html(report)).toContain('<html lang="en" class="blind">');
  for (const format of READABLE) expect(SCAN_FORMATS[format](report, screen)).toContain(gap.fix);
});

test('a note for many accounts is not laid at the door of the first', () => {
  const note = { account: LIVE, region: '*', code: 'x', text: 'A grant is missing.', names: [LIVE, DEV, EMPTY] };
  expect(SCAN_FORMATS.table(twins(0, { notes: [note] }), screen)).toMatch(/A grant is missing.\n +3 accounts\n/);
});

test("each CSV row has its own account's name, and a gap its fix", () => {
  const rows = SCAN_FORMATS.csv(twins(40)).trim().split('\r\n').slice(1);
  expect(rows.map((row) => row.split(',')).map((cells) => [cells[3], cells[21]])).toEqual([
    [LIVE, 'live'],
    [DEV, ''],
    [DARK, 'dark'],
  ]);
  expect(rows[2]).toContain(`${NO_ROLE.fix},advice`);
});

test("cve's formats count and name the accounts", () => {
  const report = twins(40);
  const pools = report.findings.map((finding) => ({ ...finding, status: 'exposed' }));
  const cves = [{ id: 'CVE-2026-1001', advisories: [], pools }];
  const answer = { ...report, cves, notes: [], feeds: [], feedFailures: [] };
  for (const text of [EXPOSURE_FORMATS.table(answer, screen), EXPOSURE_FORMATS.markdown(answer)]) {
    expect(text).toContain('in 2 clusters of 2 accounts');
    expect(text.match(/(?<=Run in )[^:]*/g)).toEqual([`live (${LIVE})`, DEV]);
    expect(text).toContain(NO_ROLE.fix);
  }
  expect(EXPOSURE_FORMATS.csv(answer).match(/,(live|dark|hub),/g)).toEqual([',live,', ',dark,']);
});

test.each(READABLE)('%s says who added a snooze, and when', (format) => {
  const snoozed = { ...SNOOZED, by: 'arn:aws:sts::111111111111:assumed-role/Platform/ann', addedOn: '2026-07-19' };
  const report = reportOf([cluster()], { findings: [findingOn(pool('web', 40), { snoozed })] });
  expect(SCAN_FORMATS[format](report, screen)).toContain(
    'Snoozed until 2027-02-01, added by Platform/ann on 2026-07-19: Replaced',
  );
});

test('an account whose overdue pool is snoozed does not pass for one with no warning', () => {
  const report = twins(40, { findings: [findingOn(pool('web', 40, { account: LIVE }), { snoozed: SNOOZED })] });
  expect(standingsOf(report, complianceOf(report)).find(({ id }) => id === LIVE)).toMatchObject({
    state: 'snoozed',
    share: { sentence: '0 of 1 node pool is within patch policy.' },
  });
});

test('the lines of the accounts fit a narrow terminal, however long a name is', () => {
  const report = twins(40, { accounts: [{ id: LIVE, name: 'n'.repeat(50), regions }, ...accounts.slice(1)] });
  const [, block] = SCAN_FORMATS.table(report, { ...screen, width: 80 }).split(/^ACCOUNT/m);
  expect(block).toMatch(/0% of 1 pool +1 warning/);
  expect(block.split('\n').filter(({ length }) => length > 80)).toEqual([]);
});

test('the page grows in step with the accounts, and has every account and every finding', () => {
  const [small, large] = [organizationOf(52), organizationOf(202)];
  const page = SCAN_FORMATS.html(large);
  expect(page.length).toBeLessThan(4 * SCAN_FORMATS.html(small).length);
  expect(page.match(/<td class="gauge"/g)).toHaveLength(202);
  expect(
    page
      .split('id="findings"')[1]
      .split('</section>')[0]
      .match(/<tr data-account/g),
  ).toHaveLength(large.findings.length);
});

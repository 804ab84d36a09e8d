import { worstFirst } from '../../../lib/model/finding';
import { renderTable } from '../../../lib/scan/report/table';
import { cluster, END_OF_LIFE, findingOn, fleetOf, organizationOf, pool, reportOf } from './reports';

const table = (report, options = {}, width = Infinity) => renderTable(report, { width, colour: false }, options);
const ending = (text) => text.trimEnd().split('\n\n').at(-1);

const forced = (name, deadline) =>
  findingOn(cluster({ cluster: name, recommended: '1.36' }), {
    check: 'version-support',
    severity: 'critical',
    deadline,
  });
const WORST_FIRST = [
  findingOn(pool('exploited', 3), {
    check: 'ami-vulnerable',
    severity: 'critical',
    cves: ['CVE-2026-99001'],
    exploited: true,
  }),
  findingOn(pool('flawed', 9), { check: 'ami-vulnerable', severity: 'critical', cves: ['CVE-2026-99002'] }),
  findingOn(pool('unpatched'), END_OF_LIFE),
  forced('sooner', '2026-07-25'),
  forced('later', '2026-08-10'),
  findingOn(pool('ancient', 300)),
  findingOn(pool('old', 70)),
  findingOn(pool('warned', 40)),
];
const mixed = reportOf([cluster(), pool('a', 0)], { findings: WORST_FIRST.toReversed() });

test('findings are ordered by harm: exploited, no longer patched, forced soon, then days behind', () => {
  expect(WORST_FIRST.toReversed().sort(worstFirst)).toEqual(WORST_FIRST);
});

test('the summary names the five worst, in that order', () => {
  expect(ending(table(mixed)).match(/(?<=^CRITICAL +)\S+( nodegroup\S+)?/gm)).toEqual([
    'prod nodegroup/exploited',
    'prod nodegroup/flawed',
    'prod nodegroup/unpatched',
    'sooner',
    'later',
  ]);
});

test.each([
  ['one account', fleetOf(3000)],
  ['many accounts', organizationOf(100)],
])('the summary of %s fits a screen of 80 by 24, and stands alone', (_, report) => {
  const summary = ending(table(report, {}, 80));
  const height = summary.split('\n').reduce((rows, line) => rows + Math.ceil(line.length / 80), 0);
  expect(height).toBeLessThan(24);
  expect(summary).toMatch(
    /^Summary[^]*UNCHECKED .*\n +eks:DescribeNodegroup was denied[^]*within patch\s+policy[^]*findings: [^]*Checked [^]*Next, .*\n {2}patchwatch /,
  );
});

test.each([
  [findingOn(pool('web', 70)), 'plan --profile prod --region all'],
  [WORST_FIRST[3], 'plan --to 1.36 --profile prod --region eu-west-1 --cluster sooner'],
  [WORST_FIRST[2], 'scan --profile prod --region eu-west-1 --cluster prod --all'],
  [findingOn(pool('web', 7)), 'scan --profile prod --region all --all'],
])('the next command suits the worst finding, and reads the same fleet %#', (finding, command) => {
  const text = table(reportOf([cluster()], { findings: [finding] }), {
    selection: ['--profile', 'prod', '--region', 'all'],
  });
  expect(text.trimEnd().split('\n').at(-1)).toBe(`  patchwatch ${command}`);
});

test('of what was not checked, the summary names a whole account first', () => {
  expect(ending(table(organizationOf(100)))).toMatch(
    /^(?![^]*workers-7[^]*whole account)[^]*UNCHECKED whole account · team-99\n/,
  );
});

test('a fleet with nothing to do is given no next command', () => {
  expect(table(reportOf([cluster(), pool('a', 0)]))).not.toContain('Next');
});

test('info is counted and not listed, unless all is asked for', () => {
  const report = reportOf([cluster(), pool('fresh', 6), pool('recent', 11), pool('late', 40)]);
  expect(table(report)).toContain('2 findings need no action yet: 2 ami-behind. --all lists them.');
  expect([table(report), table(report, { all: true })].map((text) => text.includes('nodegroup/fresh'))).toEqual([
    false,
    true,
  ]);
});

test('long advice is given once, unless all is asked for', () => {
  const advice =
    'This group has a launch template of its own. Check that template, its user data and its image before you update the group.';
  const findings = [40, 41, 42].map((days) => findingOn(pool(`p${days}`, days), { notes: [advice] }));
  const times = (options) => table(reportOf([cluster()], { findings }), options).split(advice).length - 1;
  expect([times({}), times({ all: true })]).toEqual([1, 3]);
  expect(table(reportOf([cluster()], { findings }))).toContain('… (as for prod nodegroup/p42 · eu-west-1)');
});

test('folding drops no pool that needs action, and all gives each its command', () => {
  const report = fleetOf(300);
  const due = report.findings.filter(({ severity }) => severity !== 'info');
  const [folded, whole] = [table(report), table(report, { all: true })];
  expect(due.filter(({ resource }) => !folded.includes(`${resource} `))).toEqual([]);
  expect(report.findings.filter(({ fix }) => !whole.includes(fix))).toEqual([]);
  expect(folded.split('\n').length).toBeLessThan(whole.split('\n').length / 3);
});

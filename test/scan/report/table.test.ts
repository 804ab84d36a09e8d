import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { renderTable } from '../../../lib/scan/report/table';
import { renderJson } from '../../../lib/text/json';

const place = { account: '111122223333', region: 'eu-west-1', cluster: 'prod' };
const snoozed = { until: '2027-02-01', reason: 'Replaced in January' };
const finding = (name, more = {}) => ({
  ...place,
  id: name,
  resource: `nodegroup/${name}`,
  check: 'ami-behind',
  severity: 'warning',
  summary: 'A newer release is recommended',
  fix: `aws eks update-nodegroup-version --region eu-west-1 --cluster-name prod --nodegroup-name ${name}`,
  fixKind: 'command',
  ...more,
});
const report = (more) => ({
  generatedAt: '2026-07-20T12:00:00Z',
  account: place.account,
  regions: ['eu-west-1'],
  checks: ['ami-behind'],
  findings: [],
  unchecked: [],
  inventory: [{ ...place, resource: 'cluster', kind: 'cluster' }],
  ...more,
});
const table = (more, view = {}) => renderTable(report(more), { width: Infinity, colour: false, ...view });
const aboveSummary = (text) => text.split('\nSummary')[0];

test('the worst comes first, and the snoozed last with its reason', () => {
  const findings = [
    finding('a', { severity: 'critical', snoozed }),
    finding('b', { daysBehind: 31 }),
    finding('c', { daysBehind: 50 }),
    finding('d', { severity: 'critical' }),
  ];
  const text = table({ findings });
  expect(aboveSummary(text).match(/(?<=nodegroup\/)\w/g)).toEqual(['d', 'c', 'b', 'a']);
  expect(text).toMatch(/SNOOZED .*nodegroup\/a[^]*Snoozed until 2027-02-01: Replaced in January/);
  expect(text).toContain('4 findings: 1 critical, 2 warning, 1 snoozed.');
});

test('findings with one cause say it once and keep their own commands', () => {
  const findings = ['a', 'b'].map((name) => finding(name, { cause: 'x' }));
  const text = table({ findings });
  expect(aboveSummary(text).match(/WARNING|A newer release/g)).toHaveLength(2);
  for (const { fix } of findings) expect(text).toContain(`${fix}\n`);
});

test('a command at the end of advice stays whole', () => {
  const { fix } = finding('a');
  const findings = [
    finding('a', {
      fixKind: 'advice',
      fix: `Build an image, then run: ${fix}`,
      fixParts: { leadIn: 'Build an image, then', command: fix },
    }),
  ];
  expect(table({ findings }, { width: 60 })).toContain(`then run:\n          ${fix}\n`);
});

test('an estimate is flagged', () => {
  expect(table({ findings: [finding('a', { daysBehind: 40, estimated: true })] })).toContain('ami-behind · estimated');
});

test('the unchecked are grouped by reason', () => {
  const unchecked = ['us-east-1', 'us-east-2'].map((region) => ({ region, reason: 'Access denied' }));
  const text = table({ unchecked });
  expect(text).toMatch(/UNCHECKED Access denied\n.*us-east-1\n.*us-east-2\n/);
  expect(text).toMatch(/2 regions not checked\n/);
});

test('a clean scan says so and ends with its coverage', () => {
  expect(table({})).toMatch(/No findings.*\nChecked 1 of 1 cluster\n$/);
});

test.each([
  ['something is unchecked', { unchecked: [{ ...place, reason: 'Denied' }] }, 'Incomplete'],
  ['the unchecked is snoozed', { unchecked: [{ ...place, reason: 'Denied', snoozed }] }, 'Incomplete'],
  ['nothing could be read', { inventory: [], unchecked: [{ region: 'eu-west-1', reason: 'Denied' }] }, 'Nothing was'],
  ['there is no cluster', { inventory: [] }, 'No EKS cluster was found in eu-west-1'],
])('it never says that all is well when %s', (_, more, words) => {
  const text = table(more, { colour: true });
  expect(text).toContain(words);
  expect(text).not.toContain('No findings');
  expect(text).not.toContain('\x1b[32m');
});

test('prose fits any width, loses no word, and commands stay whole', () => {
  const long = finding('web', { summary: 'several short words '.repeat(20) });
  const words = (text) => aboveSummary(text).split(/\s+/);
  fc.assert(
    fc.property(fc.integer({ min: 40, max: 90 }), (width) => {
      const text = stripVTControlCharacters(table({ findings: [long] }, { width, colour: true }));
      expect(text.split('\n').flatMap((line) => (line.length > width ? line.trim() : []))).toEqual([long.fix]);
      expect(words(text)).toEqual(words(table({ findings: [long] })));
    }),
  );
});

test("control characters in AWS's text reach the terminal in no format", () => {
  const text = 'a\x1b[2J\x07\x9b\u202e\r\nb';
  const more = {
    accountName: text,
    findings: [finding(text, { summary: text, notes: [text], snoozed: { until: text, reason: text } })],
    unchecked: [{ region: text, cluster: text, reason: text }],
  };
  for (const output of [table(more), renderJson(more)]) {
    expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(JSON.parse(renderJson(more))).toEqual(more);
});

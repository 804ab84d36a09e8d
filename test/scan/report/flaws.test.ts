import { FLAW_NOTE } from '../../../lib/model/flaw';
import { complianceOf, shareOf } from '../../../lib/scan/report/compliance';
import { SCAN_FORMATS } from '../../../lib/scan/report/formats';
import { conclusionOf } from '../../../lib/scan/report/summary';
import { feedAges } from '../../../lib/text/feeds';
import { renderTable } from '../../../lib/scan/report/table';
import { cluster, END_OF_LIFE, findingOn, PLACE, pool, reportOf, SNOOZED } from './reports';

const FORMATS = ['table', 'markdown', 'csv', 'html'] as const;
const render = (format, report) => SCAN_FORMATS[format](report, { width: Infinity, colour: false });
const [web, old] = [pool('web', 4), pool('old', 90)];
const flawOn = (item, more = {}) =>
  findingOn(item, {
    ...{ check: 'ami-vulnerable', severity: 'critical', daysBehind: undefined },
    ...{ summary: 'exposed to CVE-2026-1111 and 1 more', cves: ['CVE-2026-1111', 'CVE-2026-11112'] },
    ...more,
  });
const withFlaw = (more = {}) =>
  reportOf([cluster(), web, old, pool('new', 0)], { findings: [findingOn(old), flawOn(web, more), findingOn(web)] });
const note = (code, more = {}) => ({ account: PLACE.account, region: PLACE.region, code, text: 'Why.', ...more });
const statesOf = (report) => complianceOf(report).map(({ state }) => state);

test.each(FORMATS)('%s puts a flaw before an overdue pool, with every id', (format) => {
  const findings = render(format, withFlaw()).replace(/^[^]*<section id="findings"/, '');
  expect(findings).toMatch(/exposed to CVE-2026-1111 and 1 more[^]*Also CVE-2026-11112\.[^]*90 days behind/);
});

test.each(['table', 'markdown'])('%s gives a pool its command once, whichever finding is snoozed', (format) => {
  for (const report of [withFlaw(), withFlaw({ snoozed: SNOOZED })]) {
    expect(render(format, report).match(/--nodegroup-name web/g)).toHaveLength(1);
  }
});

test('a different fix is not dropped', () => {
  expect(render('table', withFlaw({ fix: 'Rebuild it.', fixKind: 'advice' }))).toMatch(/Rebuild it[^]*-name web/);
});

test('the table makes one item of a pool that has a flaw and is behind', () => {
  const [items] = renderTable(withFlaw(), { width: Infinity, colour: false }, { all: true }).split('\nSummary');
  expect(items.match(/^(CRITICAL|INFO| {2}also).*/gm)).toEqual([
    'CRITICAL  prod nodegroup/web · eu-west-1 · ami-vulnerable',
    '  also    prod nodegroup/web · eu-west-1 · ami-behind',
    'CRITICAL  prod nodegroup/old · eu-west-1 · ami-behind',
  ]);
});

test('a pool with a flaw counts once against the share, snoozed or not', () => {
  expect(statesOf(withFlaw())).toEqual(['critical', 'critical', 'within']);
  expect(statesOf(withFlaw({ snoozed: SNOOZED }))).toEqual(['snoozed', 'critical', 'within']);
  expect(shareOf(complianceOf(withFlaw())).sentence).toBe('1 of 3 node pools is within patch policy.');
  expect(statesOf(reportOf([web], { findings: [flawOn(web), findingOn(web, END_OF_LIFE)] }))).toEqual(['ended']);
});

describe('with a feed down', () => {
  const feeds = [{ feed: 'amazonLinux', failure: 'the feed answered HTTP 503' }] as const;
  const notes = [note(FLAW_NOTE.unchecked)];

  test('the share is what it was, and the conclusion is not green', () => {
    const report = reportOf([cluster(), pool('new', 0)], { feeds, notes });
    expect(statesOf(report)).toEqual(['within']);
    expect(conclusionOf(report)).toEqual({ tone: 'warning', text: expect.stringMatching(/Flaws were not checked\.$/) });
    expect(render('html', report)).toMatch(/class="blind"[^]*Every other check that ran/);
  });

  test.each(FORMATS)('%s says so, and why', (format) => {
    const text = render(format, reportOf([cluster(), web], { feeds, notes }));
    expect(text).toContain('Flaws were not checked.');
    expect(text).toContain('Data on flaws: not read, since the feed answered HTTP 503.');
  });
});

test('a flaw that no release fixes keeps the conclusion from being green', () => {
  const notes = [note(FLAW_NOTE.unfixed, { names: ['CVE-2026-1111'] })];
  expect(conclusionOf(reportOf([cluster(), pool('new', 0)], { notes }))).toEqual({
    tone: 'warning',
    text: expect.stringContaining('CVE-2026-1111, with no known fixed image'),
  });
});

test('feeds are named only where their ages differ', () => {
  const now = '2026-07-20T12:00:00Z';
  const fresh = { feed: 'amiChangelog', readAt: '2026-07-20T12:00:02Z' } as const;
  const stale = { feed: 'amazonLinux', readAt: '2026-07-20T08:54:30Z', failure: 'the feed timed out' } as const;
  expect(feedAges([], now)).toBeUndefined();
  expect(feedAges([fresh, { ...fresh, feed: 'amazonLinux' }], now)).toBe('Data on flaws: less than a minute old.');
  expect(feedAges([fresh, stale], now)).toBe(
    "Data on flaws: less than a minute old (the EKS AMI changelog); 3h5m old, since the feed timed out (Amazon Linux's advisories).",
  );
});

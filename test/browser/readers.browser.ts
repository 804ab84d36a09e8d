/** Both pages as an auditor or a manager meets them: on a phone, on a desktop and on paper. */
import axe from 'axe-core';
import { historyHtml } from '../../lib/history/report/html';
import { closeRecorders, recorder } from '../history/recorder';
import { cluster, findingOn, fleetOf, organizationOf, POLICY, pool, reportOf, SNOOZED } from '../scan/report/reports';
import { NEWEST, OLD } from '../watch/functions/fleets';
import { usePages } from './pages';

const { open } = usePages();
afterAll(closeRecorders);

const SCREENS = [
  ['a phone', { viewport: { width: 390, height: 700 } }],
  ['a desktop', { viewport: { width: 1280, height: 800 } }],
] as const;
const rows = (page, id = 'findings') => page.locator(`#${id} tbody tr:visible`);
const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, ' ');

const LAX = { ...POLICY, warnAfterDays: 365, criticalAfterDays: 400 };
const gpus = Array.from({ length: 8 }, (_, i) => pool(`gpu-${i}`, 300 - i, { policy: LAX, overrides: [0] }));
const [web, frozen] = [pool('web', 70, { tags: { team: 'checkout' } }), pool('frozen', 45)];
const excepted = reportOf([cluster(), web, frozen, ...gpus], {
  findings: [findingOn(web), findingOn(frozen, { snoozed: SNOOZED }), ...gpus.map((gpu) => findingOn(gpu))],
  overrides: [{ match: 'resource nodegroup/gpu-*', ...LAX, reason: 'The driver is certified once a year' }],
  snoozes: [{ match: 'resource nodegroup/frozen', ...SNOOZED }],
});

async function auditPage() {
  const overrides = [
    { match: { resource: 'nodegroup/gpu' }, warnAfterDays: 365, criticalAfterDays: 400, reason: 'Certified yearly' },
  ];
  const record = await recorder({ overrides });
  const [web] = ['web', 'batch', 'gpu'].map((name) => record.prod.addNodegroup(name, { releaseVersion: OLD }));
  for (const day of ['07-14', '07-15']) await record.scan(day);
  web.releaseVersion = NEWEST;
  for (const day of ['07-19', '07-20']) await record.scan(day);
  const history = await record.history();
  const pools = history.episodes.map((episode) => ({ ...episode, from: episode.firstSeenAt, days: 6 }));
  const flaws = [{ id: 'CVE-2026-99001', reasons: ['exploited' as const], pools, longestDays: 6, open: pools.length }];
  return historyHtml({ ...history, flaws });
}

describe.each(SCREENS)('on %s', (_, screen) => {
  test('each exception has its reason and its pools, and each pool its own policy', async () => {
    const page = await open(excepted, screen);
    const [override, snooze] = await Promise.all((await rows(page, 'exceptions').all()).map(textOf));
    expect(override).toMatch(/certified once a year.*nodegroup\/gpu-0.*300 days behind.*4 more resources/);
    expect(snooze).toMatch(/until 2027-02-01.*Replaced in January.*nodegroup\/frozen/);
    expect(await textOf(page.locator('.share'))).toContain('8 of those within policy have an override');
    const entry = (name) => textOf(rows(page, 'inventory').filter({ hasText: name }));
    expect(await entry('gpu-0')).toMatch(/warning 365, critical 400.*Override: The driver/);
    expect(await entry('checkout')).toContain('warning 30, critical 60');
  });

  test('a scan that could not have seen an end of life gives no share', async () => {
    const page = await open(
      reportOf([cluster(), pool('al2', 0, { amiType: 'AL2_x86_64' })], { checks: ['ami-behind'] }),
      screen,
    );
    expect(await textOf(page.locator('.share'))).not.toContain('100%');
    expect(await textOf(page.locator('.alert'))).toContain('Only some checks ran: ami-behind');
    expect(await page.locator('html.blind').count()).toBe(1);
  });

  test('a STANDARD policy ends at standard support, and an overdue deadline is the next one', async () => {
    const dates = { endOfStandardSupport: '2026-07-10', endOfExtendedSupport: '2027-07-10' };
    const page = await open(
      reportOf([cluster({ ...dates, upgradePolicy: 'STANDARD' }), cluster({ ...dates, cluster: 'dev' })]),
      screen,
    );
    const [forced, extended] = await Promise.all((await page.locator('#deadlines li:not(.axis)').all()).map(textOf));
    expect(forced).toMatch(/STANDARD policy prod.*10 days ago: EKS may force an upgrade/);
    expect([forced, extended].map((lane) => lane.includes('2027-07-10'))).toEqual([false, true]);
    expect(await textOf(page.locator('.summary'))).toMatch(/Next deadline 10 days overdue/i);
  });

  test('after Back, the rows are those that the filters choose', async () => {
    const page = await open(fleetOf(60), screen);
    await page.getByLabel('Search findings').fill('prod-1');
    await page.locator('#findings').getByLabel('Filter by severity').selectOption({ index: 1 });
    const chosen = await rows(page).allTextContents();
    await page.goto('about:blank');
    await page.goBack();
    await page.locator('#findings output', { hasText: 'match' }).waitFor();
    expect(await page.getByLabel('Search findings').inputValue()).toBe('prod-1');
    expect(await rows(page).allTextContents()).toEqual(chosen);
  });

  test.each(['nodegroup/web', 'team=checkout', 'checkout'])('a search finds %s', async (words) => {
    const page = await open(excepted, screen);
    for (const id of ['findings', 'inventory']) {
      await page.getByLabel(`Search ${id}`).fill(words);
      expect(await rows(page, id).locator('.place').allTextContents()).toEqual([expect.stringContaining('web')]);
    }
  });

  test('the counts of a histogram show, and add up to its pools', async () => {
    const figure = (await open(fleetOf(300), screen)).locator('#behind figure').first();
    const counts = await figure.locator('.spread small:visible').allInnerTexts();
    expect(await figure.locator('figcaption b').innerText()).toBe(
      `${counts.reduce((sum, count) => sum + Number(count), 0)} pools`,
    );
  });

  test('"Show more" hands the focus to the first new row, also when it goes away', async () => {
    const page = await open(fleetOf(60), screen);
    await page.locator('#findings .more').press('Enter');
    expect(await page.locator('#findings .more').isHidden()).toBe(true);
    expect(await page.locator(':focus').textContent()).toBe(await rows(page).nth(25).textContent());
  });

  test('a printout has the folded sections, and names the filter in force', async () => {
    const page = await open(excepted, screen);
    await page.getByLabel('Search findings').fill('gpu');
    const [folded, filter] = [page.locator('#exceptions li', { hasText: 'gpu-7' }), page.locator('#findings .filter')];
    expect([await folded.isVisible(), await filter.isVisible()]).toEqual([false, false]);
    // What a browser does that cannot open a fold by its style alone.
    await page.evaluate(`dispatchEvent(new Event('beforeprint'))`);
    await page.emulateMedia({ media: 'print' });
    expect(await folded.isVisible()).toBe(true);
    expect(await filter.innerText()).toBe('Filtered by search “gpu”: 8 of 10 rows are shown.');
    await page.evaluate(`dispatchEvent(new Event('afterprint'))`);
    expect(await page.locator('details[open]').count()).toBe(0);
  });

  test('the audit has its chart and each of its parts, and does not scroll sideways', async () => {
    const page = await open(await auditPage(), screen);
    expect((await page.locator('#share svg').boundingBox()).width).toBeGreaterThan(250);
    expect(await textOf(page.locator('#patching'))).toMatch(/Late patches.*web/);
    expect(await textOf(page.locator('#flaws'))).toMatch(/CVE-2026-99001.*6 days/);
    expect(await textOf(page.locator('#exceptions'))).toMatch(/Certified yearly.*nodegroup\/gpu/);
    expect(await textOf(page.locator('#gaps'))).toContain('2026-07-16 to 2026-07-18');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(screen.viewport.width);
  });
});

test.each([
  ...SCREENS.map(([name, screen]) => [name, screen, 'screen']),
  ['a dark desktop', { colorScheme: 'dark' }, 'screen'],
  ['paper', { viewport: { width: 1000, height: 1400 } }, 'print'],
])('axe finds no fault in either page on %s', async (_, screen, media) => {
  for (const report of [excepted, organizationOf(5), await auditPage()]) {
    const page = await open(report, screen);
    await page.emulateMedia({ media });
    await page.evaluate(`document.querySelectorAll('details').forEach((details) => (details.open = true))`);
    await page.evaluate(axe.source);
    const { violations, passes } = await page.evaluate('axe.run({ preload: false })');
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect(passes.length).toBeGreaterThan(20);
  }
});

import { renderHtml } from '../../lib/scan/report/html';
import { runCli } from '../cli/run';
import { accountServices, SAMPLE_DATE, sampleAccount } from '../sandbox/account';
import { serve } from '../sandbox/server';
import { cluster, fleetOf, organizationOf, PLACE, pool, reportOf, reportSaying } from '../scan/report/reports';
import { usePages } from './pages';

const { open, openUnwatched } = usePages();

const small = reportOf([cluster(), pool('a', 9), pool('b', 100), pool('c', 31, { region: 'us-east-1' })]);
const rows = (page) => page.locator('#findings tbody tr:visible');
const names = async (page) =>
  (await rows(page).locator('.place b').allTextContents()).map((name) => name.at(-1)).join('');
const heading = (page, name) => page.locator('#findings').getByRole('button', { name });

test("the built CLI's page runs its script, and copies a command as the JSON gives it", async () => {
  const server = await serve(accountServices(sampleAccount()));
  const scan = (format) => runCli(['scan', '--format', format], { endpoint: server.url, now: SAMPLE_DATE });
  const [html, json] = await Promise.all([scan('html'), scan('json')]).finally(() => server.close());
  const page = await open(html.stdout, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.getByRole('button', { name: 'Copy' }).first().click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  const { fix } = JSON.parse(json.stdout).findings.find(({ fixKind }) => fixKind === 'command');
  expect(await page.evaluate('navigator.clipboard.readText()')).toBe(fix);
});

test('without a clipboard, the command is selected', async () => {
  const page = await open(small);
  await page.evaluate('delete Navigator.prototype.clipboard');
  await page.getByRole('button', { name: 'Copy' }).first().click();
  expect(await page.evaluate('String(getSelection())')).toBe(small.findings[0].fix);
});

test('findings sort by number and by name, both ways, from the keyboard', async () => {
  const page = await open(small);
  const orders = [];
  for (const name of ['Days', 'Days', 'Where', 'Where', 'Severity']) {
    await heading(page, name).press('Enter');
    orders.push(await names(page));
  }
  expect(orders).toEqual(['bca', 'acb', 'abc', 'cba', 'bca']);
  expect(await page.locator('#findings [aria-sort=descending]').allTextContents()).toEqual(['Severity']);
});

test('search words and menus narrow the findings together', async () => {
  const page = await open(small);
  await page.locator('#findings').getByLabel('Filter by region').selectOption('eu-west-1');
  expect(await names(page)).toBe('ba');
  await page.getByLabel('Search findings').fill('PROD  critical');
  expect(await names(page)).toBe('b');
  await page.getByLabel('Search findings').fill('absent');
  expect(await page.locator('#findings output').textContent()).toBe('0 of 3 match');
});

test('an account that is chosen in its row or in any menu narrows every table', async () => {
  const page = await open(organizationOf(6));
  const accountsIn = async (id) => [
    ...new Set((await page.locator(`#${id} tbody tr:visible .place`).allTextContents()).join().match(/team-\d/g)),
  ];
  await page.locator('#accounts').getByRole('link', { name: 'team-2' }).click();
  expect([await accountsIn('findings'), await accountsIn('inventory')]).toEqual([['team-2'], ['team-2']]);
  const menu = page.locator('#inventory').getByLabel('Filter by account');
  await menu.selectOption({ label: 'team-5 (100000000005)' });
  expect([await accountsIn('findings'), await accountsIn('unchecked')]).toEqual([[], ['team-5']]);
  await menu.selectOption('');
  expect(await accountsIn('findings')).toHaveLength(4);
});

test('3,000 groups come a page at a time, and search, sort and print reach them all', async () => {
  const report = fleetOf(3000);
  const page = await open(report);
  expect(await rows(page).count()).toBe(25);
  await page.locator('#findings .more').click();
  expect(await rows(page).count()).toBe(100);
  await page.locator('#findings th.number button').dblclick();
  expect(await rows(page).first().locator('.number').innerText()).toBe('6');
  await page.locator('#findings input').fill('workers-2998');
  expect(await rows(page).count()).toBe(1);
  await page.locator('#findings input').fill('ami-end-of-life');
  await page.emulateMedia({ media: 'print' });
  expect(await rows(page).count()).toBe(report.findings.filter(({ check }) => check === 'ami-end-of-life').length);
});

test('with scripts off every row shows, and no dead control', async () => {
  const report = fleetOf(60);
  const page = await open(report, { javaScriptEnabled: false });
  expect(await rows(page).count()).toBe(report.findings.length);
  expect(await page.locator(':is(button, input, select):visible').count()).toBe(0);
});

test('hostile names stay text', async () => {
  const name = '"><img src=x onerror=alert(1)><script>alert(2)</script>';
  const page = await open(reportSaying(name));
  expect(await page.locator('body img, body script').count()).toBe(0);
  expect(await page.locator('.command code').textContent()).toBe(name);
  expect(await page.title()).toContain(name);
});

test('the page refuses to load anything, even a file beside it', async () => {
  const { page, problems } = await openUnwatched(renderHtml(small).replace('<main>', '<main><img src="beside.png">'));
  await page.context().close();
  expect(problems).toEqual([expect.stringMatching(/Content Security Policy/)]);
});

test.each([320, 390, 830])('nothing scrolls sideways at %i pixels', async (width) => {
  for (const report of [fleetOf(60), reportSaying('w'.repeat(100))]) {
    const page = await open(report, { viewport: { width, height: 700 } });
    await page.evaluate(`document.querySelectorAll('details').forEach((details) => (details.open = true))`);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
  }
});

/** The colour of each element's text and of what lies behind it, as red, green and blue. */
const coloursOf = (page) =>
  page.evaluate(() => {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    const paint = (...layers) => {
      for (const layer of layers) Object.assign(canvas, { fillStyle: layer }).fillRect(0, 0, 1, 1);
      return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
    };
    const behind = (node) =>
      node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : ['#fff'];
    return [...document.querySelectorAll('body *')]
      .filter((node) => node.checkVisibility())
      .map((node) => ({
        text: [...node.childNodes].find((child) => child instanceof Text)?.textContent.trim(),
        ink: paint(getComputedStyle(node).color),
        paper: paint(...behind(node)),
      }));
  });

function contrast({ ink, paper }) {
  const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const [a, b] = [ink, paper].map(([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05);
  return Math.max(a, b) / Math.min(a, b);
}

test.each([
  ['light', 'screen'],
  ['dark', 'screen'],
  ['dark', 'print'],
])('all text has a contrast of 4.5 to 1 in %s mode on %s', async (colorScheme, media) => {
  for (const report of [fleetOf(14), { ...fleetOf(60), unchecked: [] }, reportOf([cluster(), pool('a', 0)])]) {
    const page = await open(report);
    await page.emulateMedia({ colorScheme, media });
    const texts = (await coloursOf(page)).filter(({ text }) => text);
    expect(texts.filter((colours) => contrast(colours) < 4.5)).toEqual([]);
    expect(texts[0].paper[0] < 128).toBe(colorScheme === 'dark' && media === 'screen');
  }
});

test('only a scan that saw everything has any green', async () => {
  const isGreen = ([r, g, b]) => g > r + 30 && g > b + 30;
  const hasGreen = async (report) =>
    (await coloursOf(await open(report))).some(({ ink, paper }) => [ink, paper].some(isGreen));
  const healthy = [cluster(), pool('a', 0)];
  const unchecked = [{ account: PLACE.account, region: 'us-east-2', reason: 'denied' }];
  expect(await hasGreen(reportOf(healthy))).toBe(true);
  expect(await hasGreen(reportOf(healthy, { unchecked }))).toBe(false);
  expect(await hasGreen(reportOf([]))).toBe(false);
});

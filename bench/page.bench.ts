/** The page of a scan with 10,000 pools, in Chromium. Each time runs until the browser has drawn the result. */
import { renderHtml } from '../lib/scan/report/html';
import { startChromium } from '../test/browser/chromium';
import { organizationOf } from '../test/scan/report/reports';
import { figure, median } from './measure';

const RUNS = 5;
const MOST_MS = { load: 5000, filter: 500 };

const DRAWN = 'new Promise((done) => requestAnimationFrame(() => setTimeout(done)))';
const choosing = (control: string, value: string) => `(async () => {
  const [control, start] = [document.querySelector('#inventory ${control}'), performance.now()];
  control.value = '${value}';
  control.dispatchEvent(new Event('input', { bubbles: true }));
  await ${DRAWN};
  return performance.now() - start;
})()`;

const STEPS = {
  'a search that keeps one row': choosing('input', 'workers-9998'),
  'clearing that search': choosing('input', ''),
  'choosing an account, in every table': choosing('[name=account]', '100000000500'),
  'choosing any account again': choosing('[name=account]', ''),
};

async function main() {
  const html = renderHtml(organizationOf(1002));
  const browser = await startChromium();
  const runs: number[][] = [];
  try {
    for (let run = 0; run < RUNS; run++) {
      const { page, problems } = await browser.open(html);
      const times = [await page.evaluate<number>(`${DRAWN}.then(() => performance.now())`)];
      for (const step of Object.values(STEPS)) times.push(await page.evaluate<number>(step));
      const count = await page.locator('#inventory output').textContent();
      if (problems.length > 0 || count !== '11,000 in all')
        throw new Error(`The page is wrong: ${problems[0] ?? count}`);
      runs.push(times);
      await page.context().close();
    }
  } finally {
    await browser.close();
  }
  [`loading ${(html.length / 1e6).toFixed(1)} MB`, ...Object.keys(STEPS)].forEach((name, i) => {
    const [ms, most] = [median(runs.map((times) => times[i])), i === 0 ? MOST_MS.load : MOST_MS.filter];
    figure(name, `${ms.toFixed(0)} ms`, `under ${most} ms`, ms < most);
  });
}

void main();

import { renderHtml } from '../../lib/scan/report/html';
import { startChromium } from './chromium';

/** Starts a browser for a test file. A test fails if any page that it opened had a problem. */
export function usePages() {
  let browser, opened;
  beforeAll(async () => (browser = await startChromium()));
  afterAll(() => browser?.close());
  beforeEach(() => (opened = []));
  afterEach(async () => {
    for (const { page } of opened) await page.context().close();
    expect(opened.flatMap(({ problems }) => problems)).toEqual([]);
  });
  return {
    /** Takes a page, or a scan to make one of. */
    async open(report, options?) {
      opened.push(await browser.open(typeof report === 'string' ? report : renderHtml(report), options));
      return opened.at(-1).page;
    },
    openUnwatched: (html: string) => browser.open(html),
  };
}

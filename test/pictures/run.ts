/** Draws the pictures of the README and the docs from what patchwatch really prints. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { readHistory } from '../../lib/history/history';
import { RecordReader } from '../../lib/history/record/reader';
import { historyHtml } from '../../lib/history/report/html';
import { ok } from '../../lib/model/read';
import { encodeScan, keysOf } from '../../lib/watch/store/record-format';
import { startChromium } from '../browser/chromium';
import { patchwatch } from '../demo/cli';
import { largeFleet } from '../demo/large-fleet';
import { SAMPLE_DATE, SAMPLE_REGIONS, sampleAccount } from '../sandbox/account';
import { loopbackEnv } from '../sandbox/env';
import { serveFlawFeeds } from '../sandbox/flaw-feeds';
import { channelPage } from './slack';

const ROOT = join(__dirname, '../..');
const run = promisify(execFile);

async function reportPage() {
  const feeds = await serveFlawFeeds();
  feeds.kernelFlaw(['CVE-2026-99001'], '20260714').bottlerocketFlaw('CVE-2026-99100', '1.50.0');
  feeds.exploit('CVE-2021-99000', '2021-11-03');
  const settings = { accountName: 'acme-prod', regions: SAMPLE_REGIONS, feeds: feeds.urls };
  const args = ['scan', '--format', 'html', '--fail-on', 'never'];
  return patchwatch(args, { account: sampleAccount(), now: SAMPLE_DATE, settings, offline: false }).finally(
    feeds.close,
  );
}

/** Production's second quarter, from a year of scans. */
async function auditPage() {
  const scans = new Map<string, Buffer>();
  await largeFleet(365, ({ saved }) => scans.set(keysOf(saved.report.generatedAt).scan, encodeScan(saved)));
  const reader = new RecordReader({
    name: 'the record',
    keys: [...scans.keys()],
    read: async (key) => ok(scans.get(key)!),
  });
  const question = { since: '2026-04-01', until: '2026-06-30', scope: { tags: { env: ['prod'] } } };
  return historyHtml(await readHistory(reader, SAMPLE_DATE, question));
}

async function demoPayloads() {
  const args = ['--import', 'tsx', 'test/demo/run.ts', '--json'];
  const { stdout } = await run(process.execPath, args, { cwd: ROOT, env: loopbackEnv() });
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

async function main() {
  const [html, payloads] = [await reportPage(), await demoPayloads()];
  const browser = await startChromium();
  const pathOf = (name: string) => join(ROOT, 'docs/images', name);
  try {
    const report = await browser.open(html, { viewport: { width: 1100, height: 800 } });
    const { y, height } = await report.page.locator('#findings tbody tr').first().boundingBox();
    const clip = { x: 0, y: 0, width: 1100, height: y + height };
    await report.page.screenshot({ path: pathOf('report.png'), fullPage: true, clip });

    const channel = await browser.open(channelPage([payloads[0], payloads[3], payloads[4]]), {
      viewport: { width: 760, height: 100 },
    });
    await channel.page.screenshot({ path: pathOf('slack.png'), fullPage: true });

    const audit = await browser.open(await auditPage(), { viewport: { width: 1100, height: 900 } });
    await audit.page.screenshot({ path: pathOf('audit.png') });

    const problems = [...report.problems, ...channel.problems, ...audit.problems];
    if (problems.length > 0) throw new Error(problems.join('\n'));
  } finally {
    await browser.close();
  }
  console.log('Wrote report.png, slack.png and audit.png in docs/images');
}

void main();

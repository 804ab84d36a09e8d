/** Draws the README's pictures from what the built CLI and the demo really print. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startChromium } from '../browser/chromium';
import { patchwatch } from '../demo/cli';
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

    const channel = await browser.open(channelPage([...payloads.slice(0, 2), payloads[3]]), {
      viewport: { width: 760, height: 100 },
    });
    await channel.page.screenshot({ path: pathOf('slack.png'), fullPage: true });

    const problems = [...report.problems, ...channel.problems];
    if (problems.length > 0) throw new Error(problems.join('\n'));
  } finally {
    await browser.close();
  }
  console.log('Wrote docs/images/report.png and docs/images/slack.png');
}

void main();

/** Writes a large fleet's record, and all that people would read of it, into a folder. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { renderHtml } from '../../lib/scan/report/html';
import { renderTable } from '../../lib/scan/report/table';
import { renderAlert } from '../../lib/watch/delivery/slack/render';
import { encodeScan, keysOf } from '../../lib/watch/store/record-format';
import { largeFleet } from '../demo/large-fleet';
import { channelPage } from './slack';

const [folder, days = '365'] = process.argv.slice(2);
if (!folder || !(Number(days) <= 365)) {
  console.error('Usage: npm run fleet -- FOLDER [DAYS, at most 365]');
  process.exit(2);
}

function write(name: string, content: string | Buffer) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

async function main() {
  const posted = [];
  let last;
  await largeFleet(Number(days), ({ scan, saved, alerts }) => {
    write(`record/${keysOf(saved.report.generatedAt).scan}`, encodeScan(saved));
    posted.push(...alerts);
    last = scan.report;
  });
  write('scan.json', JSON.stringify(last));
  write('scan.txt', renderTable(last, { width: 100, colour: false }));
  write('scan.html', renderHtml(last));
  write('alerts.json', JSON.stringify(posted));
  write('slack.html', channelPage(posted.slice(-8).map(renderAlert)));
  console.log(
    `Wrote scan.txt, scan.html and slack.html. For the audit, run: patchwatch history ${join(folder, 'record')}`,
  );
}

void main();

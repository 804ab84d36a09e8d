/** The whole `patchwatch history` process on a record of 3,000 node groups, from a folder. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { decodeScan } from '../lib/history/record/decode';
import { findingId, type Finding } from '../lib/model/finding';
import { HOUR } from '../lib/model/time';
import { encodeScan, keysOf, type SavedScan } from '../lib/watch/store/record-format';
import { SAMPLE_DATE } from '../test/sandbox/account';
import { loopbackEnv } from '../test/sandbox/env';
import { figure } from './measure';
import { runNode, seconds } from './process';

const GROUPS = 3000;
const SCANS = 1600;
/** Each group is overdue for 10 days in every 100, and then patched. */
const [OVERDUE, CYCLE] = [40, 400];
const MOST_MEGABYTES = 400;

const fixture = join(__dirname, '../test/data/record-v1/2026-07-20T12-00-00.000Z.json.gz');
const model = decodeScan(readFileSync(fixture)) as SavedScan;
const finding = model.report.findings.find(({ snoozed }) => !snoozed)!;
const item = model.report.inventory.find(({ resource }) => resource === finding.resource)!;

function scanNumber(n: number): SavedScan {
  const generatedAt = new Date(SAMPLE_DATE.getTime() - (SCANS - n) * 6 * HOUR).toISOString();
  const inventory = Array.from({ length: GROUPS }, (_, i) => ({
    ...item,
    resource: `nodegroup/group-${i}`,
    current: `release-${Math.floor((n + i + CYCLE - OVERDUE) / CYCLE)}`,
  }));
  const findings = inventory.flatMap(({ resource, current }, i): Finding[] =>
    (n + i) % CYCLE < OVERDUE ? [{ ...finding, resource, current, id: findingId(inventory[i], finding.check) }] : [],
  );
  const judged = inventory.flatMap((group) => model.report.checks.map((check) => findingId(group, check)));
  return { ...model, finishedAt: generatedAt, judged, report: { ...model.report, generatedAt, inventory, findings } };
}

async function main() {
  const folder = mkdtempSync(join(tmpdir(), 'patchwatch-record-'));
  try {
    let written = 0;
    for (const count of [SCANS / 4, SCANS]) {
      for (; written < count; written++) {
        const saved = scanNumber(written);
        writeFileSync(join(folder, basename(keysOf(saved.finishedAt).scan)), encodeScan(saved));
      }
      const cli = join(__dirname, '../dist/cli/patchwatch.mjs');
      const run = await runNode([cli, 'history', folder, '--format', 'json'], loopbackEnv());
      const { scans, episodes, timeToPatch } = JSON.parse(run.stdout);
      if (scans.count !== count || timeToPatch.days.median !== OVERDUE / 4) throw new Error('The history is wrong');
      const result = `${run.megabytes.toFixed(0)} MB, ${seconds(run.cpu)} of CPU, ${episodes.length} episodes`;
      figure(`${count} scans`, result, `under ${MOST_MEGABYTES} MB`, run.megabytes < MOST_MEGABYTES);
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

void main();

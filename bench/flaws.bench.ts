/** What ami-vulnerable adds to the whole `patchwatch scan` process on 200 groups, with feeds of the real size. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serveFlawFeeds, updateinfo } from '../test/sandbox/flaw-feeds';
import { fleetOf, GROUPS_A_CLUSTER, LATENCY, REGIONS, serveFleet } from './fleets';
import { largeFeeds } from './large-feeds';
import { figure, median } from './measure';
import { runScan, seconds } from './process';

const CLUSTERS = 20;
const N = CLUSTERS * GROUPS_A_CLUSTER;
const [REGION] = REGIONS;

async function main() {
  const feeds = await serveFlawFeeds(largeFeeds());
  const server = await serveFleet(fleetOf(CLUSTERS, [REGION]));
  const home = mkdtempSync(join(tmpdir(), 'patchwatch-bench-'));
  const config = join(home, 'patchwatch.yaml');
  writeFileSync(config, JSON.stringify({ feeds: feeds.urls }));
  const scan = (checks: string, env = {}) =>
    runScan(server.url, ['--config', config, '--region', REGION, '--checks', checks], env);
  const withFlaws = () => scan('ami-behind,ami-vulnerable', { PATCHWATCH_OFFLINE: '', XDG_CACHE_HOME: home });
  try {
    const cold = await withFlaws();
    const size = Math.round(updateinfo(feeds.core).length / 2 ** 20);
    console.log(
      `       Cold, with ${size} MB of advisories: ${seconds(cold.cpu)} of CPU, ${Math.round(cold.megabytes)} MB`,
    );
    feeds.requests.length = 0;
    const [plain, warm] = [[], []] as (typeof cold)[][];
    for (let run = 0; run < 9; run++) {
      plain.push(await scan('ami-behind'));
      warm.push(await withFlaws());
    }
    if (warm.some(({ report }) => report.findings.length !== 2 * N)) throw new Error('A scan missed some of the flaws');

    const [without, added] = [plain, warm].map((runs) => median(runs.map(({ wall }) => wall)));
    const share = added / without - 1;
    const result = `${seconds(added)} against ${seconds(without)}, or ${Math.round(share * 100)}% more`;
    figure(`A warm cache, at ${LATENCY} ms a call`, result, 'at most 25% more', share <= 0.25);
    figure('Requests to the feeds', `${feeds.requests.length}`, 'none', feeds.requests.length === 0);
  } finally {
    await Promise.all([feeds.close(), server.close()]);
    rmSync(home, { recursive: true });
  }
}

void main();

import type { Config } from '../../config/config';
import type { FlawData } from '../../cve/data';
import { firstFixes, isAnswered } from '../../cve/first-fixes';
import { insistOn } from '../../cve/read/insist';
import { readAllAdvisories, readLines } from '../../cve/read/lines';
import { RELEASES_FORMATS } from '../../cve/report/releases';
import type { FeedReader } from '../../feeds/feed';
import type { Fleet } from '../../model/fleet';
import { eachAccount } from '../../scan/accounts';
import { AMI_TYPES } from '../../scan/ami/types';
import { EXPOSURE_NEEDS, exposureReport } from '../../scan/exposure';
import { accountsExposure, fleetsIn } from '../../scan/exposure/accounts';
import { EXPOSURE_FORMATS } from '../../scan/exposure/report/formats';
import { statusOf, type ExposureReport } from '../../scan/exposure/result';
import { readFleet } from '../../scan/fleet';
import { readFleetFlaws } from '../../scan/fleet/flaws';
import { requireMatch } from '../../scan/match';
import { poolsOf } from '../../scan/pools';
import { EXIT } from '../exit';
import { openCliFeeds } from '../feeds';
import { configOf, selectFleet, type Selection, type SelectionFlags } from '../selection';
import { interruptible, print, screenOf, showProgress } from '../terminal';
import { parseIds } from './ids';

export interface CveFlags extends SelectionFlags {
  readonly releases?: boolean;
  readonly refresh?: boolean;
  readonly format: keyof typeof EXPOSURE_FORMATS;
}

function readerFor(ids: readonly string[], config: Config, { refresh }: CveFlags, signal: AbortSignal): FeedReader {
  const fresh = openCliFeeds(config, { signal, refresh: true });
  return refresh ? fresh : insistOn(ids, { cached: openCliFeeds(config, { signal }), fresh }, config.feeds, new Date());
}

async function listReleases(ids: readonly string[], flags: CveFlags): Promise<number> {
  const config = configOf(flags);
  const now = new Date();
  showProgress('Reading the advisories…');
  const lines = await interruptible((signal) =>
    readLines(readerFor(ids, config, flags, signal), config.feeds, { ids, amiTypes: AMI_TYPES, now }),
  );
  const report = firstFixes(lines, ids, config.cveWatch, now);
  print(RELEASES_FORMATS[flags.format](report, screenOf()));
  return isAnswered(report) ? EXIT.ok : EXIT.unchecked;
}

async function readExposure(
  ids: readonly string[],
  flags: CveFlags,
  { watched, ...selection }: Selection,
  signal: AbortSignal,
): Promise<ExposureReport> {
  const { config } = selection;
  const question = { ids, config, clusterPattern: flags.cluster?.join(','), now: new Date() };
  const options = { ...selection, signal, onProgress: showProgress };
  const wanted = { needs: EXPOSURE_NEEDS };
  const readFlaws = (fleets: readonly Fleet[]): Promise<FlawData> => {
    showProgress('Reading the advisories…');
    const reader = readerFor(ids, config, flags, signal);
    // Without a pool, the advisories still tell a real id from a misspelt one.
    return fleets.some((fleet) => poolsOf(fleet).length > 0)
      ? readFleetFlaws(fleets, reader, config.feeds)
      : readAllAdvisories(reader, config.feeds);
  };

  if (watched) {
    const { list, results } = await eachAccount({ ...options, ...watched }, async (account, read) => ({
      account,
      read: await read(wanted),
    }));
    return accountsExposure(list, results, await readFlaws(fleetsIn(results)), question);
  }
  const fleet = await readFleet(options, wanted);
  requireMatch(fleet, flags.cluster);
  return exposureReport(fleet.account, [fleet], await readFlaws([fleet]), question);
}

async function listPools(ids: readonly string[], flags: CveFlags): Promise<number> {
  const selection = await selectFleet(flags);
  showProgress('Scanning…');
  const report = await interruptible((signal) => readExposure(ids, flags, selection, signal));
  print(EXPOSURE_FORMATS[flags.format](report, screenOf()));
  const statuses = report.cves.map((flaw) => statusOf(flaw, report));
  if (statuses.includes('exposed')) return EXIT.findings;
  return statuses.includes('unknown') ? EXIT.unchecked : EXIT.ok;
}

export function runCve(words: readonly string[], flags: CveFlags): Promise<number> {
  return (flags.releases ? listReleases : listPools)(parseIds(words), flags);
}

import { currentRegion, useProfile } from '../../aws/profile';
import { withDefaults, type Config } from '../../config/config';
import { loadSettings } from '../../config/load';
import { checkFix, clusterPatternFix, regionFix } from '../../config/names';
import { ALL_CHECK_IDS } from '../../pins/check-ids';
import { scan } from '../../scan';
import { CHECK_IDS } from '../../scan/checks';
import { SCAN_FORMATS, type ScanFormat } from '../../scan/report/formats';
import { nothingSeen } from '../../scan/report/summary';
import { exitCodeFor, type FailOn } from '../exit';
import { refuseBad } from '../refuse';
import { interruptible, print, printNotice, screenOf, showProgress } from '../terminal';

export interface ScanFlags {
  readonly region?: readonly string[];
  readonly cluster?: readonly string[];
  readonly checks?: readonly string[];
  readonly format: ScanFormat;
  readonly failOn: FailOn;
  readonly config?: string;
  readonly profile?: string;
}

async function regionsFor({ region }: ScanFlags, config: Config): Promise<readonly string[] | 'all'> {
  if (region === undefined) return config.regions ?? [await currentRegion()];
  if (region.join() === 'all') return 'all';
  refuseBad('--region', region, regionFix);
  return region;
}

export async function runScan(options: ScanFlags): Promise<number> {
  const { cluster, checks, format } = options;
  refuseBad('--checks', checks, (id) => checkFix(id, CHECK_IDS));
  refuseBad(
    '--cluster',
    cluster,
    (glob) => clusterPatternFix(glob) && 'Use one cluster name, with * and ? as wildcards.',
  );
  const config = withDefaults(loadSettings(options.config, ALL_CHECK_IDS));
  await useProfile(options.profile);
  const regions = await regionsFor(options, config);

  showProgress('Scanning…');
  const { report } = await interruptible((signal) =>
    scan({ config, regions, cluster, checks, now: new Date(), signal, onProgress: showProgress }),
  );

  print(SCAN_FORMATS[format](report, screenOf()));
  const nothing = nothingSeen(report);
  if (nothing && format !== 'table') printNotice(nothing);
  return exitCodeFor(report, options.failOn);
}

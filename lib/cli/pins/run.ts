import { withDefaults, type Config } from '../../config/config';
import { loadSettings } from '../../config/load';
import { oneRegionFix } from '../../config/names';
import { chooseFrom } from '../../config/suggest';
import { UserError } from '../../model/errors';
import { checkPins } from '../../pins';
import { ALL_CHECK_IDS } from '../../pins/check-ids';
import { renderPinsGithub } from '../../pins/report/github';
import { renderPinsMarkdown } from '../../pins/report/markdown';
import { noPins } from '../../pins/report/summary';
import { renderPinsTable } from '../../pins/report/table';
import type { PinsReport } from '../../pins/result';
import { renderJson } from '../../text/json';
import type { Screen } from '../../text/terminal';
import { exitCodeFor, type FailOn } from '../exit';
import { openCliFeeds } from '../feeds';
import { refuseBad } from '../refuse';
import { print, printNotice, screenOf, showProgress } from '../terminal';

const FORMATS = {
  table: renderPinsTable,
  json: renderJson,
  markdown: renderPinsMarkdown,
  github: renderPinsGithub,
} satisfies Record<string, (report: PinsReport, screen: Screen) => string>;

export interface PinsFlags {
  readonly write?: boolean;
  readonly minor?: boolean;
  readonly wave?: string;
  readonly offline?: boolean;
  readonly exclude?: readonly string[];
  readonly region?: string;
  readonly format: keyof typeof FORMATS;
  readonly failOn: FailOn;
  readonly config?: string;
  readonly profile?: string;
}

/** Loads the AWS SDK, which a repository without AMI or add-on pins never needs. */
async function prepareAws({ region, profile }: PinsFlags, { regions }: Config): Promise<string | undefined> {
  const { currentRegion, useProfile } = await import('../../aws/profile');
  await useProfile(profile);
  return region ?? (regions === 'all' ? undefined : regions?.[0]) ?? currentRegion().catch(() => undefined);
}

function refuseBadWave({ wave, minor }: PinsFlags, { waves = [] }: Config): void {
  const names = waves.map(({ name }) => name);
  if (wave === undefined) return;
  if (!minor) throw new UserError('--wave chooses which clusters take the next minor. Add --minor, or leave it out.');
  if (names.includes(wave)) return;
  const fix = names.length > 0 ? chooseFrom(wave, names) : 'Set rollout.waves, or give a path instead.';
  throw new UserError(`The settings have no wave "${wave}". ${fix}`);
}

export async function runPins(paths: readonly string[], flags: PinsFlags): Promise<number> {
  const { write, minor, wave, offline, exclude, region, format } = flags;
  refuseBad('--region', region, oneRegionFix);
  const config = withDefaults(loadSettings(flags.config, ALL_CHECK_IDS));
  refuseBadWave(flags, config);
  const report = await checkPins({
    ...{ write, minor, wave, offline, exclude, config },
    cwd: process.cwd(),
    paths: paths.length > 0 ? paths : ['.'],
    now: new Date(),
    feeds: openCliFeeds(config),
    region: () => prepareAws(flags, config),
    onProgress: showProgress,
  });

  print(FORMATS[format](report, screenOf()));
  const nothing = noPins(report);
  if (nothing && format === 'json') printNotice(nothing);
  return exitCodeFor(report, flags.failOn);
}

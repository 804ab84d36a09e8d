/** A saved scan. Records outlive releases, so a field may be added but never changed without a new version. */
import { gzipSync } from 'node:zlib';
import type { Config } from '../../config/config';
import { withoutFixParts, type ScanEvidence } from '../../model/scan';
import { isoDay } from '../../model/time';
import type { OpenFinding } from '../alerts/findings';

/** The newest version. A scan without `report.accounts` is saved as version 1, which every release reads. */
export const RECORD_VERSION = 2;

export const SCANS_PREFIX = 'scans/';

/** In memory, `listed` is spelt as version 2 spells it, whatever the version. */
export interface SavedScan extends ScanEvidence {
  readonly recordVersion: 1 | typeof RECORD_VERSION;
  readonly finishedAt: string;
  /** As they stood, less the snoozes that had ended. */
  readonly settings: Pick<Config, 'regions' | 'policy' | 'overrides' | 'snoozes'>;
  /** When each open finding was announced, by id. Absent if the scan's alerts could not be stored or published. */
  readonly announced?: Readonly<Record<string, string>>;
}

export function savedScanOf(
  { report, judged, listed, flapping }: ScanEvidence,
  { regions, policy, overrides, snoozes }: Config,
  finishedAt: Date,
  open: readonly OpenFinding[] | undefined,
): SavedScan {
  const announced = open?.flatMap(({ finding, announced }) => (announced ? [[finding.id, announced.at] as const] : []));
  return {
    recordVersion: report.accounts ? RECORD_VERSION : 1,
    finishedAt: finishedAt.toISOString(),
    settings: {
      regions,
      policy,
      overrides,
      snoozes: snoozes.filter(({ until }) => until > isoDay(report.generatedAt)),
    },
    report: withoutFixParts(report),
    judged,
    listed,
    flapping,
    announced: announced && Object.fromEntries(announced),
  };
}

/** Keys sort by time, and have no colon, which Windows refuses in a file's name. */
export function keysOf(generatedAt: string): { scan: string; page: string } {
  const name = `${generatedAt.slice(0, 7)}/${generatedAt.replaceAll(':', '-')}`;
  return { scan: `${SCANS_PREFIX}${name}.json.gz`, page: `pages/${name}.html` };
}

/** When the scan under a key, or in a copied file, began. */
export function timeOfKey(key: string): string | undefined {
  const [, day, time] = /(\d{4}-\d\d-\d\d)T(\d\d-\d\d-\d\d\.\d{3})Z[^/\\]*$/.exec(key) ?? [];
  const moment = `${day ?? ''}T${time?.replaceAll('-', ':') ?? ''}Z`;
  return Number.isNaN(Date.parse(moment)) ? undefined : moment;
}

/** Version 1 names a listing without its account, which is the report's. */
export function encodeScan(saved: SavedScan): Buffer {
  const { recordVersion, report } = saved;
  const listed = recordVersion === 1 ? saved.listed.map((id) => id.replace(`${report.account}/`, '')) : saved.listed;
  return gzipSync(JSON.stringify({ ...saved, listed }));
}

/** A scan as it was written, in the one shape that readers use. */
export function openScan(written: SavedScan): SavedScan {
  const { recordVersion, report, listed } = written;
  return recordVersion === 1 ? { ...written, listed: listed.map((id) => `${report.account}/${id}`) } : written;
}

/** What a snooze would silence, by the rules that the functions apply. */
import { snoozeFor, type Matchable } from '../../config/match';
import type { SnoozeSettings } from '../../config/settings';
import { uniqueBy } from '../../model/collections';
import { worstFirst, type Finding, type Unchecked } from '../../model/finding';
import { clusterId, type ScanReport } from '../../model/scan';
import { gapSnooze } from '../../scan/gap-snooze';
import { namesOf } from '../../text/accounts';
import { affectedKeys, type HealthState } from '../../watch/alerts/health';
import { dated, healthSubject } from '../../watch/alerts/health-notice';
import type { ScanState } from '../../watch/alerts/scan';

/** What a deployment knows. The saved scan has all that was seen, and the states have what is still open. */
export interface Known {
  readonly report?: ScanReport;
  readonly scan?: ScanState;
  readonly health?: HealthState;
}

type Place = Pick<Matchable, 'account' | 'region' | 'cluster' | 'resource' | 'check'> & {
  readonly accountName?: string;
};

export interface Matches {
  /** When the scan began. Absent if there has been none. */
  readonly scannedAt?: string;
  readonly findings: readonly (Place & Pick<Finding, 'id' | 'severity' | 'summary'>)[];
  readonly unchecked: readonly (Place & Pick<Unchecked, 'reason'>)[];
  /** One for each affected cluster. */
  readonly notices: readonly (Place & { readonly code: string; readonly deadline?: string })[];
}

export function countOf({ findings, unchecked, notices }: Matches): number {
  return findings.length + unchecked.length + notices.length;
}

export function matchesOf(snooze: SnoozeSettings, { report, scan, health }: Known, now: Date): Matches {
  const config = { snoozes: [snooze] };
  const clusterTags = scan?.clusterTags;
  const nameOf = namesOf({ accounts: scan?.accounts });
  const placeOf = ({ account, region, cluster, resource, check }: Place): Place => ({
    account,
    accountName: nameOf(account),
    region,
    cluster,
    resource,
    check,
  });
  // A finding stays open while its cluster cannot be read, though the scan then lacks it.
  const findings = uniqueBy(
    [...(report?.findings ?? []), ...(scan?.open ?? []).map(({ finding }) => finding)],
    ({ id }) => id,
  );
  const gaps = report?.unchecked ?? scan?.gaps.map(({ unchecked }) => unchecked) ?? [];
  const checks = report?.checks ?? scan?.checks ?? [];
  const notices = Object.values(health ?? {}).filter(({ notice }) => notice.head.status !== 'closed');
  return {
    scannedAt: report?.generatedAt ?? scan?.startedAt,
    findings: findings
      .filter((finding) => snoozeFor(config, finding, now))
      .sort(worstFirst)
      .map(({ id, severity, summary, ...place }) => ({ id, ...placeOf(place), severity, summary })),
    unchecked: gaps
      .filter((gap) =>
        gapSnooze(config, { ...gap, tags: { ...clusterTags?.[clusterId(gap)], ...gap.tags } }, checks, now),
      )
      .map((gap) => ({ ...placeOf(gap), reason: gap.reason })),
    notices: notices.flatMap(({ notice }) =>
      affectedKeys(notice)
        .map((key) => healthSubject(dated(notice.head, now), key, { clusterTags }))
        .filter((subject) => snoozeFor(config, subject, now))
        .map((subject) => ({ ...placeOf(subject), code: notice.head.code, deadline: notice.head.deadline })),
    ),
  };
}

import { groupBy, unique } from '../../model/collections';
import { locationId } from '../../model/finding';
import type { Prerequisite } from '../../model/fix';
import { failure, ok, type Read } from '../../model/read';
import { minorsBetween, nextMinor } from '../../model/versions';
import { calendarEntry, supportWarning, type SupportWarning } from '../calendar';
import { clustersOf, type ClusterSubject } from '../clusters';
import { STEP } from '../fixes/steps';
import { poolsOf, type Pool } from '../pools';
import { judgeEach, type Check, type CheckContext, type Judgement } from './check';

const ID = 'version-support';

/** A cluster's deadline, which other checks need for its cause and for their place in the order of fixes. */
function supportOf(
  { details, region, location, tags }: ClusterSubject,
  { now, policyFor }: CheckContext,
): Read<(SupportWarning & { cause: string }) | undefined> {
  const { kubernetesVersion: version, upgradePolicy = 'EXTENDED' } = details;
  if (version === undefined) return failure('other', 'EKS does not say which version the cluster runs');
  if (!['STANDARD', 'EXTENDED'].includes(upgradePolicy)) {
    return failure('other', `unknown upgrade policy ${upgradePolicy}: upgrade patchwatch`);
  }
  if (!region.calendar) return ok(undefined);
  if (!region.calendar.ok) return region.calendar;
  const entry = calendarEntry(region.calendar.value, version);
  if (!entry || !(entry.unsupported || (entry.endOfStandardSupport && entry.endOfExtendedSupport))) {
    return failure('absent', `EKS gives no support dates for Kubernetes ${version}`);
  }
  const warning = supportWarning(entry, upgradePolicy, policyFor({ ...location, check: ID, tags }), now);
  return ok(warning && { ...warning, cause: [ID, version, warning.deadline ?? 'ended', upgradePolicy].join('/') });
}

/** Whether this scan advises upgrading the cluster. */
export function upgradeDue(subject: ClusterSubject, context: CheckContext): { cause: string } | undefined {
  const support = context.checks.includes(ID) ? supportOf(subject, context) : undefined;
  return support?.ok ? support.value : undefined;
}

function prerequisitesOf({ cluster }: ClusterSubject, pools: readonly Pool[], version: string): Prerequisite[] {
  const names = (some: readonly Pool[]): string[] => unique(some.map(({ location }) => location.resource));
  const stranded = pools.filter(({ runs }) => {
    const last = runs.ok && runs.value.builder === 'aws' ? runs.value.line.family.lastMinor : undefined;
    return last !== undefined && minorsBetween(last, version) >= 0;
  });
  const older = pools.filter(
    (pool) => minorsBetween(pool.kubernetesVersion ?? version, version) > 0 && !stranded.includes(pool),
  );
  const unseen =
    [cluster.nodegroups, cluster.pools].some((listing) => listing?.failure) ||
    cluster.nodegroups?.items.some(({ details }) => !details.ok) === true ||
    pools.some(({ kubernetesVersion }) => kubernetesVersion === undefined);
  const all: (Prerequisite | false)[] = [
    stranded.length > 0 && { action: 'replace-os', resources: names(stranded) },
    older.length > 0 && { action: 'upgrade-nodes', resources: names(older) },
    unseen && { action: 'confirm-node-versions' },
    cluster.insights?.items.some(({ status }) => status === 'ERROR') === true && { action: 'clear-insights' },
  ];
  return all.filter((prerequisite) => prerequisite !== false);
}

function notesOf({ cluster, details }: ClusterSubject, pools: readonly Pool[]): string[] {
  const automatic = details.autoMode !== undefined || pools.some(({ kind }) => kind === 'karpenter');
  return [
    'The control plane moves one minor at a time. After each, update the nodes and add-ons, and scan again.',
    automatic && 'Karpenter and Auto Mode then replace their nodes unasked, and local data goes with them.',
    (cluster.fargateProfiles?.items.length ?? 0) > 0 &&
      'Fargate pods keep their version until they are replaced: restart them before and after.',
  ].filter((note) => typeof note === 'string');
}

function judge(subject: ClusterSubject, pools: readonly Pool[], context: CheckContext): Judgement {
  const support = supportOf(subject, context);
  if (!support.ok) return { unchecked: support.reason };
  const version = subject.details.kubernetesVersion;
  if (!support.value || version === undefined) return {};
  return {
    finding: {
      ...support.value,
      fix: {
        action: 'upgrade-cluster',
        from: version,
        to: nextMinor(version),
        first: prerequisitesOf(subject, pools, version),
      },
      current: version,
      recommended: nextMinor(version),
      notes: notesOf(subject, pools),
    },
  };
}

export const versionSupport: Check = {
  id: ID,
  kind: 'version',
  needs: ['calendar', 'nodegroups', 'instances', 'releases', 'fargate'],
  step: STEP.controlPlane,
  docs: {
    finds: 'Standard support ends within `supportWarnDays`, or has ended',
    severity: '`warning`; `critical` within 30 days of a forced upgrade',
    details: `The dates come from EKS. What they mean for a cluster depends on its upgrade policy:

| Upgrade policy | The version is in | \`deadline\` | What happens then |
|---|---|---|---|
| \`STANDARD\` | Standard support | The end of standard support | EKS forces an upgrade |
| \`EXTENDED\` | Standard support | The end of standard support | The cluster costs about $365 a month more |
| \`EXTENDED\` | Extended support | The end of extended support | EKS forces an upgrade |

That cost is the list price of $0.60 a cluster-hour in place of $0.10, over 730 hours. A forced upgrade moves only the
control plane, and leaves your nodes where they are. The check reports it at least 30 days ahead, even if \`supportWarnDays\` is lower.

The fix goes to the next minor only, and names any nodes that must move first. Clusters with the same version, deadline
and policy are shown as one item, together with their upgrade insights and their AWS Health notice.`,
  },
  run(fleet, context) {
    const pools = groupBy(poolsOf(fleet), ({ location }) => locationId({ ...location, resource: 'cluster' }));
    return judgeEach(versionSupport, clustersOf(fleet), context, (subject) =>
      judge(subject, pools.get(locationId(subject.location)) ?? [], context),
    );
  },
};

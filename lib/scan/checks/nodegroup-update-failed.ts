import { unique } from '../../model/collections';
import { groupId, type Fleet, type GroupName, type UpdateHistory, type VersionUpdate } from '../../model/fleet';
import { failure, ok, valueOf, type Read } from '../../model/read';
import { isoDay } from '../../model/time';
import { someOf } from '../../text/prose';
import { STEP } from '../fixes/steps';
import { issueNotes } from '../issues';
import type { Pool } from '../pools';
import { judgeEach, type Check, type CheckContext, type Judgement } from './check';
import { judgeImages, managedGroupsOf } from './standing';

const EVICTION = 'PodEvictionFailure';

type Standing = 'overdue' | 'behind' | 'settled';

function standingOf(parts: readonly Pool[], context: CheckContext): Read<Standing> {
  const judgements = judgeImages(parts, context);
  if (judgements.some(({ finding }) => finding && finding.severity !== 'info')) return ok('overdue');
  const reason = judgements.find(({ unchecked }) => unchecked !== undefined)?.unchecked;
  if (reason !== undefined) return failure('other', reason);
  // Without releases to compare, nothing shows that an image is the newest.
  const mayLag = ({ runs, kubernetesVersion, controlPlane = kubernetesVersion }: Pool): boolean =>
    valueOf(runs)?.builder !== 'aws' || kubernetesVersion !== controlPlane;
  return ok(judgements.some(({ finding }) => finding) || parts.some(mayLag) ? 'behind' : 'settled');
}

interface Group extends Pool {
  readonly standing: Read<Standing>;
}

function groupsOf(fleet: Fleet, context: CheckContext): Group[] {
  return managedGroupsOf(fleet).map((parts) => ({ ...parts[0], standing: standingOf(parts, context) }));
}

function nameOf({ location: { region, cluster }, name }: Pool): GroupName {
  return { region, cluster, name };
}

export function historyOf(pool: Pool): Read<UpdateHistory> | undefined {
  return pool.region.updates?.get(groupId(nameOf(pool)));
}

/** The groups whose history must be read, and those that surely need none. */
export function triageHistory(fleet: Fleet, context: CheckContext): Record<Standing, GroupName[]> {
  const triage: Record<Standing, GroupName[]> = { overdue: [], behind: [], settled: [] };
  for (const group of groupsOf(fleet, context)) {
    if (group.standing.ok) triage[group.standing.value].push(nameOf(group));
  }
  return triage;
}

function updateFinding({ createdAt, errors }: VersionUpdate): Judgement['finding'] {
  if (!errors) return undefined;
  const codes = unique(errors.map(({ code }) => code));
  const nodes = unique(errors.flatMap(({ code, resourceIds }) => (code === EVICTION ? resourceIds : [])));
  const why = `${codes.length > 0 ? `: ${someOf(codes)}` : ''}${nodes.length > 0 ? ` on ${someOf(nodes, 2)}` : ''}`;
  return {
    severity: 'warning',
    summary: `the last update failed on ${isoDay(createdAt)}${why}`,
    fix: { action: codes.includes(EVICTION) ? 'check-drain' : 'mend-update' },
    nodes: nodes.length > 0 ? nodes : undefined,
    // The summary has named the nodes.
    notes: issueNotes(
      errors.map((error) => (error.code === EVICTION && nodes.length <= 2 ? { ...error, resourceIds: [] } : error)),
    ),
  };
}

function judge(group: Group): Judgement {
  const { standing, partial } = group;
  if (!standing.ok) return { unchecked: standing.reason };
  if (standing.value === 'settled') return { partial };
  // For a group that is not overdue, a missing grant or a lack of time is a note, and no gap.
  const needed = standing.value === 'overdue';
  const history = historyOf(group) ?? failure('other', 'the update history was not read');
  if (!history.ok) return history.kind === 'denied' && !needed ? { deferred: true } : { unchecked: history.reason };
  const { newest, deferred, starved } = history.value;
  if (starved && needed) return { unchecked: 'no scan has had time to read the update history for 24 hours' };
  return { finding: newest && updateFinding(newest), deferred };
}

export const nodegroupUpdateFailed: Check = {
  id: 'nodegroup-update-failed',
  kind: 'update',
  needs: ['nodegroups', 'instances', 'releases', 'calendar', 'updates'],
  step: STEP.repair,
  docs: {
    finds: 'A managed node group that is behind, and whose newest version update failed',
    severity: '`warning`',
    details: `The finding names the errors that EKS reported, and the nodes that it could not drain. EKS does not say which
pods held them, so the fix is to run \`patchwatch drain\`. It never advises \`--force\`, which deletes pods against their
budgets. The finding ends with the next version update, but not with a change of the group's size or labels.

Every past update costs one call to EKS, so a group on the recommended release and its control plane's version is not
checked, and overdue groups are read first. If \`patchwatch scan\` is interrupted before it has read a group's updates, the
group is unchecked. If the deployed scan runs out of time or is throttled, it keeps the group's last result and continues
next time. After 24 hours it reports an overdue group as unchecked, and has a note for any other.`,
  },
  run: (fleet, context) => judgeEach(nodegroupUpdateFailed, groupsOf(fleet, context), context, judge),
};

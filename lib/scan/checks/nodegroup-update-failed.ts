import { unique } from '../../model/collections';
import { groupId, type Fleet, type GroupName, type VersionUpdate } from '../../model/fleet';
import { failure, ok, type Read } from '../../model/read';
import { isoDay } from '../../model/time';
import { someOf } from '../../text/prose';
import { STEP } from '../fixes/steps';
import { issueNotes } from '../issues';
import { managedPoolsOf, type Pool } from '../pools';
import { amiAge, judgeAge } from './ami-age';
import { amiBehind, judgeBehind } from './ami-behind';
import { judgeEndOfLife } from './ami-end-of-life';
import { judgeEach, type Check, type CheckContext, type Judgement } from './check';

const EVICTION = 'PodEvictionFailure';

/** Whether an AMI check finds the group at `warning` or worse, whichever checks were chosen. */
function isOverdue(pool: Pool, context: CheckContext): Read<boolean> {
  const policy = (check: string): ReturnType<CheckContext['policyFor']> =>
    context.policyFor({ ...pool.location, check, tags: pool.tags });
  const judgements = [
    judgeBehind(pool, policy(amiBehind.id), context),
    judgeAge(pool, policy(amiAge.id), context),
    judgeEndOfLife(pool, context.now),
  ];
  if (judgements.some(({ finding }) => finding && finding.severity !== 'info')) return ok(true);
  const reason = judgements.find(({ unchecked }) => unchecked !== undefined)?.unchecked;
  return reason === undefined ? ok(false) : failure('other', reason);
}

function nameOf({ location: { region, cluster }, name }: Pool): GroupName {
  return { region, cluster, name };
}

/** The groups whose history must be read, and those that surely need none. */
export function triageHistory(fleet: Fleet, context: CheckContext): { wanted: GroupName[]; settled: GroupName[] } {
  const triage = { wanted: [] as GroupName[], settled: [] as GroupName[] };
  for (const pool of managedPoolsOf(fleet)) {
    const overdue = isOverdue(pool, context);
    if (overdue.ok) triage[overdue.value ? 'wanted' : 'settled'].push(nameOf(pool));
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

function judge(pool: Pool, context: CheckContext): Judgement {
  const overdue = isOverdue(pool, context);
  if (!overdue.ok) return { unchecked: overdue.reason };
  if (!overdue.value) return {};
  const history = pool.region.updates?.get(groupId(nameOf(pool)));
  if (!history?.ok) return { unchecked: history?.reason ?? 'the update history was not read' };
  const { newest, deferred } = history.value;
  return { finding: newest && updateFinding(newest), deferred };
}

export const nodegroupUpdateFailed: Check = {
  id: 'nodegroup-update-failed',
  kind: 'update',
  needs: ['nodegroups', 'releases', 'calendar', 'updates'],
  step: STEP.repair,
  docs: {
    finds: 'An overdue managed node group whose newest version update failed',
    severity: '`warning`',
    details: `The finding names the errors that EKS reported, and the nodes that it could not drain. EKS does not say which
pods held them, so the fix is to run \`patchwatch drain\`. It never advises \`--force\`, which deletes pods against their
budgets. The finding ends with the next version update, but not with a change of the group's size or labels.

Only overdue groups are checked, because every past update costs one call to EKS. If \`patchwatch scan\` is interrupted
before it has read a group's updates, the group is unchecked. If the deployed scan runs out of time or is throttled, it
keeps the group's last result and continues next time. It reports the group as unchecked only after 24 hours.`,
  },
  run: (fleet, context) =>
    judgeEach(nodegroupUpdateFailed, managedPoolsOf(fleet), context, (pool) => judge(pool, context)),
};

import { findingId } from '../../model/finding';
import { templateId, type Fleet } from '../../model/fleet';
import { causeId, type Blocker, type BlockerKind, type ShortZone } from '../../model/launch';
import { failure, ok, valueOf, type Read } from '../../model/read';
import { minorsBetween } from '../../model/versions';
import { plural, sentenceList } from '../../text/prose';
import { isImageId } from '../ami/types';
import { STEP } from '../fixes/steps';
import { isCurrentUbuntu } from '../image-status';
import { judgeAddresses } from '../launch/addresses';
import { isRefusedLabel } from '../launch/labels';
import { judgeQuota } from '../launch/quotas';
import { isChanging, surges, type Verdict } from '../launch/surge';
import type { Pool } from '../pools';
import { amiBehind } from './ami-behind';
import { judgeEach, type Check, type CheckContext, type Judgement } from './check';
import { judgeImages, managedGroupsOf } from './standing';

/** Behind in a way that no image check reports, or not yet. */
function trails({ runs, kubernetesVersion: nodes, controlPlane }: Pool): boolean {
  const image = valueOf(runs);
  if (image?.builder === 'ubuntu' && image.recommended.ok && !isCurrentUbuntu(image)) return true;
  return nodes !== undefined && minorsBetween(nodes, controlPlane ?? nodes) > 0;
}

function isDue(parts: readonly Pool[], context: CheckContext): Read<boolean> {
  const judgements = judgeImages(parts, context);
  if (judgements.some(({ finding }) => finding) || parts.some(trails)) return ok(true);
  const reason = judgements.find(({ unchecked }) => unchecked !== undefined)?.unchecked;
  return reason === undefined ? ok(false) : failure('other', reason);
}

/** Only these cost a read. */
export function dueGroupsOf(fleet: Fleet, context: CheckContext): Pool[] {
  return managedGroupsOf(fleet).flatMap((parts) => (valueOf(isDue(parts, context)) ? parts[0] : []));
}

/** Each cause, worst first. */
export function verdictsOf(pool: Pool): [BlockerKind, Verdict][] {
  const { group, region, launch } = pool;
  const { launchTemplate: template, labels = [], instanceTypes = [] } = group;
  const deleted = launch?.deleted;
  const unread = template !== undefined && !deleted && !region.templates?.get(templateId(template))?.ok;
  const keys = labels.filter(isRefusedLabel).sort();
  const room = (judge: (pool: Pool) => Verdict): Verdict => {
    if (!surges(group)) return {};
    if (isChanging(group)) return { unread: true };
    // The template may name the instance type.
    return { ...judge(pool), ...(unread && instanceTypes.length === 0 && { unread }) };
  };
  return [
    [
      'template',
      { unread, blocker: template && deleted === 'template' ? { kind: deleted, id: template.id } : undefined },
    ],
    [
      'template-version',
      { unread, blocker: template && deleted === 'template-version' ? { kind: deleted, ...template } : undefined },
    ],
    [
      'label',
      { blocker: keys.length > 0 ? { kind: 'label', keys, sure: !isImageId(group.releaseVersion) } : undefined },
    ],
    ['addresses', room(judgeAddresses)],
    ['quota', room(judgeQuota)],
  ];
}

function shortfallOf({ zone, free, needed }: ShortZone): string {
  return free === 0
    ? `${zone} has no free IP address`
    : `${zone} has ${plural(free, 'free IP address', 'free IP addresses')} of the ${needed} needed`;
}

function clauseOf(blocker: Blocker): string {
  switch (blocker.kind) {
    case 'template':
      return `launch template ${blocker.id} is deleted`;
    case 'template-version':
      return `version ${blocker.version} of launch template ${blocker.id} is deleted`;
    case 'label':
      return `the kubelet refuses the label${blocker.keys.length > 1 ? 's' : ''} ${sentenceList(blocker.keys)}, so new nodes cannot join`;
    case 'addresses':
      return sentenceList(blocker.zones.map(shortfallOf));
    case 'quota':
      return sentenceList(
        blocker.quotas.map(
          ({ name, code, used, limit, needed }) =>
            `the ${name} vCPU quota (${code}) has ${used} of ${limit} in use, and new nodes need ${needed} more`,
        ),
      );
  }
}

export function blockedFinding(verdicts: readonly Verdict[], { group, ipv6 }: Pool): Judgement['finding'] {
  const blockers = verdicts.flatMap(({ blocker }) => blocker ?? []);
  if (blockers.length === 0) return undefined;
  const sure = blockers.some((blocker) => !('sure' in blocker) || blocker.sure);
  const estimated = blockers.some((one) => one.kind === 'addresses' && one.zones.some(({ free }) => free > 0));
  return {
    // One severity, since a count that moves between two would be announced each time that it rose.
    severity: 'warning',
    summary: `an update ${sure ? 'will' : 'is likely to'} fail: ${blockers.map(clauseOf).join('; ')}`,
    fix: { action: 'unblock-update', blockers, nodes: group.nodes },
    blockers: blockers.map(({ kind }) => kind),
    notes:
      estimated && !ipv6
        ? [
            "This assumes the VPC CNI's defaults. With custom networking or a low warm target, a node takes fewer addresses.",
          ]
        : undefined,
  };
}

interface Group extends Pool {
  readonly due: Read<boolean>;
  readonly verdicts: readonly [BlockerKind, Verdict][];
}

function judge(group: Group, { checks }: CheckContext): Judgement {
  const { due, verdicts, partial } = group;
  // One gap says enough about an image that cannot be judged.
  if (!due.ok) return checks.includes(amiBehind.id) ? { deferred: true } : { unchecked: due.reason };
  if (!due.value) return { partial };
  const own = verdicts.map(([, verdict]) => verdict);
  return { finding: blockedFinding(own, group), deferred: own.some(({ unread }) => unread) };
}

/** The causes that were judged let a finding open or end while a read that it does not rest on is missing. */
function judgedCauses({ location, provisional, verdicts }: Group): string[] {
  const id = findingId(location, updateBlocked.id);
  return verdicts.flatMap(([kind, { blocker, unread }]) =>
    provisional || (unread && !blocker) ? [] : causeId(id, kind),
  );
}

export const updateBlocked: Check = {
  id: 'update-blocked',
  kind: 'launch',
  needs: ['nodegroups', 'instances', 'releases', 'calendar', 'launch'],
  step: STEP.repair,
  docs: {
    finds: 'A managed node group that is due an update, and whose new nodes could not launch or join',
    severity: '`warning`',
    details: `A group is due an update when its image is behind at all, or when it is on an older minor than its control
plane. Other groups raise nothing and cost no call. One finding names every cause, and lists them in \`blockers\`. Reports
and alerts repeat it above the group's update command.

| \`blockers\` | The cause | The fix |
|---|---|---|
| \`template\` | The group's launch template is deleted | A new group, since a group cannot change templates. The group's other findings say so too, in place of a command |
| \`template-version\` | The version that the group uses is deleted | Update the group to a version that exists |
| \`label\` | The group has a label under \`kubernetes.io\` or \`k8s.io\` that the kubelet refuses, such as \`node-role.kubernetes.io/worker\` | Remove the label |
| \`addresses\` | The group's subnets in one zone, added up, lack IPv4 addresses for that zone's new nodes | Free up addresses, or use the \`MINIMAL\` update strategy |
| \`quota\` | The applied vCPU quota for the group's instance family and capacity type has no room for the new nodes. A group with several types is blocked only if all of them are | Raise the quota, or use \`MINIMAL\` |

An update first adds nodes: one in each zone that has a node, or \`maxUnavailable\` if that is more. EKS may add up to two a
zone, but the check counts only those that it must add. A group with no nodes, or with the \`MINIMAL\` strategy, adds none.
Addresses and quota are not judged while EKS is changing the group.

The finding says that an update *will* fail, or that it *is likely to*. A zone that needs a node and has no free address is
a sure failure. It is a likely one when the zone cannot fill the first network interface of each new node, as the VPC CNI
does by default, or when the instances do not show whether the zone has a node. In an IPv6 cluster a node needs one address.
A refused label is a likely failure when the launch template sets the image, since your own user data then decides which
labels the kubelet gets. Quota usage is added up from all the region's running instances, whether or not they are in EKS.

The check cannot see labels that user data sets, the blocks that prefix delegation needs, unused Capacity Reservations, or
whether a zone has capacity. It does not know the quotas of DL, F, HPC and high-memory types, and says so in a note. If one
of its reads is denied or fails, the region gets one [note](#notes), and the other causes are still judged.`,
  },
  run(fleet, context) {
    const groups = managedGroupsOf(fleet).map((parts): Group => {
      const due = isDue(parts, context);
      return { ...parts[0], due, verdicts: valueOf(due) ? verdictsOf(parts[0]) : [] };
    });
    const result = judgeEach(updateBlocked, groups, context, (group) => judge(group, context));
    return { ...result, judged: [...result.judged, ...groups.flatMap(judgedCauses)] };
  },
};

/** What a scan leaves out on purpose, or could not add to a verdict that stands without it. */
import { groupBy, unique, uniqueBy } from '../model/collections';
import type { Note, Unchecked } from '../model/finding';
import { templateId, type Fleet, type LeftOut, type RegionFleet } from '../model/fleet';
import { valueOf, type Failure, type Read } from '../model/read';
import { isoDay } from '../model/time';
import { plural, sentenceList, someOf } from '../text/prose';
import { amiAge } from './checks/ami-age';
import { amiBehind } from './checks/ami-behind';
import { amiVulnerable } from './checks/ami-vulnerable';
import type { CheckContext } from './checks/check';
import { insight, unknownInsights } from './checks/insight';
import { historyOf, nodegroupUpdateFailed } from './checks/nodegroup-update-failed';
import { dueGroupsOf, updateBlocked, verdictsOf } from './checks/update-blocked';
import { clustersOf, type ClusterSubject } from './clusters';
import { hasNoFargate } from './coverage';
import { feedNote, poolFlawNotes } from './flaws/notes';
import { poolsOf, type Pool } from './pools';
import type { CustomImage } from './running-image';

type Said = Omit<Note, 'account' | 'region'>;
type Saying = (Said | false | undefined)[];

/** EKS installs these by default, as plain workloads that it does not manage. */
const DEFAULT_ADDONS = ['vpc-cni', 'coredns', 'kube-proxy'];

const LEFT_OUT: Record<LeftOut['why'], string> = {
  'deleted-cluster':
    'This cluster seems to have been deleted, but these instances of it remain. Nothing checks or patches them',
  'other-kubernetes':
    'EKS has no such cluster here, so its instances are not checked. It was deleted, or it is another kind of Kubernetes. They are',
  'not-joined': "Instances that carry the cluster's tag, but show no sign of having joined it, are not checked",
  'stopped-instances': 'Stopped instances outside a warm pool are not checked',
};

function leftOutNote({ cluster, why, instances }: LeftOut): Said {
  return { cluster, code: why, text: `${LEFT_OUT[why]}: ${someOf(instances, 10)}.`, names: instances };
}

function failuresIn(reads: ReadonlyMap<string, Read<unknown>> | undefined, kinds: Failure['kind'][]): Failure[] {
  return [...(reads?.values() ?? [])].filter((read) => !read.ok).filter(({ kind }) => kinds.includes(kind));
}

/** Reads that only add to a verdict. Each failure is one note, however many pools it touches, unless a gap has told it. */
function readNotes({ leftOut, releases, templates, updates }: RegionFleet, told: ReadonlySet<string>): Said[] {
  const unanswered: Failure['kind'][] = ['denied', 'throttled', 'transient'];
  const losses: [readonly (Failure | undefined)[], string][] = [
    [[leftOut?.failure], 'instances that a deleted cluster left behind are not seen'],
    [[releases?.metadataFailure], 'deregistered and private images cannot be named'],
    [failuresIn(releases?.ubuntu, unanswered), "Canonical's current images are not known"],
    [failuresIn(templates, unanswered), 'advice cannot tell how a launch template sets its image'],
    [failuresIn(updates, ['denied']), 'failed updates are not seen'],
  ];
  return losses.flatMap(([failures, loss]) =>
    uniqueBy(
      failures.filter((failure) => failure !== undefined).filter(({ reason }) => !told.has(reason)),
      ({ reason }) => reason,
    ).map(({ kind, reason }) => ({
      code: kind === 'denied' ? 'missing-grant' : 'read-failed',
      text: `${reason}, so ${loss}.`,
    })),
  );
}

/** What was not read of all that could block these groups' updates, and what each failure hides. */
export function launchLosses(
  { launch, templates }: RegionFleet,
  due: readonly Pool[],
): { failure: Failure; hides: string }[] {
  const used = due.flatMap(({ group, launch: own }) => (own?.deleted ? [] : (group.launchTemplate ?? [])));
  const reads: [readonly (Read<unknown> | undefined)[], string][] = [
    [used.map((template) => templates?.get(templateId(template))), 'a deleted launch template'],
    [[launch?.subnets, launch?.sizes], 'a lack of addresses'],
    [[launch?.sizes, ...(launch?.quotas.values() ?? []), launch?.running], 'a full vCPU quota'],
  ];
  return reads.flatMap(([some, hides]) => some.flatMap((read) => (read?.ok === false ? { failure: read, hides } : [])));
}

/** One note for all of them, since an older policy lacks several grants at once. */
function launchNote(losses: ReturnType<typeof launchLosses>): Said | false {
  const reasons = sentenceList(unique(losses.map(({ failure }) => failure.reason)), Infinity);
  return (
    losses.length > 0 && {
      check: updateBlocked.id,
      code: losses.some(({ failure }) => failure.kind === 'denied') ? 'missing-grant' : 'read-failed',
      text: `${reasons}, so the scan cannot tell whether ${unique(losses.map(({ hides }) => hides)).join(' or ')} blocks an update.`,
    }
  );
}

function unjudgedBlockers(pool: Pool): Saying {
  return verdictsOf(pool).map(
    ([, { unknown }]) => unknown !== undefined && { check: updateBlocked.id, code: 'launch-unknown', text: unknown },
  );
}

export function unmanagedAddons({ cluster, details }: ClusterSubject): string[] {
  const { addons, nodegroups, pools } = cluster;
  const onlyAutoMode =
    details.autoMode && !nodegroups?.items.length && !pools?.items.some(({ kind }) => kind !== 'auto-mode');
  // Auto Mode has these built in.
  if (!addons || addons.failure || onlyAutoMode) return [];
  return DEFAULT_ADDONS.filter((name) => !addons.items.some((addon) => addon.name === name));
}

function clusterNotes(subject: ClusterSubject): Saying {
  const { cluster, details } = subject;
  const [addons, insights] = [unmanagedAddons(subject), unknownInsights(cluster)];
  const fargate = cluster.fargateProfiles?.failure;
  return [
    details.hybrid && {
      code: 'hybrid-nodes',
      text: 'Hybrid nodes may join this cluster. They run outside AWS, so they are not checked.',
    },
    addons.length > 0 && {
      code: 'self-managed-addons',
      text: `EKS does not manage ${sentenceList(addons)} here. If present, ${addons.length === 1 ? 'it is' : 'they are'} self-managed and not checked.`,
      names: addons,
    },
    insights.length > 0 && {
      ...{ resource: 'cluster', check: insight.id },
      code: 'insight-unknown',
      text: `EKS could not evaluate ${plural(insights.length, 'upgrade insight')}, whose status is UNKNOWN: ${someOf(insights)}.`,
      names: insights,
    },
    hasNoFargate(fargate) && {
      resource: 'fargate/*',
      code: 'fargate-unread',
      text: `${fargate.reason}, as in a region without Fargate, so Fargate profiles are not listed. AWS patches them.`,
    },
  ];
}

function ageNote({ image, earliest, lost }: CustomImage, checks: readonly string[]): Said {
  const name = image.name || image.id;
  const outcome = checks.includes(amiAge.id)
    ? 'so its age is the only evidence'
    : `so only ${amiAge.id} can judge it, by its age, and that check did not run`;
  const trace = [
    earliest !== image && `It descends from ${earliest.name || earliest.id}, created on ${isoDay(earliest.createdAt)}.`,
    lost && `Its lineage ends where ${lost.reason}.`,
  ];
  const text = [`${name} cannot be traced to an image of AWS, ${outcome}.`, ...trace].filter(Boolean).join(' ');
  return { code: 'unknown-lineage', text };
}

function poolNotes(pool: Pool, checks: readonly string[]): Saying {
  const { runs, unnamed = [] } = pool;
  const image = valueOf(runs);
  const judgesImages = checks.includes(amiBehind.id) || checks.includes(amiAge.id);
  const imageIds = unique(unnamed.flatMap(({ imageId }) => imageId ?? []));
  return [
    judgesImages && image?.builder === 'custom' && ageNote(image, checks),
    judgesImages &&
      unnamed.length > 0 && {
        code: 'unnamed-image',
        text: `EC2 could not name ${someOf(imageIds)}, so what the group declares stands for the instances that run it.`,
        names: unnamed.map(({ id }) => id),
      },
    pool.kind === 'nodegroup' &&
      valueOf(historyOf(pool))?.starved && {
        check: nodegroupUpdateFailed.id,
        code: 'updates-unread',
        text: 'No scan has had time to read its updates for 24 hours, so a failed one is not seen.',
      },
  ];
}

/** The feeds belong to no region, so their note goes to the first. */
function flawNotes(fleet: Fleet, { checks, flaws }: CheckContext): Note[] {
  const { account, regions } = fleet;
  const isChosen = checks.includes(amiVulnerable.id);
  if (!flaws || (flaws.data.offline && !isChosen)) return [];
  return regions.flatMap((region, index) => {
    const pools = isChosen ? poolsOf(fleet).filter((pool) => pool.region === region) : [];
    const said = [index === 0 ? feedNote(flaws.data) : undefined, ...poolFlawNotes(pools, flaws)];
    const check = isChosen ? amiVulnerable.id : amiBehind.id;
    return said.flatMap((note) => (note ? { account, region: region.region, check, ...note } : []));
  });
}

export function notesOf(fleet: Fleet, context: CheckContext, unchecked: readonly Unchecked[]): Note[] {
  const { account, regions } = fleet;
  const { checks } = context;
  const due = checks.includes(updateBlocked.id) ? dueGroupsOf(fleet, context) : [];
  const at = (place: Pick<Note, 'account' | 'region' | 'cluster' | 'resource'>, said: Saying): Note[] =>
    said.flatMap((note) => (note ? { ...place, ...note } : []));
  const gaps = groupBy(unchecked, ({ region }) => region);
  const notes: Note[] = [
    ...flawNotes(fleet, context),
    ...(fleet.disabled ?? []).map((region) => ({
      ...{ account, region, code: 'region-not-enabled' },
      text: `The account has not enabled ${region}, so that region is skipped.`,
    })),
    ...regions.flatMap((region) => {
      const told = new Set(gaps.get(region.region)?.map(({ reason }) => reason));
      const dueHere = due.filter((pool) => pool.region === region);
      const losses = launchLosses(region, dueHere).filter(({ failure }) => !told.has(failure.reason));
      for (const { failure } of losses) told.add(failure.reason);
      const said = [...(region.leftOut?.items ?? []).map(leftOutNote), ...readNotes(region, told), launchNote(losses)];
      return at({ account, region: region.region }, said);
    }),
    ...poolsOf(fleet).flatMap((pool) => at(pool.location, poolNotes(pool, checks))),
    ...due.flatMap((pool) => at(pool.location, unjudgedBlockers(pool))),
    ...clustersOf(fleet).flatMap((one) => at({ ...one.location, resource: undefined }, clusterNotes(one))),
  ];
  return uniqueBy(notes, ({ region, cluster, resource, text }) => JSON.stringify([region, cluster, resource, text]));
}

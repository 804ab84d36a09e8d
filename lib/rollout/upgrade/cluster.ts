/** The ordered path of one cluster. After the control plane come nodes, then add-ons, as in AWS's user guide. */
import { minorsUpTo } from '../../model/versions';
import type { AddonSubject, ClusterSubject } from '../../scan/clusters';
import { unmanagedAddons } from '../../scan/notes';
import type { Pool } from '../../scan/pools';
import { sentenceOf, sentenceList, someOf, truncate } from '../../text/prose';
import { shellCommand } from '../../text/shell';
import { followAddon } from './addons';
import { followPool } from './nodes';
import type { Stage, UpgradeStep } from './result';
import { wordsFor, type Walk } from './walk';

export interface Parts {
  readonly pools: readonly (readonly [Pool, ...Pool[]])[];
  readonly addons: readonly AddonSubject[];
}

const check = (resource: string, advice: string): UpgradeStep => ({ action: 'check', resource, advice });

function lookAtInsights({ location: { region, cluster } }: ClusterSubject, advice: string): UpgradeStep {
  const command = shellCommand([
    'aws',
    'eks',
    'list-insights',
    '--region',
    region,
    '--cluster-name',
    cluster,
    '--filter',
    'categories=UPGRADE_READINESS',
  ]);
  return { ...check('cluster', advice), command };
}

/** EKS judges only the next minor, so today's insights speak for the first stage alone. */
function insightSteps({ subject, gap }: Walk, next: string, isFirst: boolean): UpgradeStep[] {
  if (!isFirst)
    return [lookAtInsights(subject, `Clear the upgrade insights for ${next}. EKS refreshes them once a day.`)];
  const { items = [], failure } = subject.cluster.insights ?? {};
  if (failure) gap('cluster', failure.reason);
  const steps = items
    .toSorted((a, b) => Number(b.status === 'ERROR') - Number(a.status === 'ERROR'))
    .map(({ name, status, reason, recommendation, resources = [] }): UpgradeStep => {
      const where = resources.length > 0 && `It concerns ${someOf(resources, 3)}.`;
      const said = [
        `${name} is ${status}.`,
        reason && sentenceOf(truncate(reason, 300)),
        where,
        recommendation && truncate(recommendation, 600),
      ];
      return { action: 'clear-insight', resource: 'cluster', advice: said.filter(Boolean).join(' ') };
    });
  return failure
    ? [...steps, lookAtInsights(subject, 'The upgrade insights could not be read. Clear any that do not pass.')]
    : steps;
}

/** Nodes that no pool stands for. Each must be on the control plane's version before that moves. */
function otherNodes({ cluster, details }: ClusterSubject, version: string, isBefore: boolean): UpgradeStep[] {
  const isUnseen =
    [cluster.nodegroups, cluster.pools].some((listing) => listing?.failure) ||
    cluster.nodegroups?.items.some(({ details }) => !details.ok);
  const steps = [
    details.autoMode &&
      !isBefore &&
      check(
        'auto-mode/*',
        `Auto Mode replaces its nodes by itself, and their local data goes with them. Wait until all run ${version}.`,
      ),
    cluster.fargateProfiles?.items.length &&
      check(
        'fargate/*',
        `Restart every Fargate pod that is not on ${version}, since a pod keeps its version until it is replaced.`,
      ),
    details.hybrid &&
      check(
        'cluster',
        `Bring any hybrid nodes to ${version} with nodeadm. They run outside AWS, so they are not seen.`,
      ),
    isUnseen && check('cluster', `Some of its nodes could not be read. See that every node runs ${version}.`),
  ];
  return steps.filter((step) => typeof step === 'object');
}

function preconditions({ subject }: Walk, { pools }: Parts, next: string): UpgradeStep[] {
  const own = unmanagedAddons(subject);
  const steps = [
    pools.some(([{ kind }]) => kind === 'karpenter') &&
      check(
        'karpenter/*',
        `See that your version of Karpenter supports ${next}. With an alias, it starts to replace its nodes as soon as the control plane has moved. If the alias pins a release that has no image for ${next}, no new node can launch, so move the pin on first.`,
      ),
    own.length > 0 &&
      check(
        'cluster',
        `EKS does not manage ${sentenceList(own)} here. See that whatever you run of these fits ${next}.`,
      ),
    (subject.cluster.addons?.failure ?? subject.cluster.addons?.items.some(({ details }) => !details.ok)) &&
      check('addon/*', `Some add-ons could not be read. See that each fits ${next}.`),
  ];
  return steps.filter((step) => typeof step === 'object');
}

export function stagesOf(from: string, parts: Parts, walk: Walk): Stage[] {
  const { subject, goal } = walk;
  const pools = parts.pools.map((pool) => followPool(pool, walk));
  const addons = parts.addons.map((addon) => followAddon(addon, walk));
  const path = minorsUpTo(from, goal);
  if (path.length === 0) {
    const steps = [...pools, ...addons].flatMap((one) => one.before(from));
    return steps.length > 0 ? [{ from, to: from, steps }] : [];
  }
  const { status = 'ACTIVE' } = subject.details;
  return path.map((next, index) => {
    const [version = from, isFirst] = [path[index - 1], index === 0];
    const upgrade = { action: 'upgrade-cluster', from: version, to: next, first: [] } as const;
    // Each follower moves on as it is asked, so the order of these calls is the order of the steps.
    const prepare = [
      ...(isFirst && status !== 'ACTIVE'
        ? [check('cluster', `It is ${status}. Wait until it is ACTIVE, and plan again.`)]
        : []),
      ...insightSteps(walk, next, isFirst),
      ...pools.flatMap((pool) => pool.before(version, next)),
      ...(isFirst ? otherNodes(subject, version, true) : []),
      ...addons.flatMap((addon) => addon.before(version, next)),
      ...preconditions(walk, parts, next),
    ];
    const controlPlane = {
      action: 'control-plane',
      resource: 'cluster',
      from: version,
      to: next,
      ...wordsFor(subject, upgrade, walk),
    } as const;
    const follow = [
      ...addons.flatMap((addon) => addon.atOnce(next)),
      ...pools.flatMap((pool) => pool.after(next)),
      ...otherNodes(subject, next, false),
      ...addons.flatMap((addon) => addon.after(next)),
    ];
    // Nodes that could not follow are a reason not to move the control plane at all.
    const isStop = ({ action }: UpgradeStep): boolean => action === 'stop';
    return {
      from: version,
      to: next,
      steps: [...prepare, ...follow.filter(isStop), controlPlane, ...follow.filter((step) => !isStop(step))],
    };
  });
}

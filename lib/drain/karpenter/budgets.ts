/** Whether a NodePool's disruption budgets let Karpenter replace a drifted node. */
import { HOUR, MINUTE, utcMinute } from '../../model/time';
import { formatDuration, parseDuration } from '../../text/durations';
import { plural, sentenceList } from '../../text/prose';
import { resolve } from '../budget';
import { kubectl, type DrainContext } from '../context';
import type { Node, NodeBudget, NodePool } from '../kube/objects';
import { isDisrupted } from '../nodes';
import type { Cause, DrainFix } from '../result';
import { firstGap, windowOf } from './windows';

const INITIALIZED = 'karpenter.sh/initialized';
/** How long a node may be not Ready, or take to drain, before it counts as stuck. */
const RECOVERY = 10 * MINUTE;
const DRAINING = HOUR;

function isStuck({ index, now }: DrainContext, node: Node): boolean {
  if (!isDisrupted(node)) return !node.ready && now - (node.readyChanged ?? 0) > RECOVERY;
  const grace = parseDuration(index.lifetimeOf(node.name)?.terminationGracePeriod) ?? 0;
  return now - (node.deleted ?? now) > grace + DRAINING;
}

function describe({ nodes, schedule, duration }: NodeBudget): string {
  return `nodes: ${nodes}${schedule === undefined ? '' : ` for ${duration ?? 'no time'} from "${schedule}"`}`;
}

function named(nodes: readonly Node[]): string {
  return sentenceList(nodes.map((node) => `${node.name} (${isDisrupted(node) ? 'being deleted' : 'not Ready'})`));
}

export function nodeBudgetCauses(context: DrainContext, pool: NodePool, members: readonly Node[]): Cause[] {
  const { now } = context;
  const edit = (text: string): DrainFix[] => [{ text, command: kubectl(context, '', 'edit', 'nodepool', pool.name) }];
  const blocked = (brief: string, why: string, fixes: DrainFix[]): Cause[] => [
    { cause: 'nodepool-budget', brief, summary: `NodePool ${pool.name} ${why}.`, fixes },
  ];
  const unreadable = pool.budgets.find((budget) => !windowOf(budget));
  if (unreadable) {
    return blocked(
      'a budget has an invalid schedule',
      `has a budget whose schedule does not parse (${describe(unreadable)}), so Karpenter replaces no node`,
      edit('Give that budget a duration and a cron schedule of five fields, in UTC.'),
    );
  }

  const counted = members.some(({ labels }) => INITIALIZED in labels)
    ? members.filter(({ labels }) => labels[INITIALIZED] === 'true')
    : members;
  /** The budgets that leave no room beside so many nodes, and when none of them applies. */
  const closedBy = (taken: readonly Node[]): { budgets: NodeBudget[]; opens?: number } => {
    const budgets = pool.budgets.filter((one) => one.coversDrift && resolve(one.nodes, counted.length) <= taken.length);
    return {
      budgets,
      opens: firstGap(
        budgets.flatMap((budget) => windowOf(budget) ?? []),
        now,
      ),
    };
  };
  const always = (budgets: NodeBudget[]): string => {
    const constant = budgets.filter(({ schedule }) => schedule === undefined);
    return sentenceList((constant.length > 0 ? constant : budgets).map(describe));
  };

  const zero = closedBy([]);
  if (zero.opens === undefined) {
    const scheduled = zero.budgets.every(({ schedule }) => schedule !== undefined);
    return blocked(
      'its budget allows 0 nodes for drift',
      `allows 0 nodes for Drifted at all times (${always(zero.budgets)}), so Karpenter replaces none. The smallest budget in force wins`,
      edit(
        scheduled
          ? 'Edit that budget: shorten its duration, so that its windows leave a gap.'
          : 'Edit that budget: raise it, give it a schedule, or limit its reasons to Empty and Underutilized.',
      ),
    );
  }
  const stuck = counted.filter((node) => isStuck(context, node));
  const lasting = stuck.length > 0 ? closedBy(stuck) : zero;
  if (lasting.opens === undefined) {
    return blocked(
      `${named(stuck)} ${stuck.length === 1 ? 'uses' : 'use'} up its budget`,
      `has ${plural(counted.length, 'node')}, and its budget (${always(lasting.budgets)}) is used up by ${named(stuck)}, so Karpenter replaces no other`,
      [
        {
          text: stuck.some(isDisrupted)
            ? 'Free the pods that hold each node that is being deleted, and repair or delete any that is not Ready.'
            : `Repair or delete ${sentenceList(stuck.map(({ name }) => name))}.`,
        },
      ],
    );
  }
  if (lasting.opens > now) {
    const when = utcMinute(new Date(lasting.opens).toISOString());
    return [
      {
        cause: 'nodepool-window',
        brief: `its budget opens at ${when}`,
        summary: `NodePool ${pool.name} allows no drifted node to go now (${always(lasting.budgets)}). It opens at ${when}, in ${formatDuration(lasting.opens - now)}.`,
        fixes: [{ text: 'Nothing, if the update can wait until then.' }],
      },
    ];
  }
  const busy = counted.filter((node) => !node.ready || isDisrupted(node));
  if (busy.length === stuck.length || closedBy(busy).opens === now) return [];
  return [
    {
      cause: 'nodepool-window',
      brief: 'its budget is spent for now',
      summary: `The budget of NodePool ${pool.name} is used up for now by ${named(busy)}.`,
      fixes: [{ text: 'Nothing: Karpenter goes on when those are Ready or gone.' }],
    },
  ];
}

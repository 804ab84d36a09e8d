/** One look at a group and its cluster, to learn whether its update may start now. */
import { remembered } from '../../../model/collections';
import { valueOf, type Failure } from '../../../model/read';
import { describeCluster, describeNodegroup, readNodegroups } from '../../../scan/fleet/eks';
import { isChanging } from '../../../scan/launch/surge';
import { ending, type Outcome } from '../outcome';
import { outcomeOf, standingOf } from '../standing';
import type { Turn } from './turn-context';
import { watchUpdates } from './updates';

export type Sight =
  | { readonly kind: 'free' }
  /** Of the group itself, or of another in its cluster. */
  | { readonly kind: 'update'; readonly nodegroup: string; readonly id: string }
  /** Something is changing, and has no update that could be followed. */
  | { readonly kind: 'busy'; readonly what: string }
  | { readonly kind: 'settled'; readonly outcome: Outcome }
  | { readonly kind: 'unread'; readonly why: string };

const unread = ({ reason }: Failure): Sight => ({ kind: 'unread', why: reason });

export function openLookout({ session, step }: Turn): () => Promise<Sight> {
  const api = session.inRegion(step.region);
  const { cluster } = step;
  const watches = new Map<string, ReturnType<typeof watchUpdates>>();

  async function newUpdateOf(nodegroup: string): Promise<Sight | undefined> {
    const read = await remembered(watches, nodegroup, () => watchUpdates(api, { cluster, nodegroup }))();
    if (!read.ok) return unread(read);
    return read.value && { kind: 'update', nodegroup, id: read.value.id };
  }

  async function lookAtGroup(): Promise<Sight | undefined> {
    const standing = standingOf(step, await describeNodegroup(api, cluster, step.nodegroup));
    const outcome = outcomeOf(standing);
    if (outcome) return { kind: 'settled', outcome };
    if (standing.kind === 'unread') return { kind: 'unread', why: standing.why };
    // Someone else's update may have begun, and even failed, with no trace in the group's status.
    const update = await newUpdateOf(step.nodegroup);
    return update ?? (standing.kind === 'due' ? undefined : { kind: 'busy', what: 'the group, which is UPDATING' });
  }

  async function lookAround(): Promise<Sight | undefined> {
    const [details, groups] = await Promise.all([describeCluster(api, cluster), readNodegroups(api, cluster)]);
    if (!details.ok) return unread(details);
    const failed = groups.failure ?? groups.items.map((group) => group.details).find((read) => !read.ok);
    if (failed) return unread(failed);

    const { status = 'in an unknown state' } = details.value;
    if (status === 'UPDATING') return { kind: 'busy', what: 'the cluster, which is UPDATING' };
    if (status !== 'ACTIVE') return { kind: 'settled', outcome: ending('refused', `The cluster is ${status}.`) };
    const busy = groups.items.find((group) => isChanging(valueOf(group.details) ?? {}));
    if (!busy) return undefined;
    const doing = valueOf(busy.details)?.status ?? '';
    const update = doing === 'UPDATING' ? await newUpdateOf(busy.name) : undefined;
    return update ?? { kind: 'busy', what: `group ${busy.name}, which is ${doing}` };
  }

  // The group comes last too. If it moved on while its neighbours were being read, our update could take it back.
  return async () => (await lookAtGroup()) ?? (await lookAround()) ?? (await lookAtGroup()) ?? { kind: 'free' };
}

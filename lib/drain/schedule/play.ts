/** Plays a drain through once: evicts within the budgets, places each replacement, and lets the budgets recover. */
import { willNotStart } from '../causes/comeback';
import { isEvicted, needsNode } from '../causes/pods';
import { isActive, type LinkedBudget, type LinkedPod, type Workload } from '../cluster-index';
import { shared, type DrainContext } from '../context';
import type { Offer } from './autoscalers';
import { Ledger, type Account } from './budgets';
import { diagnose, type Diagnosis } from './diagnose';
import { procedureOf, type Target } from './drainers';
import { prepare, STAGES } from './rules';
import { awaitsRecreation, Scheduler } from './scheduler';
import { unfollowed } from './scope';
import { World, type Host } from './world';

export interface Stranding {
  readonly pod: LinkedPod;
  /** Absent for a pod that nothing recreates. */
  readonly diagnosis?: Diagnosis;
}

/** A budget that the pod keeps spent, while others have yet to leave. */
export interface Hang extends Stranding {
  readonly budget: LinkedBudget;
  readonly held: [LinkedPod, ...LinkedPod[]];
}

export interface Outcome {
  readonly hangs: readonly Hang[];
  /** The pods that the drain took from their nodes and that have none at its end. Replicas share an entry. */
  readonly stranded: ReadonlyMap<LinkedPod, Stranding>;
  /** Each victim, and the evicted pod that started its chain of preemptions. */
  readonly preempted: ReadonlyMap<LinkedPod, LinkedPod>;
  readonly launched: ReadonlyMap<LinkedPod, Offer>;
  /** Pending until a drained node came back. */
  readonly delayed: ReadonlySet<LinkedPod>;
}

/** The pods that lack only a node. One that is Unschedulable and yet seems to fit is held by something unseen. */
export const pendingPods = shared((context): ReadonlySet<LinkedPod> => {
  const { index } = context;
  const world = new World(index);
  const fits = (pod: LinkedPod): boolean => {
    const filters = STAGES.map((stage) => prepare(stage, pod, world));
    return world.hosts.some((host) => filters.every((filter) => !filter(host)));
  };
  const unplaced = (index.podsOn.get(undefined) ?? []).filter(
    (pod) => isActive(pod) && needsNode(pod) && !(pod.waiting === 'Unschedulable' && fits(pod)),
  );
  return new Set([...unplaced, ...index.pods.filter(awaitsRecreation)].filter((pod) => !unfollowed(context, pod)));
});

/** The same numbers for the same seed, so that a dump always gets the same answer. */
function generator(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x6d2b79f5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** The first play keeps the given order and the second reverses it. The others shuffle. */
function ordered<T>(items: readonly T[], seed: number, random: () => number): T[] {
  const ranked = items.map((item, i) => ({ item, rank: [i, -i][seed] ?? random() }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

export function play(context: DrainContext, seed: number): Outcome {
  const { index, chosen } = context;
  const random = generator(seed);
  const world = new World(index);
  const pending = pendingPods(context, undefined);
  const ledger = new Ledger(context, pending);
  const scheduler = new Scheduler(context, world, ledger, random);
  const hangs = new Map<Account, Hang>();
  const delayed = new Set<LinkedPod>();

  const evict = (pod: LinkedPod, host: Host): void => {
    world.unbind(pod, host);
    ledger.stop(pod);
    if (pod.owner && !willNotStart(context, pod)) scheduler.enqueue(pod);
  };

  const hold = (pod: LinkedPod, account: Account): void => {
    if (account.shut || hangs.get(account)?.held.push(pod)) return;
    const down = [...account.down];
    const homeless = down.find((one) => scheduler.waiting.has(one) && !scheduler.predecessorOf(one));
    // A replacement that would not start on any node has a cause of its own.
    const culprit = homeless ?? down.find(({ owner }) => !owner);
    const diagnosis = homeless && diagnose(context, homeless, world);
    if (culprit) hangs.set(account, { pod: culprit, diagnosis, budget: account.budget, held: [pod] });
  };

  /** Gives the pods that could not leave. */
  const drain = (host: Host): LinkedPod[] => {
    let left = ordered(
      host.pods.filter((pod) => needsNode(pod) && isEvicted(context, pod)),
      seed,
      random,
    );
    while (left.length > 0) {
      const before = left.length;
      left = left.filter((pod) => {
        if (!host.pods.includes(pod)) return false;
        if (ledger.holder(pod)) return true;
        evict(pod, host);
        return false;
      });
      if (left.length === before) break;
      world.opened.push(host);
      scheduler.settle();
    }
    for (const pod of left) {
      const account = ledger.holder(pod);
      if (account) hold(pod, account);
    }
    return left;
  };

  const { anyOrder, deletes, begin, before, after } = procedureOf(context);
  const targets = [...chosen].flatMap((name): Target[] => {
    const [node, host] = [index.nodes.get(name), world.host(name)];
    return node && host ? [{ node, host }] : [];
  });
  begin?.(world, targets, context);
  for (const pod of pending) scheduler.enqueue(pod);
  scheduler.settle();
  for (const target of anyOrder ? ordered(targets, seed, random) : targets) {
    const { host } = target;
    before?.(world, target);
    // The play goes on past a hang, to find what else is wrong. The held pods take no further part in it.
    const held = drain(host);
    if (deletes) {
      for (const pod of host.pods.filter((one) => needsNode(one) && !held.includes(one))) evict(pod, host);
      world.remove(host);
    } else if (after) {
      for (const pod of scheduler.waiting.keys()) if (pod.node !== undefined) delayed.add(pod);
    }
    after?.(world, target);
    scheduler.settle();
  }

  const stranded = new Map<LinkedPod, Stranding>();
  const examples = new Map<Workload | LinkedPod, Stranding>();
  for (const pod of scheduler.waiting.keys()) {
    if (pod.node === undefined) continue;
    const first = scheduler.predecessorOf(pod) ?? pod;
    const key = first.claims.length > 0 ? first : first.workload;
    const example = examples.get(key) ?? { pod: first, diagnosis: diagnose(context, first, world) };
    examples.set(key, example);
    stranded.set(pod, example);
  }
  const preempted = new Map<LinkedPod, LinkedPod>();
  for (const [victim, by] of scheduler.preempted) {
    let root: LinkedPod | undefined = by;
    while (root && !chosen.has(root.node ?? '')) root = scheduler.preempted.get(root);
    if (!root) continue;
    preempted.set(victim, root);
    if (!victim.owner || !needsNode(victim)) stranded.set(victim, { pod: victim });
  }
  for (const pod of stranded.keys()) if (!chosen.has(pod.node ?? '') && !preempted.has(pod)) stranded.delete(pod);
  return { hangs: [...hangs.values()], stranded, preempted, launched: scheduler.launched, delayed };
}

/** What each budget has left, as pods go down and come back in a play. */
import { budgetStatusOf } from '../budget';
import { isActive, type LinkedBudget, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';

export interface Account {
  readonly budget: LinkedBudget;
  /** How many pods may be down at once. */
  readonly room: number;
  /**
   * It allows no eviction even with every replacement running, which has a cause of its own. The play lets one pod go
   * at a time, as it would once that is mended.
   */
  readonly shut: boolean;
  /** These count for nothing, wherever they run. */
  readonly sick: ReadonlySet<LinkedPod>;
  readonly down: Set<LinkedPod>;
}

export class Ledger {
  private readonly accounts = new Map<LinkedBudget, Account>();

  /** `pending` are the pods that lack only a node when the play starts. */
  constructor(
    private readonly context: DrainContext,
    private readonly pending: ReadonlySet<LinkedPod>,
  ) {}

  /** The budget that refuses the pod's eviction. */
  holder(pod: LinkedPod): Account | undefined {
    return this.accountsOf(pod).find(({ room, down }) => down.size >= room);
  }

  /** Of some pods in order, those that their budgets could not spare. */
  guarded(pods: readonly LinkedPod[]): Set<LinkedPod> {
    const taken = new Map<Account, number>();
    const overdraws = (account: Account): boolean => {
      taken.set(account, (taken.get(account) ?? account.down.size) + 1);
      return account.shut || (taken.get(account) ?? 0) > account.room;
    };
    return new Set(pods.filter((pod) => this.accountsOf(pod).filter(overdraws).length > 0));
  }

  stop(pod: LinkedPod): void {
    for (const { down } of this.accountsOf(pod)) down.add(pod);
  }

  start(pod: LinkedPod): void {
    for (const { down } of this.accountsOf(pod)) down.delete(pod);
  }

  private accountsOf(pod: LinkedPod): Account[] {
    return pod.budgets.map((budget) => this.open(budget)).filter(({ sick }) => !sick.has(pod));
  }

  private open(budget: LinkedBudget): Account {
    let account = this.accounts.get(budget);
    if (account) return account;
    const status = budgetStatusOf(this.context, budget);
    const sick = new Set(status.sick.filter((pod) => !this.pending.has(pod)));
    const cured = status.sick.length - sick.size;
    const room = Math.max(status.allowed, status.ceiling > 0 ? status.eventual + cured - status.desired : 0);
    const overlaps = budget.pods.some((pod) => isActive(pod) && pod.budgets.length > 1);
    const down = new Set(budget.pods.filter((pod) => this.pending.has(pod)));
    account = { budget, room: Math.max(1, room), shut: room < 1 || status.syncFailed || overlaps, sick, down };
    this.accounts.set(budget, account);
    return account;
  }
}

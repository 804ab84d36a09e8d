/** What every format of a patch round says alike. */
import { describeFixes } from '../../cve/words';
import { groupBy } from '../../model/collections';
import { EVERY } from '../../model/finding';
import { clusterId } from '../../model/scan';
import { MINUTE } from '../../model/time';
import { accountLabel, namesOf, type Naming, type OfAccounts } from '../../text/accounts';
import { formatDuration } from '../../text/durations';
import { plural, sentenceOf, sentenceList } from '../../text/prose';
import { DEFAULT_PARALLEL, minutesOf } from '../pace';
import { blindHolds } from '../plan';
import type { Plan, PlanPool, PlanStep, PlanWave } from '../plan-file';

/** A plan is read far from the credentials that made it, so it always names the account. */
export function namingIn(report: OfAccounts): Naming {
  const nameOf = namesOf(report);
  return (id) => (id === EVERY ? undefined : accountLabel(id, nameOf(id)));
}

export type Pools = readonly [PlanPool, ...PlanPool[]];

const about = (minutes: number): string => `about ${formatDuration(minutes * MINUTE)}`;

export function moveOf({ from = '', to }: Pick<PlanPool, 'from' | 'to'>): string {
  return to === undefined ? from : `${from} → ${to}`;
}

export function sizeOf({ nodes, minutes }: PlanStep): string {
  return nodes === undefined || minutes === undefined ? 'size unknown' : `${plural(nodes, 'node')}, ${about(minutes)}`;
}

export function gainOf({ fixes: { releases, cves, exploited, urgent } }: PlanStep): string {
  const counts = [
    releases === undefined ? 'a newer release' : `${plural(releases, 'release')} newer`,
    cves !== undefined && describeFixes({ cves, exploited }),
  ];
  return counts.filter(Boolean).join(', ') + (urgent.length > 0 ? ` · urgent: ${sentenceList(urgent)}` : '');
}

/** Steps that make the same move for the same gain. */
export function byMove(steps: readonly PlanStep[]): (readonly [PlanStep, ...PlanStep[]])[] {
  return [...groupBy(steps, (step) => `${moveOf(step)} ${gainOf(step)}`).values()];
}

export function hasPools({ steps, leftToOwner, held, current }: PlanWave): boolean {
  return steps.length + leftToOwner.length + held.length + current.length > 0;
}

/** Where the wave's releases come from. */
export function ruleOf({ waves, releases }: Plan, wave: PlanWave): string {
  if (releases) return `Goes to ${sentenceList(releases)}, as --release says, with no soak.`;
  const before = waves[waves.indexOf(wave) - 1];
  if (!before) return 'Goes to the recommended release.';
  return before.soakDays
    ? `Goes to the release on which wave ${before.name} has been healthy for ${plural(before.soakDays, 'day')}.`
    : `Goes to the release on which wave ${before.name} is healthy now, with no soak.`;
}

/** One step of unknown size leaves the whole wave's duration unknown. */
function lengthOf(steps: readonly PlanStep[]): string {
  const clusters = groupBy(steps, clusterId).size;
  const [where, pace] =
    clusters > 1
      ? [` in ${clusters} clusters`, ` with ${Math.min(clusters, DEFAULT_PARALLEL)} side by side`]
      : ['', ''];
  return steps.some(({ minutes }) => minutes === undefined) ? where : `${where}, ${about(minutesOf(steps))}${pace}`;
}

export function tallyOf({ steps, leftToOwner, held, current }: PlanWave): string {
  const blocked = steps.filter(({ blockers }) => blockers.length > 0).length;
  const counts = [
    steps.length > 0 && `${plural(steps.length, 'step')}${lengthOf(steps)}`,
    blocked > 0 && `${blocked} blocked`,
    leftToOwner.length > 0 &&
      `${leftToOwner.length} left to ${leftToOwner.length === 1 ? 'its owner' : 'their owners'}`,
    held.length > 0 && `${held.length} held`,
    current.length > 0 && `${current.length} with nothing to do`,
  ];
  return counts.filter(Boolean).join(' · ') || 'no pool';
}

/** The last word, which never says that all is well while something was not seen. */
export function verdictOf(plan: Plan): string {
  const { waves, unmatched, unchecked } = plan;
  const steps = waves.flatMap((wave) => wave.steps).length;
  const blind = blindHolds(plan).length;
  const isEmpty = !waves.some(hasPools) && unmatched.length === 0;
  const unseen = [
    unchecked.length > 0 && `${plural(unchecked.length, 'item')} could not be checked`,
    blind > 0 && `${plural(blind, 'pool is', 'pools are')} held for want of evidence`,
  ].filter((part) => typeof part === 'string');
  return [
    isEmpty ? 'No node pool was found.' : `${steps === 0 ? 'No step' : plural(steps, 'step')} to apply.`,
    unmatched.length > 0 && `${plural(unmatched.length, 'pool matches', 'pools match')} no wave.`,
    unseen.length > 0 && `The plan is incomplete: ${unseen.join(', and ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The owners whom a pool's advice names by itself. */
const NAMED_IN_ADVICE = ['cloudformation', 'cluster-api'];

export function reasonOf({ code, reason, pin }: PlanPool): string | undefined {
  return pin !== undefined && NAMED_IN_ADVICE.includes(code) ? undefined : sentenceOf(reason);
}

/** Pools of which the same is said. */
export function alike(pools: readonly PlanPool[]): Pools[] {
  return [
    ...groupBy(pools, ({ reason, pin, advice, command }) => JSON.stringify([reason, pin, advice, command])).values(),
  ];
}

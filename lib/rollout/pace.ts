/** How fast a wave goes: one group at a time in a cluster, and a few clusters side by side. */
import { groupBy } from '../model/collections';
import { clusterId } from '../model/scan';
import type { PlanStep } from './plan-file';

export const DEFAULT_PARALLEL = 3;

/** The minutes that `apply` needs by default. Each cluster begins, in the plan's order, as soon as a place is free. */
export function minutesOf(steps: readonly PlanStep[]): number {
  const places = Array<number>(DEFAULT_PARALLEL).fill(0);
  for (const own of groupBy(steps, clusterId).values()) {
    const freeAt = Math.min(...places);
    places[places.indexOf(freeAt)] = own.reduce((end, { minutes = 0 }) => end + minutes, freeAt);
  }
  return Math.max(...places);
}

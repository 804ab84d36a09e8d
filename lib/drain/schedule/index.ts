/** Follows each evicted pod to its next node. */
import type { LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import type { Cause, Note } from '../result';

export function placementCauses(_: DrainContext, { owner, placement }: LinkedPod): Cause[] {
  if (!owner || placement.scheduler === undefined) return [];
  return [
    {
      cause: 'placement-unknown',
      brief: `placed by ${placement.scheduler}`,
      summary: `Scheduler ${placement.scheduler} places it, by rules that are not known here.`,
      fixes: [{ text: 'Evict one pod first, and see that its replacement starts.' }],
    },
  ];
}

export function placementNotes({ index, chosen }: DrainContext): Note[] {
  if ([...chosen].every((name) => index.nodes.get(name)?.capacity)) return [];
  const summary = 'The nodes do not say what they can hold, so a pod with nowhere to go would go unseen.';
  return [{ note: 'not-simulated', subject: 'nodes', summary }];
}

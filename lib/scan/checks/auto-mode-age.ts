import type { Fleet, Instance } from '../../model/fleet';
import { wholeDays } from '../../model/time';
import { plural } from '../../text/prose';
import { autoPoolsOf, clustersOf } from '../clusters';
import { STEP } from '../fixes/steps';
import { judgeEach, type Check, type Judgement, type Subject } from './check';

/** The longest that AWS lets such a node live. */
const LIFETIME_DAYS = 21;

interface AutoPool extends Subject {
  readonly instances: readonly Instance[];
}

/** The scan itself reports a listing of instances that failed. */
function subjectsOf(fleet: Fleet): AutoPool[] {
  return clustersOf(fleet)
    .filter(({ cluster }) => !cluster.pools?.failure)
    .flatMap(({ cluster, location, tags }) =>
      autoPoolsOf(cluster).map((pool) => ({
        location: { ...location, resource: `auto-mode/${pool.name}` },
        tags: { ...tags, ...pool.tags },
        provisional: false,
        instances: pool.instances,
      })),
    );
}

function judge({ instances }: AutoPool, now: Date): Judgement {
  const overaged = instances.flatMap(({ id, launchedAt = now }) => {
    const age = wholeDays(launchedAt, now);
    return age > LIFETIME_DAYS ? { id, age } : [];
  });
  const oldest = overaged.at(-1);
  if (!oldest) return {};
  return {
    finding: {
      severity: 'warning',
      summary: `a node is ${plural(oldest.age, 'day')} old, though Auto Mode replaces its nodes within ${LIFETIME_DAYS}`,
      fix: { action: 'free-auto-node' },
      daysBehind: oldest.age,
      notes: [
        `That is ${oldest.id}.${overaged.length > 1 ? ` In all, ${overaged.length} of its ${instances.length} nodes are too old.` : ''}`,
      ],
    },
  };
}

export const autoModeAge: Check = {
  id: 'auto-mode-age',
  kind: 'ami',
  needs: ['nodegroups', 'instances'],
  step: STEP.patchNodes,
  docs: {
    finds: `An Auto Mode node that is more than ${LIFETIME_DAYS} days old`,
    severity: '`warning`',
    details: `AWS patches Auto Mode nodes by replacing them, and lets none live for more than ${LIFETIME_DAYS} days. A node that is
older has missed those patches, whatever kept it alive. \`daysBehind\` is the age of the pool's oldest node. We do not know
whether this happens on real AWS.`,
  },
  run: (fleet, context) => judgeEach(autoModeAge, subjectsOf(fleet), context, (pool) => judge(pool, context.now)),
};

import { withDefaults } from '../../../lib/config/config';
import type { Settings } from '../../../lib/config/settings';
import { openFeeds } from '../../../lib/feeds/reader';
import { parsePlan, serialisePlan } from '../../../lib/rollout/plan-file';
import { parseChosen } from '../../../lib/rollout/plan/chosen';
import { readRound, type ReadOptions } from '../../../lib/rollout/read/round';
import { SAMPLE_DATE, type Cluster, type Nodegroup } from '../../sandbox/account';
import { APRIL, REGION, start } from '../../scan/harness';

export const [MAY, EARLY_JUNE, JUNE] = ['1.35.4-20260505', '1.35.5-20260610', '1.35.6-20260625'];

export const WAVES = [
  { name: 'staging', match: { tags: { env: 'staging' } }, soakDays: 3 },
  { name: 'prod', match: { tags: { env: 'prod' } } },
];

/** A group that was updated to a release at some time. */
export function updated(
  cluster: Cluster,
  name: string,
  releaseVersion: string,
  at: string,
  more: Partial<Nodegroup> = {},
) {
  const group = cluster.addNodegroup(name, { releaseVersion, createdAt: '2026-01-10T00:00:00Z', ...more });
  cluster.addUpdate(name, { createdAt: at });
  return group;
}

export interface PlanOptions extends Partial<ReadOptions> {
  settings?: Settings;
  release?: string[];
}

/** Every plan is saved and opened again, so each test also shows that `apply` would take it. */
export async function planWith({ settings, release = [], ...options }: PlanOptions = {}) {
  const config = withDefaults({ rollout: { waves: WAVES }, ...settings });
  const feeds = openFeeds({ offline: config.feeds.offline });
  const made = await readRound({
    config,
    feeds,
    regions: [REGION],
    now: SAMPLE_DATE,
    chosen: parseChosen(release),
    ...options,
  });
  const plan = parsePlan(serialisePlan(made));
  return { plan, first: plan.waves[0]!, last: plan.waves.at(-1)! };
}

/** staging/web has run June's release since 1 July, and prod/web runs April's. A newer one is recommended. */
export async function startWaves() {
  const world = await start();
  const staging = world.region.addCluster('staging', { tags: { env: 'staging' } });
  const prod = world.region.addCluster('prod', { tags: { env: 'prod' } });
  return {
    ...{ ...world, staging, prod },
    canary: updated(staging, 'web', JUNE, '2026-07-01T09:00:00Z'),
    web: updated(prod, 'web', APRIL, '2026-04-20T09:00:00Z'),
    image: (releaseVersion: string, amiType = 'AL2023_x86_64_STANDARD') =>
      world.region.imageId({ amiType, kubernetesVersion: releaseVersion.slice(0, 4), releaseVersion }),
  };
}

export type World = Awaited<ReturnType<typeof startWaves>>;

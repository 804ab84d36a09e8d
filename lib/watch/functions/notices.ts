import { decideHealth } from '../alerts/health';
import type { HealthPage } from '../alerts/health-event';
import type { Runtime } from './runtime';

/** Takes in a page from AWS Health, if there is one, and announces whatever is due. */
export async function reviewNotices(runtime: Runtime, account: string, page?: HealthPage): Promise<void> {
  const { config, store } = await runtime.withSnoozes();
  const { clusterTags, channels } = (await store.read('scan')) ?? {};
  const context = { config, account, clusterTags, channels, regions: config.regions ?? [process.env.AWS_REGION ?? ''] };
  await store.update('health', (state) => decideHealth(state, page, { ...context, now: new Date() }));
}

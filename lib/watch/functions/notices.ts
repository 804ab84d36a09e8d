import { decideHealth } from '../alerts/health';
import type { HealthPage } from '../alerts/health-event';
import type { Runtime } from './runtime';

/** Takes in a page from AWS Health, if there is one, and announces whatever is due. */
export async function reviewNotices({ config, store }: Runtime, account: string, page?: HealthPage): Promise<void> {
  const { clusterTags = {} } = (await store.read('scan')) ?? {};
  await store.update('health', (state) => decideHealth(state, page, { config, account, clusterTags, now: new Date() }));
}

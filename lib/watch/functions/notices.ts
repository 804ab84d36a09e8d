import { decideHealth } from '../alerts/health';
import type { HealthPage } from '../alerts/health-event';
import type { Runtime } from './runtime';

/** Takes in a page from AWS Health, if there is one, and announces whatever is due. */
export async function reviewNotices(runtime: Runtime, account: string, page?: HealthPage): Promise<void> {
  const { config, store } = await runtime.withSnoozes();
  const lastScan = await store.read('scan');
  const { clusterTags, channels, accounts = [] } = lastScan ?? {};
  const names = new Map(accounts.flatMap(({ id, name }) => (name ? [[id, name]] : [])));
  const regions = config.regions ?? [process.env.AWS_REGION ?? ''];
  const context = { config, account, clusterTags, channels, names, regions, lastScan };
  await store.update('health', (state) => decideHealth(state, page, { ...context, now: new Date() }));
}

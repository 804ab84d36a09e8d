import { decideHealth } from '../alerts/health';
import type { HealthPage } from '../alerts/health-event';
import type { Runtime } from './runtime';

/** Takes in a page from AWS Health, if there is one, and announces whatever is due. */
export async function reviewNotices(runtime: Runtime, account: string, page?: HealthPage): Promise<void> {
  const { config, store } = await runtime.withSnoozes();
  const { clusterTags, channels, accounts = [] } = (await store.read('scan')) ?? {};
  const names = new Map(accounts.flatMap(({ id, name }) => (name ? [[id, name]] : [])));
  const regions = config.regions ?? [process.env.AWS_REGION ?? ''];
  const context = { config, account, clusterTags, channels, names, regions };
  await store.update('health', (state) => decideHealth(state, page, { ...context, now: new Date() }));
}

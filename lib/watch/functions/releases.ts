import { MINUTE } from '../../model/time';
import { readReleases } from '../../scan/fleet/releases';
import { decideReleases } from '../alerts/releases';
import { log } from '../environment';
import { takeLease } from '../store/lease';
import type { Runtime } from './runtime';

/** Asks SSM about the images that the last scan saw, and announces each new release. */
export async function announceReleases({ config, store }: Runtime, account: string): Promise<void> {
  if (!config.announceReleases) return;
  const { releases, failures } = await readReleases((await store.read('scan'))?.images ?? []);
  // The scan reads the same parameters, and reports it when they stay out of reach.
  for (const failure of failures) log.warn('Could not read releases', { ...failure });
  await store.update('releases', (state) => decideReleases(state, releases, { config, account, now: new Date() }));
}

/** A message on the public topic comes from an account we do not know, so it is only ever a cue to look. */
export async function onAmiTopic(runtime: Runtime, account: string): Promise<void> {
  const lease = await takeLease(runtime.table, 'ami-topic', MINUTE);
  if (lease.status === 'ours') await announceReleases(runtime, account);
}

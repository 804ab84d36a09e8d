import { readFixCount } from '../../cve/read';
import { messageOf } from '../../model/errors';
import { HOUR, MINUTE, SECOND } from '../../model/time';
import { readReleases } from '../../scan/fleet/releases';
import { fingerprint } from '../alerts/decision';
import { decideReleases, moveKey, type Move, type ReleaseContext } from '../alerts/releases';
import { log } from '../environment';
import { takeLease } from '../store/lease';
import type { Runtime } from './runtime';

/** The longest that an announcement waits for the feeds. */
const FEED_SECONDS = 20;

/** What each move fixes, as far as the feeds tell in time. Never throws. */
async function readFixes({ config, table, feeds }: Runtime, moves: readonly Move[]): Promise<ReleaseContext['fixes']> {
  if (moves.length === 0) return undefined;
  try {
    // One try only: if a feed kills this run, the next one announces the release without it.
    const lease = await takeLease(table, `fixes-${fingerprint(...moves.map(moveKey))}`, HOUR);
    if (lease.status !== 'ours') return undefined;
    const reader = feeds(AbortSignal.timeout(FEED_SECONDS * SECOND));
    const counts = moves.map(async (move) => [moveKey(move), await readFixCount(reader, config.feeds, move)] as const);
    return new Map(await Promise.all(counts));
  } catch (error) {
    log.warn('Could not tell what a release fixes', { reason: messageOf(error) });
    return undefined;
  }
}

/** Asks SSM about the images that the last scan saw, and announces each new release. */
export async function announceReleases(runtime: Runtime, account: string): Promise<void> {
  const { config, store } = runtime;
  if (!config.announceReleases) return;
  const { releases, failures } = await readReleases((await store.read('scan'))?.images ?? []);
  // The scan reads the same parameters, and reports it when they stay out of reach.
  for (const failure of failures) log.warn('Could not read releases', { ...failure });
  const context = { config, account, now: new Date() };
  // A dry run names what is about to be announced, so that a quiet tick asks no feed.
  const fixes = await readFixes(runtime, decideReleases(await store.read('releases'), releases, context).moves);
  await store.update('releases', (state) => decideReleases(state, releases, { ...context, fixes }));
}

/** A message on the public topic comes from an account we do not know, so it is only ever a cue to look. */
export async function onAmiTopic(runtime: Runtime, account: string): Promise<void> {
  const lease = await takeLease(runtime.table, 'ami-topic', MINUTE);
  if (lease.status === 'ours') await announceReleases(runtime, account);
}

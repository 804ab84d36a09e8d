import { setTimeout as sleep } from 'node:timers/promises';
import type { DrainOptions } from '../../drain/analyse';
import { indexCluster } from '../../drain/cluster-index';
import type { ClusterReader } from '../../drain/kube/connect';
import type { KubeCluster } from '../../drain/kube/objects';
import { selectNodes } from '../../drain/nodes';
import { statusLine, WATCH_FORMATS } from '../../drain/report/watch';
import { advance, isDrained, NOT_BEGUN, remaining, type Ending, type Watch } from '../../drain/watch';
import { messageOf, UserError } from '../../model/errors';
import { MINUTE, SECOND } from '../../model/time';
import { EXIT } from '../exit';
import { interruptible, print, printNotice, screenOf, showProgress } from '../terminal';
import { drainExitCode } from './exit';
import type { DrainFlags } from './run';

const INTERVAL_SECONDS = 5;
const PATIENCE = 10 * MINUTE;
/** A drainer that takes one node at a time leaves none cordoned for a moment. */
const QUIET_LOOKS = 3;

type Options = Omit<DrainOptions, 'now'>;

/** Without its nodes a cluster would look drained, and without its budgets a held pod would look free. */
function refuseGaps({ missing }: KubeCluster, first: boolean): void {
  const gap = Object.entries(missing).find(
    ([kind, why]) => kind === 'nodes' || (!first && why.kind !== 'denied' && kind === 'poddisruptionbudgets'),
  );
  if (gap) throw new UserError(`Cannot list the ${gap[0]}, which --watch needs: ${gap[1].reason}.`);
}

async function follow(
  read: ClusterReader,
  options: Options,
  flags: DrainFlags,
  signal: AbortSignal,
): Promise<[Watch, Ending]> {
  let watch = NOT_BEGUN;
  let failingSince: number | undefined;
  let quiet = 0;
  const stopped = (): boolean => signal.aborted;
  while (!stopped()) {
    const start = Date.now();
    const first = watch === NOT_BEGUN;
    try {
      const cluster = await read(signal);
      refuseGaps(cluster, first);
      const index = indexCluster(cluster);
      // Only at first, since a node that has been drained is soon gone.
      if (first) selectNodes(index, options);
      const now = new Date();
      const next = advance(watch, index, { ...options, now });
      if (failingSince !== undefined) printNotice('The cluster answers again.');
      failingSince = undefined;
      print(WATCH_FORMATS[flags.format].change(first ? undefined : watch, next, now, screenOf()));
      watch = next;
      quiet = isDrained(watch) ? quiet + 1 : 0;
      if (quiet === QUIET_LOOKS) return [watch, remaining(watch).length > 0 ? 'abandoned' : 'drained'];
      showProgress(statusLine(watch));
    } catch (error) {
      if (stopped()) break;
      if (first || !(error instanceof UserError)) throw error;
      if (failingSince === undefined) printNotice(`${messageOf(error)} Trying again for ${PATIENCE / MINUTE} minutes.`);
      failingSince ??= start;
      if (Date.now() - failingSince > PATIENCE) return [watch, 'lost'];
    }
    // A large cluster gets at least as long to rest as it took to list.
    const pause = Math.max((flags.interval ?? INTERVAL_SECONDS) * SECOND, Date.now() - start);
    await sleep(pause, undefined, { signal }).catch(() => undefined);
  }
  return [watch, 'interrupted'];
}

export async function watchDrain(read: ClusterReader, options: Options, flags: DrainFlags): Promise<number> {
  const unread = new AbortController();
  process.stdout.once('error', () => {
    unread.abort();
  });
  const [watch, ending] = await interruptible((signal) =>
    follow(read, options, flags, AbortSignal.any([signal, unread.signal])),
  );
  print(WATCH_FORMATS[flags.format].end(watch, ending, new Date(), screenOf()));
  const code = drainExitCode(
    [...(ending === 'drained' ? [] : watch.holds), ...remaining(watch).map(({ pod }) => pod)],
    flags.failOn,
  );
  return code === EXIT.ok && ending !== 'drained' ? EXIT.unchecked : code;
}

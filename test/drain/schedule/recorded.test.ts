/** Drains of generated clusters, each recorded from a real scheduler, controllers and Eviction API. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { analyse } from '../../../lib/drain/analyse';
import { indexCluster } from '../../../lib/drain/cluster-index';
import { readDumps } from '../../../lib/drain/kube/dump';
import type { Drainer } from '../../../lib/drain/result';

interface Recording {
  name: string;
  args: string[];
  dump: object;
  outcome: string;
}

const recordings: Recording[] = JSON.parse(
  gunzipSync(readFileSync(join(__dirname, '../../data/kubernetes/reschedules.json.gz'))).toString(),
);

function verdictOf({ args, dump }: Recording) {
  const values = (flag: string) => args.filter((_, i) => args[i - 1] === flag);
  const index = indexCluster(readDumps([{ name: 'dump', bytes: Buffer.from(JSON.stringify(dump)) }], true));
  const selection = { nodes: values('--node'), nodegroups: values('--nodegroup'), by: values('--by')[0] as Drainer };
  return analyse(index, { now: new Date('2026-12-25T12:00:00Z'), ...selection }).verdict;
}

test.each([
  ['drained', 38, ['clear', 'slow']],
  ['stranded', 16, ['at-risk']],
  ['stuck', 14, ['blocked']],
])('each drain that ended %s is foreseen', (outcome, count, verdicts) => {
  const drains = recordings.filter((one) => one.outcome === outcome);
  expect(drains).toHaveLength(count);
  expect(drains.filter((one) => !verdicts.includes(verdictOf(one))).map(({ name }) => name)).toEqual([]);
});

/** The time from a parsed dump to verdicts, against the time to parse it. */
import { analyse, type DrainOptions } from '../lib/drain/analyse';
import { indexCluster } from '../lib/drain/cluster-index';
import { assemble, KINDS, slimObject } from '../lib/drain/kube/kinds';
import { groupBy } from '../lib/model/collections';
import { ok } from '../lib/model/read';
import type { KubeObject } from '../test/sandbox/kube-objects';
import { budgetCluster, busyCluster, REPLICAS } from './drain-clusters';
import { figure, timed } from './measure';

function judge(items: KubeObject[], options?: Partial<DrainOptions>) {
  const byKind = groupBy(items, ({ kind }) => kind);
  const slim = assemble(
    (resource) => ok((byKind.get(KINDS[resource].kind) ?? []).map((one) => slimObject(resource, one))),
    true,
  );
  return analyse(indexCluster(slim), { now: new Date(), ...options });
}

async function measure(pods: number) {
  const text = budgetCluster(pods);
  const parse = await timed(() => JSON.parse(text));
  const { items } = JSON.parse(text);
  const report = judge(items);
  if (report.pods.length !== pods || report.workloads.length !== (pods / REPLICAS) * 0.3)
    throw new Error('The verdicts are not those planted.');
  return { parse, analysis: await timed(() => judge(items)), megabytes: text.length / 1e6 };
}

const DRAINS: [name: string, options: Partial<DrainOptions>, groups: number][] = [
  ['100 of 1,000 nodes drained by EKS', { nodegroups: ['group-4'], by: 'eks' }, 1],
  ['100 of 1,000 nodes drained by kubectl', { nodegroups: ['group-4'], by: 'kubectl' }, 1],
  ['Each of ten groups of 100 nodes in turn', {}, 10],
];

async function measureDrains() {
  const text = busyCluster();
  const parse = await timed(() => JSON.parse(text));
  const { items } = JSON.parse(text);
  for (const [name, options, groups] of DRAINS) {
    // Only a simulation that reaches each group's last node finds its pinned pod, and nothing else may be in trouble.
    const troubled = judge(items, options).workloads.filter(({ verdict }) => verdict !== 'slow');
    const found = troubled.filter(({ name, verdict }) => name.startsWith('pinned') && verdict === 'at-risk').length;
    const others = troubled.length - found;
    const analysis = await timed(() => judge(items, options));
    const ratio = analysis / parse;
    const times = `${analysis.toFixed(0)} ms, against ${parse.toFixed(0)} ms to parse ${(text.length / 1e6).toFixed(0)} MB`;
    const result = `${ratio.toFixed(2)} times: ${times}`;
    // The target is for one drain.
    if (groups === 1) figure(name, result, 'at most 10 times', ratio <= 10);
    else console.log(`       ${name}: ${result}`);
    figure(
      '  Pods with nowhere to go',
      `${found} planted ones found, ${others} other workloads in trouble`,
      `${groups} and 0`,
      found === groups && others === 0,
    );
  }
}

async function main() {
  const small = await measure(7_500);
  const { parse, analysis, megabytes } = await measure(30_000);
  const ratio = analysis / parse;
  const times = `${analysis.toFixed(0)} ms, against ${parse.toFixed(0)} ms to parse ${megabytes.toFixed(0)} MB`;
  figure('30,000 pods and 3,000 budgets', `${ratio.toFixed(2)} times: ${times}`, 'at most 3 times', ratio <= 3);
  const growth = analysis / small.analysis;
  figure(
    'Four times the pods and budgets',
    `${growth.toFixed(1)} times the time`,
    'linear, at most 6 times',
    growth <= 6,
  );
  await measureDrains();
}

void main();

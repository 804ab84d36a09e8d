import { readdirSync, readFileSync } from 'node:fs';
import { analyse, type DrainOptions } from '../../lib/drain/analyse';
import { indexCluster } from '../../lib/drain/cluster-index';
import { readDumps } from '../../lib/drain/kube/dump';
import { drainJson } from '../../lib/drain/report/json';
import { outlookOf } from '../../lib/drain/report/outlook';
import { drainTable } from '../../lib/drain/report/table';
import { PLAIN } from './judge';

const FOLDER = 'test/data/drain-cases';
const now = new Date('2026-12-26T00:00:00Z');
const EKS = { nodegroups: ['main'] };
const KARPENTER = { nodegroups: ['general'], by: 'karpenter' } as const;
const kubectl = (...nodes: string[]) => ({ nodes, by: 'kubectl' }) as const;

const WAIT = /\bwait\b/i;
const LOOSEN = /patch pdb|Change the budget|Accept (an outage|only)/;
const ADD_REPLICAS = /--replicas|Run (at least )?\d+ replicas|(add|more) replicas/i;
const SPREAD = /spread the pods|add a (topology )?spread/i;
const ADD_NODES = /(Fix|Or): .*add (a |\d+ |more )?nodes?/i;

/** A dump, the arguments, the verdict, what the output must say, and what it must not. */
const CASES: [string, Partial<DrainOptions>, string, RegExp, RegExp[]][] = [
  ['anti-affinity-kubectl', kubectl('old-a', 'old-b'), 'blocked', /no-node-fits/, [ADD_REPLICAS, LOOSEN]],
  ['anti-affinity-kubectl', kubectl('old-a'), 'at-risk', /no-node-fits/, [ADD_REPLICAS, LOOSEN]],
  ['control-spread-honor', kubectl('old-a'), 'slow', /pdb-serialises/, [/no-node-fits/]],
  ['eck-one-master', EKS, 'blocked', /only 1 master.*Add master/s, [/green/, WAIT, LOOSEN]],
  ['emptydir-database', EKS, 'at-risk', /emptyDir data, which is lost/, [/will stop|block/i]],
  ['foreign-daemonset-kubectl', kubectl('old-a'), 'clear', /older versions fail/, [/--force|any more|gone/]],
  ['hand-label', EKS, 'blocked', /tier=edge.*node group/s, [/kubectl label/, LOOSEN]],
  ['image-gone', EKS, 'at-risk', /web-0.*web-1 cannot pull.*Fix the image/s, [/restart/i]],
  ['job-no-retry', EKS, 'at-risk', /backoffLimit 0.*finish.*DisruptionTarget/s, [/retried/]],
  ['karpenter-annotated-idle-node', KARPENTER, 'blocked', /k-a is annotated/, [/terminationGracePeriod/]],
  ['karpenter-budget-eaten', KARPENTER, 'blocked', /10%.*Repair or delete k-dead/s, [WAIT, LOOSEN]],
  ['karpenter-budget-zero', KARPENTER, 'blocked', /0 nodes for Drifted.*Edit that budget/s, [/add a/i]],
  ['karpenter-grace-overrides-pdb', KARPENTER, 'at-risk', /Period of 1h.*despite its budget/, [/will stop/]],
  ['karpenter-on-its-own-node', KARPENTER, 'at-risk', /Move it out of the pool/, [ADD_REPLICAS]],
  ['karpenter-pool-default-drainer', { nodegroups: ['general'] }, 'blocked', /by Karpenter.*do-not-disrupt/s, [/EKS/]],
  ['karpenter-unready-pod', KARPENTER, 'blocked', /allowed: web-0.*never asks.*AlwaysAllow/s, [/"minAvailable"/]],
  ['no-room-kubectl', kubectl('old-a'), 'blocked', /CPU.*Add a node/s, [WAIT, SPREAD, LOOSEN]],
  ['pinned-hostname', EKS, 'blocked', /old-a.*selector/is, [WAIT, ADD_NODES, LOOSEN]],
  ['pod-security-tightened', EKS, 'blocked', /baseline.*hostNetwork/, [ADD_NODES, /restart/i, LOOSEN]],
  ['spread-eks', EKS, 'blocked', /nodeTaintsPolicy: Honor/, [WAIT, SPREAD, LOOSEN]],
  ['strimzi-webhook-noise', EKS, 'unknown', /shop\/bus.*3 unknown, 6 clear/s, [/shop\/(web|cart)/]],
  ['webhook-gates-itself', EKS, 'blocked', /no pod that it selects can be created.*Exempt/s, [/short outage/]],
  ['zalando-primary', EKS, 'unknown', /operator-managed.*switch over to a replica on a new node/s, [LOOSEN]],
];

test.each(CASES)('%s with %j is %s', (name, options, verdict, says, mustNotSay) => {
  const index = indexCluster(readDumps([{ name, bytes: readFileSync(`${FOLDER}/${name}.json`) }], true));
  const report = analyse(index, { ...options, now });
  const table = drainTable(report, 'dump', PLAIN);
  expect(JSON.parse(drainJson(report, now)).verdict).toBe(verdict);
  expect(table).toMatch(says);
  for (const words of [...mustNotSay, /delete (the )?(pdb|budget)|--force|--disable-eviction/i]) {
    expect(table).not.toMatch(words);
  }
  for (const group of options.nodegroups ?? []) {
    const resource = `${report.by === 'eks' ? 'nodegroup' : 'karpenter'}/${group}`;
    expect(outlookOf(index, { resource, failedNodes: [] }, now).verdict).toBe(verdict);
  }
});

test('every dump has a row', () => {
  expect([...new Set(CASES.map(([name]) => `${name}.json`))]).toEqual(readdirSync(FOLDER).sort());
});

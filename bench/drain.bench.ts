/** The time from a parsed dump to verdicts, against the time to parse it. All in one namespace, the worst case. */
import { analyse } from '../lib/drain/analyse';
import { indexCluster } from '../lib/drain/cluster-index';
import { assemble, KINDS, slimObject } from '../lib/drain/kube/kinds';
import { groupBy } from '../lib/model/collections';
import { ok } from '../lib/model/read';
import {
  dumpOf,
  hpa,
  mounting,
  node,
  pdb,
  pdbStatus,
  volume,
  workload,
  type KubeObject,
} from '../test/sandbox/kube-objects';
import { figure, timed } from './measure';

const REPLICAS = 10;
const ZONE = 'topology.kubernetes.io/zone';
const at = '2026-07-01T00:00:00Z';

/** What the API server adds to every pod. A real one also has probes, mounts and managed fields, and parses more slowly. */
const served = {
  metadata: { creationTimestamp: at, resourceVersion: '123456789' },
  spec: {
    containers: [
      {
        name: 'main',
        image: 'example/app:1.2.3',
        ports: [{ containerPort: 8080, protocol: 'TCP' }],
        resources: { limits: { memory: '256Mi' }, requests: { cpu: '100m', memory: '256Mi' } },
      },
    ],
    tolerations: ['not-ready', 'unreachable'].map((taint) => ({
      key: `node.kubernetes.io/${taint}`,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: 300,
    })),
  },
  status: {
    conditions: ['Initialized', 'Ready', 'ContainersReady', 'PodScheduled'].map((type) => ({
      type,
      status: 'True',
      lastTransitionTime: at,
    })),
    containerStatuses: [{ name: 'main', ready: true, restartCount: 0, state: { running: { startedAt: at } } }],
  },
};

/** Ten pods a budget and thirty a node. In every ten apps one is blocked, one overlaps, one autoscales and one has a volume. */
function cluster(pods: number) {
  const nodes = Array.from({ length: pods / 30 }, (_, i) => node(`node-${i}`));
  const apps = Array.from({ length: pods / REPLICAS }, (_, i) => {
    const name = `app-${i}`;
    const on = Array.from({ length: REPLICAS }, (_, n) => `node-${(i * REPLICAS + n) % nodes.length}`);
    const spec = { ...served.spec, ...(i % 10 === 3 && mounting(name)) };
    const keep = i % 10 === 0 ? REPLICAS : REPLICAS - 1;
    const selector = { matchLabels: { team: 'shop', app: i % 10 === 5 ? `app-${i - 1}` : name } };
    return [
      ...workload(name, { ...served, on, spec, labels: { team: 'shop' } }),
      pdb(name, { minAvailable: keep, selector }, { status: pdbStatus(REPLICAS, keep, REPLICAS) }),
      ...(i % 10 === 2 ? [hpa(name, 1)] : []),
      ...(i % 10 === 3 ? volume(name, ZONE, ['eu-west-1a']) : []),
    ];
  });
  return dumpOf([...nodes, ...apps.flat()]);
}

function judge(items: KubeObject[]) {
  const byKind = groupBy(items, ({ kind }) => kind);
  const slim = assemble(
    (resource) => ok((byKind.get(KINDS[resource].kind) ?? []).map((one) => slimObject(resource, one))),
    true,
  );
  return analyse(indexCluster(slim), { now: new Date() });
}

async function measure(pods: number) {
  const text = cluster(pods);
  const parse = await timed(() => JSON.parse(text));
  const { items } = JSON.parse(text);
  const report = judge(items);
  if (report.pods.length !== pods || report.workloads.length !== (pods / REPLICAS) * 0.3)
    throw new Error('The verdicts are not those planted.');
  return { parse, analysis: await timed(() => judge(items)), megabytes: text.length / 1e6 };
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
}

void main();

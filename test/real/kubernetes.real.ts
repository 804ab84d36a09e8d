/** The drain analysis against a real API server, its controllers and its scheduler. */
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import pLimit from 'p-limit';
import type { PodResult } from '../../lib/drain/result';
import { folderWith, runCli, startCli } from '../cli/run';
import { judge } from '../drain/judge';
import { hpa, node, object, pdb, workload, type KubeObject } from '../sandbox/kube-objects';
import { startControlPlane, until, type ControlPlane } from './control-plane';
import { record } from './drains/record';
import { foresee, foreseeMove } from './drains/score';
import { startStage, type Stage } from './drains/stage';
import { POD_SPECS } from './pod-specs';

jest.setTimeout(600_000);
const folder = folderWith();
let plane: ControlPlane;

type State = 'ready' | 'unready' | 'pending' | 'succeeded' | 'terminating';
interface App {
  kind?: 'Deployment' | 'StatefulSet' | 'Job' | 'Pod';
  /** One pod in each. */
  states: State[];
  labels?: Record<string, string>;
}

/** What each app's pods should become, by `namespace/app`. Pods beyond these become Ready. */
const wanted = new Map<string, State[]>();
const started = new Set<string>();

function manifests(
  namespace: string,
  name: string,
  { kind = 'Deployment', states, labels: extra }: App,
  nodeName: string,
) {
  const labels = { app: name, own: name, ...extra };
  const spec = { nodeName, containers: [{ name: 'main', image: 'example' }], terminationGracePeriodSeconds: 800 };
  const count = states.length;
  if (kind === 'Pod') return states.map((_, i) => object('v1', kind, `${name}-${i}`, { namespace, labels, spec }));
  if (kind === 'Job') {
    const template = { metadata: { labels }, spec: { ...spec, restartPolicy: 'Never' } };
    // Otherwise a terminating pod is replaced after a back-off, when the cluster seemed to have settled.
    return [
      object('batch/v1', kind, name, {
        namespace,
        spec: { parallelism: count, podReplacementPolicy: 'Failed', template },
      }),
    ];
  }
  const own = { replicas: count, selector: { matchLabels: { own: name } }, template: { metadata: { labels }, spec } };
  return [
    object('apps/v1', kind, name, {
      namespace,
      spec: { ...own, ...(kind === 'StatefulSet' && { podManagementPolicy: 'Parallel' }) },
    }),
  ];
}

async function deploy(namespace: string, apps: Record<string, App>, others: KubeObject[], nodeName = 'node-a') {
  await plane.create(object('v1', 'Namespace', namespace));
  for (const [name, app] of Object.entries(apps)) {
    wanted.set(`${namespace}/${name}`, [...app.states]);
    for (const manifest of manifests(namespace, name, app, nodeName)) await plane.create(manifest);
  }
  for (const other of others) await plane.create({ ...other, metadata: { ...other.metadata, namespace } });
}

/** Plays the kubelet, until the controllers have nothing more to change. */
async function settle(namespace?: string) {
  const scope = namespace ? `/namespaces/${namespace}` : '';
  let [last, quiet] = ['', 0];
  await until('the cluster settles', async () => {
    const pods: KubeObject[] = (await plane.send('GET', `/api/v1${scope}/pods`)).items;
    const budgets = (await plane.send('GET', `/apis/policy/v1${scope}/poddisruptionbudgets`)).items;
    const fresh = pods.filter(({ metadata }) => !started.has(metadata.uid as string));
    await Promise.all(
      fresh.map(async ({ metadata: { uid, namespace, name, labels } }) => {
        started.add(uid as string);
        const state = wanted.get(`${namespace}/${(labels as { own: string }).own}`)?.shift() ?? 'ready';
        if (state === 'pending') return;
        const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
        const conditions = [{ type: 'Ready', status: state === 'ready' || state === 'terminating' ? 'True' : 'False' }];
        await plane.send('PATCH', `${path}/status`, {
          status: { phase: state === 'succeeded' ? 'Succeeded' : 'Running', conditions },
        });
        if (state === 'terminating') await plane.send('DELETE', path);
      }),
    );
    const now = JSON.stringify([pods, budgets]);
    const seen = budgets.every(({ status }: { status: { conditions?: unknown } }) => status.conditions);
    const made = [...wanted.values()].every((states) => states.length === 0);
    [last, quiet] = [now, now === last && seen && made ? quiet + 1 : 0];
    return quiet >= (namespace ? 2 : 8);
  });
}

/** Unless told otherwise, as the user who has only the shipped ClusterRole. */
async function drain(...args: string[]): Promise<{ pods: PodResult[]; notes: { note: string }[] }> {
  const source = ['--from', '--kubeconfig'].includes(args[0]) ? [] : ['--kubeconfig', plane.kubeconfig('reader')];
  const { stdout, stderr } = await runCli(['drain', ...source, '--format', 'json', ...args]);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

beforeAll(async () => {
  plane = await startControlPlane(folder);
  await plane.shell(`kubectl apply -f '${resolve('examples/drain-rbac.yaml')}'`);
  await plane.create(node('node-a'));
});
afterAll(() => plane?.close());

const ready = (count: number): App => ({ states: Array(count).fill('ready') });
const job: App = { kind: 'Job', states: ['ready'], labels: { app: 'api' } };
const one = { maxUnavailable: 1 };

describe('each printed fix, run as it is, frees the pods', () => {
  const everything = pdb('all', { ...one, selector: {} });
  const cases: [cause: string, printed: string, apps: Record<string, App>, others: KubeObject[]][] = [
    ['pdb-no-budget', '--replicas=2', { api: ready(1) }, [pdb('api', { minAvailable: 1 })]],
    ['pdb-no-budget', '--replicas=5', { api: ready(4) }, [pdb('api', { minAvailable: '80%' })]],
    ['pdb-no-budget', '"maxUnavailable":1', { api: ready(1) }, [pdb('api', { minAvailable: 1 })]],
    ['pdb-no-budget', '"maxUnavailable":1', { api: ready(2) }, [pdb('api', {})]],
    ['pdb-no-budget', '"minAvailable":1', { api: { ...ready(2), kind: 'Pod' } }, [pdb('api', one)]],
    ['pdb-overlap', 'NotIn', { api: ready(2), web: ready(2) }, [pdb('api', one), pdb('web', one), everything]],
    ['pdb-sync-failed', 'DoesNotExist', { api: ready(3), report: job }, [pdb('api', one)]],
    ['pdb-sync-failed', '"minAvailable":1', { api: { ...ready(2), kind: 'Job' } }, [pdb('api', one)]],
    ['pdb-unhealthy-pods', 'AlwaysAllow', { api: { states: ['unready', 'unready'] } }, [pdb('api', one)]],
    ['pdb-unhealthy-pods', '"minAvailable":1', { api: { states: ['ready', 'ready', 'unready'] } }, [pdb('api', one)]],
    ['hpa-floor', '"minReplicas":2', { api: ready(3) }, [pdb('api', { minAvailable: 1 }), hpa('api', 1)]],
  ];

  test.each(cases.map((rest, i) => [...rest, `fix-${i}`] as const))(
    '%s, by %s',
    async (cause, printed, apps, others, place) => {
      await plane.create(node(place, { group: 'fixes' }));
      await deploy(place, apps, others, place);
      await settle(place);
      // A fix names the kubeconfig that it was read with, so this one must be able to write.
      const held = (await drain('--kubeconfig', plane.kubeconfig('admin'), '--node', place)).pods.filter(
        ({ causes }) => causes[0]?.cause === cause,
      );
      for (const pod of held) expect(await plane.eviction(pod)).toBe(cause === 'hpa-floor' ? 'allowed' : 'refused');

      const commands = held.map(
        ({ causes }) => causes[0].fixes.find(({ command }) => command?.includes(printed))!.command!,
      );
      expect(commands.length).toBeGreaterThan(0);
      for (const command of new Set(commands)) await plane.shell(command);
      await settle(place);
      for (const pod of held) expect(await plane.eviction(pod)).toBe('allowed');
      const verdicts = (await drain('--node', place)).pods.map(({ verdict }) => verdict);
      expect(verdicts).not.toContain('blocked');
      if (cause === 'hpa-floor') expect(verdicts).not.toContain('at-risk');
    },
  );
});

test('a client certificate signs in', async () => {
  await plane.shell('kubectl create clusterrolebinding sandbox --clusterrole patchwatch-drain --user sandbox');
  expect(await drain('--kubeconfig', plane.byCertificate)).toMatchObject({ nodes: expect.arrayContaining(['node-a']) });
});

test('--watch follows a real kubectl drain to its end', async () => {
  await plane.create(node('watched'));
  await deploy('watched', { api: { kind: 'Pod', states: ['ready'] } }, [pdb('api', { minAvailable: 1 })], 'watched');
  await settle('watched');
  await plane.shell('kubectl cordon watched');
  const { child, done } = startCli([
    'drain',
    '--kubeconfig',
    plane.kubeconfig('reader'),
    '--watch',
    '--interval',
    '0.2',
  ]);
  await new Promise((resolve) => child.stdout.once('data', resolve));
  await plane.shell(`kubectl -n watched patch pdb api --type merge -p '{"spec":{"minAvailable":0}}'`);
  await settle('watched');
  await plane.shell('kubectl drain watched --force --grace-period=0');
  expect(await done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/pdb-no-budget[^]*The drain is done[^]*watched\/api-0 · left/),
  });
});

test.each(['baseline', 'restricted'])(
  'Pod Security %s refuses the replacements that a dry run refuses',
  async (level) => {
    for (const version of ['v1.21', 'v1.28', 'v1.34']) {
      const namespace = `${level}-${version.replace('.', '-')}`;
      const enforce = 'pod-security.kubernetes.io/enforce';
      const labels = { [enforce]: level, [`${enforce}-version`]: version };
      const place = await plane.create(object('v1', 'Namespace', namespace, { labels }));
      const answers = POD_SPECS.map(async ({ change, spec }) => {
        const path = `/api/v1/namespaces/${namespace}/pods?dryRun=All`;
        const { status, body } = await plane.call('POST', path, object('v1', 'Pod', 'api', { spec }));
        if (status !== 201 && !body.includes('violates PodSecurity')) throw new Error(body);
        const said = judge([place, workload('api', { namespace, spec })]).of('api-0');
        return said.includes('pod-security') === (status === 201) ? [{ version, change, said }] : [];
      });
      expect((await Promise.all(answers)).flat()).toEqual([]);
    }
  },
);

describe('seeded random pods', () => {
  const state = fc.constantFrom<State>(
    ...Array(9).fill('ready'),
    'unready',
    'unready',
    'unready',
    'pending',
    'succeeded',
    'terminating',
  );
  const app = fc.record({
    kind: fc.constantFrom(...(['Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'Job', 'Pod'] as const)),
    states: fc.array(state, { minLength: 1, maxLength: 5 }),
  });
  const amount = fc.constantFrom<number | string>(0, 1, 1, 2, 3, '0%', '10%', '50%', '80%', '100%');
  const selector = fc.constantFrom<object | null>(
    { matchLabels: { app: 'api' } },
    { matchLabels: { app: 'api' } },
    { matchLabels: { app: 'web' } },
    { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['api'] }] },
    { matchExpressions: [{ key: 'pod-template-hash', operator: 'Exists' }] },
    {},
    null,
  );
  const budget = fc
    .tuple(
      fc.constantFrom('minAvailable', 'minAvailable', 'maxUnavailable', 'maxUnavailable', ''),
      amount,
      selector,
      fc.nat(3),
    )
    .map(([field, amount, selector, policy]) => ({
      selector,
      ...(field && { [field]: amount }),
      ...(policy === 0 && { unhealthyPodEvictionPolicy: 'AlwaysAllow' }),
    }));
  const namespaces = fc.sample(fc.tuple(app, app, fc.array(budget, { minLength: 1, maxLength: 2 })), {
    seed: 5,
    numRuns: 110,
    unbiased: true,
  });
  let live: Awaited<ReturnType<typeof drain>>;

  beforeAll(async () => {
    await Promise.all(
      namespaces.map(([api, web, budgets], i) =>
        deploy(
          `random-${i}`,
          { api, web },
          budgets.map((spec, n) => pdb(`budget-${n}`, spec)),
        ),
      ),
    );
    await settle();
    live = await drain('--node', 'node-a');
  });

  test('every answer agrees with a dry-run eviction', async () => {
    const truth = await Promise.all(live.pods.map((pod) => plane.eviction(pod)));
    const refused = truth.filter((answer) => answer === 'refused').length;
    console.log(`${truth.length} pods, ${refused} refused`);
    expect(live.pods.filter(({ eviction }, i) => eviction !== truth[i])).toEqual([]);
    expect(truth.length).toBeGreaterThanOrEqual(500);
    expect(Math.min(refused, truth.length - refused)).toBeGreaterThan(100);
    expect(live.pods.filter(({ eviction, verdict }) => eviction === 'refused' && verdict === 'clear')).toEqual([]);
  });

  test('the shipped ClusterRole leaves nothing unread, and gives no Secrets', async () => {
    expect(live.notes.filter(({ note }) => note === 'not-read')).toEqual([]);
    expect(JSON.stringify(live.pods)).not.toContain('missing-data');
    await expect(plane.shell('kubectl --kubeconfig reader.kubeconfig get secrets -A')).rejects.toThrow('Forbidden');
  });

  test.each(['json', 'yaml'])("the manual's dump, as %s, gives what the live read gives", async (format) => {
    const [command] = /^kubectl get .*> cluster\.json$/m.exec(readFileSync('docs/drain.md', 'utf8'))!;
    await plane.shell(command.replaceAll('json', format));
    const dumped = await drain('--from', join(folder, `cluster.${format}`), '--assume-complete', '--node', 'node-a');
    const answers = (pods: PodResult[]) =>
      pods.map((pod) => [pod.namespace, pod.name, pod.eviction, pod.causes.map(({ cause }) => cause)]);
    expect(answers(dumped.pods)).toEqual(answers(live.pods));
  });
});

// These come last, because they leave pods behind. DRAIN_SEED=7 DRAIN_CLUSTERS=300 tries others.
describe('seeded random drains', () => {
  const [seed, count] = [Number(process.env.DRAIN_SEED ?? 1), Number(process.env.DRAIN_CLUSTERS ?? 24)];
  let played: NonNullable<Awaited<ReturnType<typeof playAndJudge>>>[];

  async function playAndJudge(stage: Stage, i: number) {
    const recorded = await record(stage, `seed${seed}-${i}`, i % 2 === 1);
    if (!recorded) return undefined;
    const { name, args, outcome, why } = recorded.drain;
    const { foreseen, said } = foresee(recorded.drain);
    // No one can foresee an end that depends on order or on ties. Playing twice is slow, so only a dispute does it.
    const counts = foreseen === outcome || (await recorded.repeats());
    return { moves: recorded.moves, drains: counts ? [{ name, args, outcome, why, foreseen, said }] : [] };
  }

  beforeAll(
    async () => {
      const stage = await startStage(plane);
      const limit = pLimit(16);
      const all = Array.from({ length: count }, (_, i) => limit(() => playAndJudge(stage, i)));
      played = (await Promise.all(all).finally(stage.close)).filter((one) => one !== undefined);
    },
    600_000 + count * 5000,
  );

  test('a replacement fits on no node exactly when the scheduler says so', () => {
    const moves = played.flatMap(({ moves }) => moves);
    const refused = moves.filter(({ refusal }) => refusal).length;
    console.log(`${moves.length} replacements, ${refused} with no node`);
    const wrong = moves
      .map((move) => ({ in: move.scenario, pod: move.pod.metadata!.name, refusal: move.refusal, ...foreseeMove(move) }))
      .filter(({ refusal, foreseen }) => foreseen !== (refusal ? 'stranded' : 'drained'));
    expect(wrong).toEqual([]);
    expect(Math.min(refused, moves.length - refused)).toBeGreaterThanOrEqual(count / 20);
  });

  test('every failure is foreseen, with at most 2 false alarms in 75 good drains', () => {
    const drains = played.flatMap(({ drains }) => drains);
    const good = drains.filter(({ outcome }) => outcome === 'drained');
    const failed = drains.filter(({ outcome }) => outcome !== 'drained');
    const alarms = good.filter(({ foreseen }) => foreseen !== 'drained');
    console.log(`${failed.length} drains failed, ${good.length} went through, ${alarms.length} false alarms`);
    expect(failed.filter(({ foreseen }) => foreseen !== 'stuck' && foreseen !== 'stranded')).toEqual([]);
    expect(alarms.length > (good.length * 2) / 75 ? alarms : []).toEqual([]);
    expect(Math.min(good.length, failed.length)).toBeGreaterThanOrEqual(count / 20);
  });
});

import { watchDrain } from '../../../lib/cli/drain/watch';
import { readCluster } from '../../../lib/drain/kube/live';
import type { KubeCluster } from '../../../lib/drain/kube/objects';
import { UserError } from '../../../lib/model/errors';
import { kubeconfigFor, startKube, type Kube } from '../../sandbox/kube';
import { node, pdb, pdbStatus, workload, type KubeObject } from '../../sandbox/kube-objects';
import { folderWith, startCli } from '../run';

const cordoned = node('node-a', { spec: { unschedulable: true } });
const api = [...workload('api'), pdb('api', { minAvailable: 1 })];
let kube: Kube;
afterEach(() => kube.close());

/** Each look gets the next step: a cluster, or a fault. The last one stays. */
async function watch(steps: (KubeObject[] | { fails: string; with: number })[], ...args: string[]) {
  kube = await startKube({ objects: [] });
  const looks = new Map<string, number>();
  kube.fault = (resource) => {
    const look = looks.get(resource) ?? 0;
    looks.set(resource, look + 1);
    const step = steps[Math.min(look, steps.length - 1)];
    if (!Array.isArray(step)) return step.fails === resource ? step.with : undefined;
    kube.objects = step;
  };
  const cwd = folderWith({ config: kubeconfigFor(kube) });
  return startCli(['drain', '--kubeconfig', 'config', '--watch', '--interval', '0.1', ...args], { cwd });
}

test('it waits for a cordon, says each change once, and ends with the pods that held out longest', async () => {
  const held = [cordoned, ...api];
  const steps = [
    [node('node-a'), ...api],
    [...held, ...workload('web')],
    held,
    held,
    held,
    [node('node-b', { group: 'new' })],
  ];
  const { code, stdout } = await (await watch(steps, '--nodegroup', 'web')).done;
  expect(stdout).toMatch(/No node is cordoned yet[^]*node-a · cordoned · 2 pods left[^]*1 pod left[^]*node-a is gone/);
  expect(stdout.match(/1 pod left|--replicas=2/g)).toEqual(['--replicas=2', '1 pod left']);
  expect(stdout).toMatch(
    /The drain is done.\n\nHeld out longest:\n.*shop\/api-0 · left node-a · pdb-no-budget.*\n.*shop\/web-0/,
  );
  expect(code).toBe(0);
});

test('failed looks are not taken for a finished drain, and JSON is an object a line', async () => {
  const held = [cordoned, ...api];
  const faults = ['nodes', 'poddisruptionbudgets', 'pods'].map((fails) => ({ fails, with: 404 }));
  const { code, stdout, stderr } = await (await watch([held, ...faults, held, [cordoned]], '--format', 'json')).done;
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { schemaVersion: 1, event: 'progress', nodes: [{ name: 'node-a', pods: [{ name: 'api-0', verdict: 'blocked' }] }] },
    { event: 'progress', nodes: [{ pods: [] }] },
    { event: 'end', ending: 'drained', remaining: 0, longest: [{ name: 'api-0', state: 'left' }] },
  ]);
  expect(stderr).toMatch(/^Cannot list the nodes.*Trying again.*\nThe cluster answers again.\n$/);
  expect(code).toBe(0);
});

test('a pod is said to wait for its budget, not for a risk that outranks it', async () => {
  const spent = pdb('api', { maxUnavailable: 1 }, { metadata: { generation: 2 }, status: pdbStatus(1, 0, 1) });
  const slow = workload('api', { spec: { terminationGracePeriodSeconds: 3600 } });
  const { stdout } = await (await watch([[cordoned, ...slow, spent], [cordoned]])).done;
  expect(stdout).toContain('shop/api-0 · pdb-budget-spent');
});

test('a cluster that stays silent for ten minutes ends the watch as not checked', async () => {
  kube = await startKube({ objects: [node('node-a'), ...api] });
  let clock = 0;
  jest.spyOn(Date, 'now').mockImplementation(() => clock);
  const read = jest
    .fn<Promise<KubeCluster>, []>()
    .mockResolvedValueOnce(await readCluster(kube))
    .mockRejectedValue(new UserError('Silence.'));
  // Time jumps between looks, since a slow look is followed by as long a rest.
  const ticking = setInterval(() => (clock += 11 * 60_000), 150);
  const [stdout] = [process.stdout, process.stderr].map((stream) => jest.spyOn(stream, 'write').mockReturnValue(true));
  const code = await watchDrain(read, {}, { by: 'eks', format: 'json', failOn: 'warning', interval: 0.1 });
  const last = stdout.mock.lastCall![0];
  clearInterval(ticking);
  jest.restoreAllMocks();
  expect([code, last]).toEqual([3, expect.stringContaining('"ending": "lost"')]);
});

test('Ctrl-C ends with what still holds the drain', async () => {
  const { child, done } = await watch([[cordoned, ...api]]);
  child.stdout.once('data', () => child.kill('SIGINT'));
  expect(await done).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/1 pod did not leave[^]*api-0 · still on node-a/),
  });
});

test('a drain that is rolled back is not called done', async () => {
  const { done } = await watch([
    [cordoned, ...api],
    [node('node-a'), ...api],
  ]);
  expect(await done).toMatchObject({ code: 1, stdout: expect.stringContaining('The drain was given up') });
});

test('it ends when its reader leaves', async () => {
  const { child, done } = await watch([[cordoned, ...api]]);
  child.stdout.destroy();
  expect(await done).toMatchObject({ code: 1, stderr: '' });
});

test('a node group that does not exist is an error, not a wait', async () => {
  const { done } = await watch([[cordoned, ...api]], '--nodegroup', 'wbe');
  expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining('Choose from web') });
});

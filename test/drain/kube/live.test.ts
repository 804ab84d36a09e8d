import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { analyse } from '../../../lib/drain/analyse';
import { indexCluster } from '../../../lib/drain/cluster-index';
import { KINDS, RESOURCES } from '../../../lib/drain/kube/kinds';
import { readCluster } from '../../../lib/drain/kube/live';
import { failure } from '../../../lib/model/read';
import { startKube, type Kube } from '../../sandbox/kube';
import { node, pdb, pdbStatus, pod, workload } from '../../sandbox/kube-objects';
import { loopbackCertificate } from '../../sandbox/kube-tls';

const env = [{ name: 'PASSWORD', value: 'hunter2' }];
const objects = [
  node('node-a'),
  ...workload('api', { spec: { containers: [{ name: 'main', env }] } }),
  pdb('api', { minAvailable: 1 }, { status: pdbStatus(1, 1, 1) }),
  ...['a', 'b', 'c', 'd'].map((name) => pod(name)),
];
const NAMES = ['api-0', 'a', 'b', 'c', 'd'];
let kube: Kube;
beforeEach(async () => (kube = await startKube({ objects, pageSize: 2 })));
afterEach(() => kube.close());

const podNames = async () => (await readCluster(kube)).pods.map(({ name }) => name);

test('a server, a CA and a token are enough to name the blocking workload', async () => {
  const cluster = await readCluster(kube);
  const [worst] = analyse(indexCluster(cluster), { nodegroups: ['web'], now: new Date() }).workloads;
  expect(worst).toMatchObject({
    namespace: 'shop',
    name: 'api',
    verdict: 'blocked',
    brief: '1 replica, minAvailable 1',
  });
  expect(cluster.missing).toEqual({});
  expect(JSON.stringify(cluster)).not.toContain('hunter2');
});

test('it follows pages, and makes only limited list calls', async () => {
  expect(await podNames()).toEqual(NAMES);
  expect(kube.requests).toHaveLength(RESOURCES.length + 2);
  expect(kube.requests.filter((request) => !/^GET .*\?limit=500/.test(request) || /secret/.test(request))).toEqual([]);
});

test('a listing whose continue token has expired starts again, with no duplicates', async () => {
  let faults = 1;
  kube.fault = (_, url) => (url.searchParams.get('continue') === '4' && faults-- > 0 ? 410 : undefined);
  expect(await podNames()).toEqual(NAMES);
});

test('a token that always expires is an error, not half a list', async () => {
  kube.fault = (_, url) => (url.searchParams.has('continue') ? 410 : undefined);
  await expect(podNames()).rejects.toThrow(/Cannot list the pods .*HTTP 410/);
});

test('a listing that repeats its page is an error, not a wait without end', async () => {
  kube.fault = () => 'first-page';
  await expect(podNames()).rejects.toThrow(/Cannot list the pods .*never ended/);
});

test.each([429, 503, 'drop'] as const)('a passing %s is retried', async (fault) => {
  let faults = 1;
  kube.fault = (resource) => (resource === 'pods' && faults-- > 0 ? fault : undefined);
  expect(await podNames()).toEqual(NAMES);
});

test('a kind that is denied or keeps failing is missing, with the reason', async () => {
  kube.denied = ['poddisruptionbudgets'];
  kube.fault = (resource) => ({ persistentvolumes: 500, nodes: 404 })[resource];
  expect((await readCluster(kube)).missing).toEqual({
    poddisruptionbudgets: failure('denied', 'denied'),
    persistentvolumes: failure('other', 'HTTP 500'),
    nodes: failure('other', 'HTTP 404'),
  });
});

test('bad credentials, a wrong CA and denied pods each say what to do', async () => {
  await expect(readCluster({ ...kube, token: 'old' })).rejects.toThrow(/did not accept the credentials/);
  await expect(readCluster({ ...kube, ca: loopbackCertificate().cert })).rejects.toThrow(/Cannot read .*certificate/);
  kube.denied = ['pods'];
  await expect(podNames()).rejects.toThrow(/denied.*drain-rbac\.yaml/);
});

test('the signal ends a read that hangs', async () => {
  kube.fault = () => 'hang';
  await expect(readCluster(kube, AbortSignal.timeout(100))).rejects.toThrow(/did not answer in time/);
});

test('the shipped ClusterRole grants the lists that are read, and no more', () => {
  const [role] = loadAll(readFileSync('examples/drain-rbac.yaml', 'utf8'));
  const granted = role.rules.flatMap((rule) =>
    rule.resources.map((resource) => `${rule.verbs} ${rule.apiGroups} ${resource}`),
  );
  const needed = RESOURCES.map((resource) => `list ${KINDS[resource].apiVersion.replace(/\/?v\d$/, '')} ${resource}`);
  expect(granted.sort()).toEqual(needed.sort());
});

import { drainExitCode } from '../../../lib/cli/drain/exit';
import { node, object, pdb, pod, webhook, workload } from '../../sandbox/kube-objects';
import { indexOf, judge, type Objects } from '../judge';

const CLEAR = 'allowed clear';
const both = ['node-a', 'node-b'];

describe('Pod Security', () => {
  const shop = (labels: Record<string, string>) =>
    object('v1', 'Namespace', 'shop', {
      labels: Object.fromEntries(
        Object.entries(labels).map(([key, value]) => [`pod-security.kubernetes.io/${key}`, value]),
      ),
    });
  const hardened = {
    allowPrivilegeEscalation: false,
    runAsNonRoot: true,
    seccompProfile: { type: 'RuntimeDefault' },
    capabilities: { drop: ['ALL'] },
  };
  const container = (fields: object) => ({ containers: [{ name: 'main', securityContext: hardened, ...fields }] });
  const secured = (fields: object) => container({ securityContext: { ...hardened, ...fields } });
  const sysctl = (name: string) => ({ securityContext: { sysctls: [{ name }] } });
  /** The laxest level that refuses the pod. */
  const refusedBy = (spec: object, version = 'latest') =>
    ['privileged', 'baseline', 'restricted'].find(
      (enforce) =>
        judge([shop({ enforce, 'enforce-version': version }), workload('api', { spec: { ...container({}), ...spec } })])
          .verdict !== 'clear',
    );

  test("`latest` is the standard of the newest node's version", () => {
    const spec = { ...container({ securityContext: { procMount: 'Unmasked' } }), hostUsers: false };
    const verdictOn = (kubeletVersion) =>
      judge([
        shop({ enforce: 'baseline' }),
        node('node-b', { status: { nodeInfo: { kubeletVersion } } }),
        workload('api', { spec }),
      ]).verdict;
    expect(['v1.34.3-eks-113cf36', 'v1.35.0'].map(verdictOn)).toEqual(['at-risk', 'clear']);
  });

  test.each<[object, string | undefined, string?]>([
    [{}, undefined],
    [{ hostPID: true }, 'baseline'],
    [{ hostNetwork: false }, undefined],
    [{ volumes: [{ name: 'a', hostPath: { path: '/' } }] }, 'baseline'],
    [{ volumes: [{ name: 'a', nfs: {} }] }, 'restricted'],
    [{ volumes: [{ name: 'a', projected: {} }] }, undefined],
    [container({ ports: [{ hostPort: 80 }] }), 'baseline'],
    [container({ ports: [{ containerPort: 80, hostPort: 0 }] }), undefined],
    [container({ livenessProbe: { httpGet: { host: 'example.com' } } }), 'baseline'],
    [container({ livenessProbe: { httpGet: { host: 'example.com' } } }), undefined, 'v1.33'],
    [{ initContainers: [{ securityContext: { privileged: true } }] }, 'baseline'],
    [{ ephemeralContainers: [{ securityContext: { privileged: true } }] }, undefined],
    [secured({ capabilities: { drop: ['ALL'], add: ['NET_ADMIN'] } }), 'baseline'],
    [secured({ capabilities: { drop: ['ALL'], add: ['CHOWN'] } }), 'restricted'],
    [secured({ capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] } }), undefined],
    [secured({ capabilities: {} }), 'restricted'],
    [secured({ capabilities: {} }), undefined, 'v1.21'],
    [secured({ seccompProfile: { type: 'Unconfined' } }), 'baseline'],
    [secured({ seccompProfile: null }), 'restricted'],
    [secured({ appArmorProfile: { type: 'Unconfined' } }), 'baseline'],
    [secured({ seLinuxOptions: { type: 'spc_t' } }), 'baseline'],
    [secured({ seLinuxOptions: { type: 'container_t', level: 's0' } }), undefined],
    [secured({ allowPrivilegeEscalation: null }), 'restricted'],
    [{ ...secured({ allowPrivilegeEscalation: null }), os: { name: 'windows' } }, undefined],
    [{ ...secured({ runAsNonRoot: null, seccompProfile: null }), securityContext: hardened }, undefined],
    [{ securityContext: { runAsUser: 0 } }, 'restricted'],
    [{ securityContext: { runAsUser: 0 }, hostUsers: false }, undefined],
    [{ securityContext: { runAsUser: 0 }, hostUsers: false }, 'restricted', 'v1.34'],
    [sysctl('net.core.somaxconn'), 'baseline'],
    [sysctl('net.ipv4.tcp_rmem'), undefined],
    [sysctl('net.ipv4.tcp_rmem'), 'baseline', 'v1.31'],
  ])('%j is refused by %s', (...[spec, level, version]) => {
    expect(refusedBy(spec, version)).toBe(level);
  });

  test('warn and audit refuse nothing', () => {
    expect(judge([shop({ warn: 'restricted', audit: 'restricted' }), workload('api')]).verdict).toBe('clear');
  });

  test('a DaemonSet that it refuses holds no drain, and gets a note', () => {
    const report = judge([shop({ enforce: 'restricted' }), workload('agent', { kind: 'DaemonSet' })]);
    expect(report).toMatchObject({ verdict: 'clear', noted: ['daemonset-refused shop/agent'] });
  });

  test('it blocks only if the budget runs out, and no fix loosens that', () => {
    const under = (spec: object, on = both) =>
      judge([shop({ enforce: 'restricted' }), workload('api', { on }), pdb('api', spec)]);
    expect(under({ maxUnavailable: 2 }).of('api-0')).toBe('allowed at-risk pod-security');
    expect(under({ maxUnavailable: 1 }, ['node-a', 'node-a']).of('api-0')).toBe('allowed blocked pod-security');
    expect(under({ minAvailable: 2 }).of('api-0')).toBe('refused blocked pod-security pdb-no-budget');
    expect(under({ minAvailable: 2 }).commands('api-0')).toEqual([]);
  });
});

describe('a webhook that gates new pods', () => {
  const service = (name: string, namespace = 'shop') =>
    object('v1', 'Service', name, { namespace, spec: { selector: { app: name } } });
  const hook = (fields = {}, resources = ['pods']) =>
    webhook('gate', resources, { clientConfig: { service: { namespace: 'shop', name: 'gate' } }, ...fields });
  const gated = (...objects: Objects) =>
    judge([hook(), service('gate'), workload('gate'), workload('api'), ...objects]);
  const LOCKED = 'allowed at-risk webhook-deadlock';

  test('locks itself out if one node holds all of its Ready pods', () => {
    expect(['gate-0', 'api-0'].map(gated().of)).toEqual([LOCKED, CLEAR]);
    expect(gated(hook({}, ['*'])).of('gate-0')).toBe(LOCKED);
    expect(gated(workload('gate', { on: ['node-a', 'node-a'] })).of('gate-0')).toBe(LOCKED);
    expect(gated(workload('gate', { on: ['node-a', { node: 'node-b', ready: false }] })).of('gate-0')).toBe(LOCKED);
  });

  const not = (key: string, value: string) => ({ matchExpressions: [{ key, operator: 'NotIn', values: [value] }] });
  test.each<[string, Objects]>([
    ['has a replica on another node', [workload('gate', { on: both })]],
    [
      'has a budget that keeps one up',
      [workload('gate', { on: ['node-a', 'node-a'] }), pdb('gate', { minAvailable: 1 })],
    ],
    ['fails open', [hook({ failurePolicy: 'Ignore' })]],
    ['exempts its namespace', [hook({ namespaceSelector: not('kubernetes.io/metadata.name', 'shop') })]],
    ['exempts its pods', [hook({ objectSelector: not('app', 'gate') })]],
    ['is for other things', [hook({}, ['services', 'pods/exec'])]],
    ['is called by URL', [hook({ clientConfig: { url: 'https://example.com' } })]],
  ])('is no trouble if it %s', (_, objects) => {
    expect(gated(...objects).of('gate-0')).not.toContain('webhook-deadlock');
  });

  test('that will lock itself out makes no looser budget worth offering for the pods that it gates', () => {
    const guarded = pdb('api', { minAvailable: 1 });
    expect(gated(guarded).commands('api-0')).toEqual([]);
    expect(gated(guarded, workload('gate', { on: both })).commands('api-0')).toHaveLength(2);
  });

  test('is unknown if it has matchConditions', () => {
    expect(gated(hook({ matchConditions: [{ name: 'a' }] })).of('gate-0')).toBe('allowed unknown webhook-deadlock');
  });

  test('keeps every pod out if it is down, or its Service is gone', () => {
    expect(gated(workload('gate', { ready: false })).of('api-0')).toBe(LOCKED);
    expect(judge([hook(), service('kubernetes', 'default'), workload('api')]).of('api-0')).toBe(LOCKED);
  });

  test('is only a note in a dump that is said to be complete and has no Services', () => {
    const report = judge([hook(), workload('gate')]);
    expect([report.verdict, report.noted]).toEqual(['clear', expect.arrayContaining(['not-read services'])]);
  });

  test('without Services, leaves only a lone pod beside it unknown, and the exit code alone', () => {
    const others = [workload('api', { on: both }), workload('far', { namespace: 'far' }), pdb('none', {})];
    const report = judge([hook(), workload('gate'), ...others], { complete: false });
    expect(report.workloads.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual(['gate unknown']);
    expect(drainExitCode(report.pods, 'warning')).toBe(0);
  });
});

describe('an image that cannot be pulled', () => {
  const pulling = (image: string, reason: string, message = '') => ({
    node: 'node-b',
    spec: { containers: [{ name: 'main', image }] },
    status: {
      phase: 'Pending',
      conditions: [],
      containerStatuses: [{ name: 'main', state: { waiting: { reason, message } } }],
    },
  });
  const beside = (other: object, ...more: Objects) => judge([workload('api', { on: ['node-a', other] }), ...more]);

  test('puts the pods that still run it at risk, and no fix lets them go', () => {
    expect(beside(pulling('example', 'ErrImagePull')).of('api-0')).toBe('allowed at-risk image-unavailable');
    const held = beside(pulling('example', 'ImagePullBackOff'), pdb('api', { maxUnavailable: 1 }));
    expect(held.verdict).toBe('blocked');
    expect(held.commands('api-0')).toEqual(['kubectl -n shop describe pod api-1']);
  });

  test("does not if the failing image is a rollout's new one, or the pod is only starting", () => {
    expect(beside(pulling('example:2', 'ImagePullBackOff')).verdict).toBe('clear');
    expect(beside(pulling('example', 'ContainerCreating')).verdict).toBe('clear');
  });

  test('counts for another workload only if the image does not exist', () => {
    const other = (message: string) =>
      judge([workload('api'), workload('cron', { on: [pulling('example', 'ErrImagePull', message)] })]).verdict;
    expect([other('example: not found'), other('401 Unauthorized')]).toEqual(['at-risk', 'clear']);
  });
});

test("a pod's environment, command line and probes are not kept", () => {
  const secret = ['hunter2'];
  const containers = [
    { env: [{ value: 'hunter2' }], command: secret, args: secret, livenessProbe: { exec: { command: secret } } },
  ];
  expect(JSON.stringify(indexOf([pod('api', { spec: { containers } })]).cluster)).not.toContain('hunter2');
});

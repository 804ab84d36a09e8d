import { mounting, object, volume } from '../../sandbox/kube-objects';
import type { Objects } from '../judge';
import { apartFrom, app, asking, drain, HOST, machine, REQUIRED, term, ZONE } from './cluster';

/** Why the nodes that are not cordoned refuse api-0, or `fits`. */
function refusal(spec: object, ...others: Objects) {
  const summary = drain([app('api', ['node-a'], spec), ...others]).summary('api-0');
  return summary === ''
    ? 'fits'
    : /fits on no node: (.*)\. Once/.exec(summary)?.[1].replace(/, 1 is cordoned|1 is cordoned, /, '');
}

describe('resources', () => {
  test('a request must fit beside those of the pods that still run, DaemonSets included', () => {
    const agent = (cpu: string, parts = {}) =>
      app('agent', ['node-b'], asking({ cpu }), { kind: 'DaemonSet', ...parts });
    expect(refusal(asking({ cpu: '1.5' }), agent('500m'))).toBe('fits');
    expect(refusal(asking({ cpu: '1.5' }), agent('501m'))).toBe('1 lacks 1.5 CPU');
    expect(refusal(asking({ cpu: '1.5' }), agent('2', { status: { phase: 'Succeeded' } }))).toBe('fits');
  });

  test('a node has none of an extended resource that it does not state', () => {
    const gpu = asking({ 'nvidia.com/gpu': 1 });
    expect(refusal(gpu)).toBe('1 lacks 1 nvidia.com/gpu');
    expect(refusal(gpu, machine('node-b', { room: { 'nvidia.com/gpu': '1' } }))).toBe('fits');
  });

  test('a pod that requests nothing fits an overfull node, unless that has all the pods it may', () => {
    const hog = app('hog', ['node-b'], asking({ cpu: '3' }));
    expect(refusal({}, hog)).toBe('fits');
    expect(refusal({}, hog, machine('node-b', { room: { pods: '1' } }))).toBe('1 has no room for one more pod');
  });
});

test('the node selector and one term of the node affinity must match', () => {
  const terms = (...keys: string[]) => ({
    affinity: {
      nodeAffinity: {
        [REQUIRED]: { nodeSelectorTerms: keys.map((key) => ({ matchExpressions: [{ key, operator: 'Exists' }] })) },
      },
    },
  });
  expect(refusal({ nodeSelector: { tier: 'edge' }, ...terms(ZONE) })).toBe('1 lacks the label tier=edge');
  expect(refusal(terms('ssd'))).toBe('1 lacks the label ssd');
  expect(refusal(terms('ssd', ZONE))).toBe('fits');
});

test('a hard taint must be tolerated, and a node must be Ready', () => {
  const tainted = (effect: string) => machine('node-b', { spec: { taints: [{ key: 'team', value: 'ml', effect }] } });
  expect(refusal({}, tainted('NoExecute'))).toBe('1 has the taint team=ml');
  expect(refusal({}, tainted('PreferNoSchedule'))).toBe('fits');
  expect(refusal({ tolerations: [{ key: 'team', operator: 'Exists' }] }, tainted('NoSchedule'))).toBe('fits');
  expect(refusal({}, machine('node-b', { status: { conditions: [{ type: 'Ready', status: 'False' }] } }))).toBe(
    '1 is not Ready',
  );
});

test('host ports clash on one protocol, unless both name different addresses', () => {
  const port = (more: object) => ({ containers: [{ ports: [{ containerPort: 80, hostPort: 80, ...more }] }] });
  const other = app('other', ['node-b'], port({ hostIP: '10.0.0.1' }));
  expect(refusal(port({}), other)).toBe('1 has host port 80 in use');
  expect(refusal({ hostNetwork: true, ...port({ hostPort: undefined }) }, other)).toBe('1 has host port 80 in use');
  expect(refusal(port({ protocol: 'UDP' }), other)).toBe('fits');
  expect(refusal(port({ hostIP: '10.0.0.2' }), other)).toBe('fits');
});

describe('anti-affinity', () => {
  test('works both ways, and counts pods on cordoned nodes', () => {
    expect(refusal(apartFrom(term('db')), app('db', ['node-b']))).toBe('1 holds a db pod');
    expect(refusal({}, app('db', ['node-b'], apartFrom(term('api'))))).toBe('1 holds a db pod that refuses it');
    expect(refusal(apartFrom(term('db', ZONE)), app('db', ['node-a'], {}, { kind: 'DaemonSet' }))).toBe(
      '1 shares a zone with a db pod',
    );
  });

  test("looks in the pod's own namespace, unless it names or selects others", () => {
    const db = [
      app('db', ['node-b'], {}, { namespace: 'data' }),
      object('v1', 'Namespace', 'data', { labels: { tier: 'low' } }),
    ];
    const apart = (more: object) => refusal(apartFrom(term('db', HOST, more)), ...db);
    expect(apart({})).toBe('fits');
    expect(apart({ namespaceSelector: { matchLabels: { tier: 'high' } } })).toBe('fits');
    for (const more of [
      { namespaces: ['data'] },
      { namespaceSelector: {} },
      { namespaceSelector: { matchLabels: { tier: 'low' } } },
    ]) {
      expect(apart(more)).toBe('1 holds a db pod');
    }
  });

  test("label keys narrow it to pods with the pod's own value, or with another", () => {
    const db = app('db', ['node-b'], {}, { labels: { 'pod-template-hash': 'other' } });
    const apart = (field: string) => refusal(apartFrom(term('db', HOST, { [field]: ['pod-template-hash'] })), db);
    expect(apart('matchLabelKeys')).toBe('fits');
    expect(apart('mismatchLabelKeys')).toBe('1 holds a db pod');
  });
});

test('affinity needs one pod that matches all its terms, except for the first of pods that want each other', () => {
  const near = (...terms: object[]) => ({ affinity: { podAffinity: { [REQUIRED]: terms } } });
  const [db, cache] = [app('db', ['node-b']), app('cache', ['node-b'])];
  expect(refusal(near(term('db')), db)).toBe('fits');
  expect(refusal(near(term('db')), app('db', ['node-a']))).toBe('fits');
  expect(refusal(near(term('db'), term('cache')), db, cache)).toBe('1 has no matching pod, which its affinity needs');
  expect(refusal(near(term('api')))).toBe('fits');
});

describe('topology spread', () => {
  const report = (more: object, spec = {}, others: Objects = []) => {
    const constraint = { ...term('api'), maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more };
    return drain([app('api', ['node-a', 'node-b'], { topologySpreadConstraints: [constraint], ...spec }), ...others]);
  };

  test('a cordoned node counts in the skew, unless taints are honoured', () => {
    expect(report({}).summary('api-0')).toContain('1 would break its spread by node (maxSkew 1)');
    expect(report({}).advice('api-0')).toMatch(/^Set nodeTaintsPolicy: Honor/);
    for (const more of [
      { nodeTaintsPolicy: 'Honor' },
      { maxSkew: 2 },
      { whenUnsatisfiable: 'ScheduleAnyway' },
      { labelSelector: {} },
    ]) {
      expect(report(more).verdict).toBe('clear');
    }
  });

  test('with fewer domains than minDomains, the lowest count is 0', () => {
    expect(report({ nodeTaintsPolicy: 'Honor', minDomains: 2 }).advice('api-0')).toContain('Lower minDomains from 2');
  });

  test('a node that the pod does not select counts only if node affinity is ignored', () => {
    const verdict = (nodeAffinityPolicy?: string) =>
      report({ nodeTaintsPolicy: 'Honor', nodeAffinityPolicy }, { nodeSelector: { [ZONE]: 'eu-west-1a' } }, [
        machine('node-c', { zone: 'eu-west-1b' }),
      ]).verdict;
    expect([verdict(), verdict('Ignore')]).toEqual(['clear', 'at-risk']);
  });

  test('a node without the key takes no pod', () => {
    expect(report({ topologyKey: 'rack' }).summary('api-0')).toContain('1 lacks the label rack that it spreads by');
  });
});

test("a node must be in the zone of the pod's volume, by its affinity or by its labels", () => {
  const away = machine('node-b', { zone: 'eu-west-1b' });
  const [claim, pinned] = volume('data', ZONE, ['eu-west-1a']);
  const labelled = (zones: string) => object('v1', 'PersistentVolume', 'pv-data', { labels: { [ZONE]: zones } });
  expect(refusal(mounting('data'), claim, pinned)).toBe('fits');
  expect(refusal(mounting('data'), claim, pinned, away)).toBe('1 is outside eu-west-1a, where its volume is');
  expect(refusal(mounting('data'), claim, labelled('eu-west-1a'), away)).toBe(
    '1 is outside eu-west-1a, where its volume is',
  );
  expect(refusal(mounting('data'), claim, labelled('eu-west-1a__eu-west-1b'), away)).toBe('fits');
});

describe('priority', () => {
  const urgent = (more = {}) => app('api', ['node-a'], { ...asking({ cpu: '1.5' }), priority: 10, ...more });
  const batch = app('batch', ['node-b'], asking({ cpu: '1' }));

  test('a victim with nowhere to go puts the drain at risk', () => {
    const report = drain([urgent(), batch]);
    expect(report.of('api-0')).toBe('allowed at-risk preempts-others');
    expect(report.summary('api-0')).toContain('batch-0 then fits on no node: 1 lacks 1 CPU');
  });

  test('a victim that finds a node is noted, and only those in the way are taken', () => {
    const small = app('small', ['node-b'], { ...asking({ cpu: '500m' }), priority: 1 });
    const report = drain([urgent(), batch, small, machine('node-c', { room: { cpu: '1' } })]);
    expect(report.verdict).toBe('clear');
    expect(report.noted.filter((one) => one.startsWith('preemption'))).toEqual(['preemption shop/batch']);
  });

  test('it cures anti-affinity too, but not for a pod that never preempts or has no higher priority', () => {
    expect(drain([urgent(apartFrom(term('idle'))), app('idle', ['node-b'])]).of('api-0')).toBe(
      'allowed at-risk preempts-others',
    );
    expect(drain([urgent({ preemptionPolicy: 'Never' }), batch]).of('api-0')).toBe('allowed at-risk no-node-fits');
    expect(drain([urgent({ priority: 0 }), batch]).of('api-0')).toBe('allowed at-risk no-node-fits');
  });
});

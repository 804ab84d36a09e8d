import { outlookOf } from '../../lib/drain/report/outlook';
import { drainTable } from '../../lib/drain/report/table';
import { WATCH_FORMATS } from '../../lib/drain/report/watch';
import { advance, NOT_BEGUN } from '../../lib/drain/watch';
import { karpenterNode, node, nodePool, object, pdb, pdbStatus, workload } from '../sandbox/kube-objects';
import { ago, indexOf, judge, NOW, PLAIN, type Objects } from './judge';

const ready = (status: string, minutes = 60) => ({
  conditions: [{ type: 'Ready', status, lastTransitionTime: ago(minutes) }],
});
const nodes = [karpenterNode('node-a'), karpenterNode('node-b')];
const drift = (...objects: Objects) => judge([nodes, workload('api'), ...objects], { nodegroups: ['general'] });
const budgeted = (...budgets: object[]) => nodePool({ disruption: { budgets } });
const claim = (spec: object) => object('karpenter.sh/v1', 'NodeClaim', 'a', { spec, status: { nodeName: 'node-a' } });
const disrupted = { taints: [{ key: 'karpenter.sh/disrupted', effect: 'NoSchedule' }] };

describe("a NodePool's budgets, at noon on a Monday", () => {
  const closed = (schedule: string, duration: string) => ({ nodes: '0', schedule, duration });

  test.each<[string, object[], string]>([
    ['none', [], 'clear'],
    ['1%, which rounds up', [{ nodes: '1%' }], 'clear'],
    ['0 for other reasons', [{ nodes: '0', reasons: ['Empty', 'Underutilized'] }], 'clear'],
    ['0 at night', [closed('0 22 * * *', '8h')], 'clear'],
    ['0 until just now', [closed('0 9 * * *', '3h')], 'clear'],
    ['0 at weekends', [closed('0 0 * * sat,sun', '24h')], 'clear'],
    ['0 in July, on the 7th', [closed('0 0 7 jul *', '24h')], 'clear'],
    ['0%', [{ nodes: '0%' }], 'blocked'],
    ['0 beside a larger window', [{ nodes: '0' }, { nodes: '5', schedule: '@daily', duration: '23h' }], 'blocked'],
    ['windows that touch', [closed('@daily', '24h')], 'blocked'],
    ['two windows that cover each other', [closed('0 6 * * *', '12h'), closed('0 18 * * *', '12h')], 'blocked'],
    ['a schedule that does not parse', [{ nodes: '5', schedule: '0 25 * * *', duration: '1h' }], 'blocked'],
    ['six fields', [{ nodes: '5', schedule: '0 0 9 * * *', duration: '1h' }], 'blocked'],
    ['7 for Sunday', [{ nodes: '5', schedule: '0 9 * * 6-7', duration: '1h' }], 'blocked'],
  ])('%s', (_, budgets, verdict) => {
    expect(drift(budgeted(...budgets)).verdict).toBe(verdict);
  });

  test.each([
    [[closed('0 9 * * mon-fri', '8h')], '2026-07-20 17:00 UTC, in 5h'],
    [[closed('0 0 * * 1-5', '24h')], '2026-07-25 00:00 UTC'],
    [[closed('0 9 * * *', '4h'), closed('0 13 * * *', '1h30m')], '2026-07-20 14:30 UTC'],
    [[closed('0/15 12 * * *', '15m')], '2026-07-20 13:00 UTC'],
    [[closed('@monthly', '600h')], '2026-07-26 00:00 UTC'],
    [[closed('@midnight', '13h')], '2026-07-20 13:00 UTC'],
  ])('%j is slow, and says when it opens', (budgets, when) => {
    const report = drift(budgeted(...budgets));
    expect(report.of('api-0')).toBe('allowed slow nodepool-window');
    expect(report.summary('api-0')).toContain(when);
  });

  test.each<[string, object, string]>([
    ['long dead', { status: ready('Unknown') }, 'blocked'],
    ['not Ready for a moment', { status: ready('False', 1) }, 'slow'],
    ['still starting', { status: ready('False'), labels: { 'karpenter.sh/initialized': '' } }, 'clear'],
    ['being drained', { spec: disrupted, metadata: { deletionTimestamp: ago(5) } }, 'slow'],
    ['being drained for days', { metadata: { deletionTimestamp: ago(5000) } }, 'blocked'],
  ])('a node that is %s, under the default budget', (_, parts, verdict) => {
    expect(drift(nodePool(), karpenterNode('other', parts)).verdict).toBe(verdict);
    expect(drift(budgeted({ nodes: '2' }), karpenterNode('other', parts)).verdict).toBe('clear');
  });

  test('10% of eleven nodes leaves room beside a dead one', () => {
    const more = Array.from({ length: 8 }, (_, i) => karpenterNode(`more-${i}`));
    const dead = karpenterNode('dead', { status: ready('Unknown') });
    expect([more, more.slice(1)].map((rest) => drift(nodePool(), dead, rest).verdict)).toEqual(['clear', 'blocked']);
  });

  test('they bind no other drainer, and no node that is being drained already', () => {
    const objects = [nodes, workload('api'), budgeted({ nodes: '0' })];
    expect(judge(objects, { by: 'kubectl' }).verdict).toBe('clear');
    expect(judge([...objects, karpenterNode('node-a', { spec: disrupted })], { nodes: ['node-a'] }).verdict).toBe(
      'clear',
    );
  });
});

describe("a NodePool's limits", () => {
  const sized = (name: string, make = karpenterNode) =>
    make(name, { status: { ...ready('True'), allocatable: { cpu: '4', pods: '50' } } });
  const holdsAt = (limit: string, cpu: string, ...more: Objects) =>
    drift(
      [sized('node-a'), sized('node-b')],
      workload('big', { on: ['node-a', 'node-b'], spec: { containers: [{ resources: { requests: { cpu } } }] } }),
      nodePool({ limits: { cpu: limit } }, { resources: { cpu: '8' } }),
      ...more,
    ).holds.map(({ verdict, causes }) => `${verdict} ${causes[0].brief}`);

  test('being at a limit holds nothing, and being over it holds nodes whose pods fit on no other', () => {
    expect(holdsAt('8', '3')).toEqual([]);
    expect(holdsAt('6', '3')).toEqual(['blocked over its limits: cpu 8 of 6']);
    expect(holdsAt('6', '1')).toEqual(['slow over its limits: cpu 8 of 6']);
    expect(holdsAt('6', '1', sized('spare', node))).toEqual([]);
  });

  test('a static pool needs room for one node more', () => {
    const limited = (limits?: object) => drift(nodePool({ replicas: 2, limits }));
    expect([limited({ nodes: 3 }).verdict, limited().verdict]).toEqual(['clear', 'clear']);
    expect(limited({ nodes: '2' }).commands('api-0')).toEqual([expect.stringContaining('{"nodes":"3"}')]);
  });

  test('a pool that is not Ready launches nothing', () => {
    expect(drift(nodePool({}, ready('False'))).of('api-0')).toBe('allowed blocked nodepool-not-ready');
    expect(drift(nodePool({}, ready('True'))).verdict).toBe('clear');
  });
});

describe('a pod that is not Ready, under a budget that allows 0', () => {
  const web = (status: object, spec = {}, healthy = 1) =>
    drift(
      workload('web', { on: [{ status }, 'elsewhere'] }),
      pdb('web', { minAvailable: 1, ...spec }, { status: pdbStatus(healthy, 1, 2) }),
    ).of('web-0');
  const always = { unhealthyPodEvictionPolicy: 'AlwaysAllow' };

  test('holds its node, though the API would evict it', () => {
    expect(web(ready('False'))).toBe('allowed blocked pdb-unhealthy-pods');
    expect(web({ phase: 'Pending', ...ready('False') })).toBe('allowed blocked pdb-unhealthy-pods');
    expect(web(ready('Unknown'), always)).toBe('allowed blocked pdb-unhealthy-pods');
  });

  test('does not if it is starting, may always go, or the budget has room', () => {
    expect(web(ready('False', 1))).toBe('allowed slow pdb-budget-spent');
    expect(web(ready('False'), always)).toBe('allowed clear');
    expect(web(ready('False'), {}, 2)).toBe('allowed clear');
  });
});

describe('terminationGracePeriod', () => {
  const hour = { terminationGracePeriod: '1h' };
  const guarded = pdb('api', { minAvailable: 1 });
  const annotations = { 'karpenter.sh/do-not-disrupt': 'true' };
  const FORCED = 'refused at-risk forced-termination pdb-no-budget';

  test("overrides a budget if the NodeClaim has it, whatever the NodePool's template says", () => {
    expect(drift(guarded, claim(hour), nodePool()).of('api-0')).toBe(FORCED);
    expect(drift(guarded, claim({}), nodePool({ template: { spec: hour } })).verdict).toBe('blocked');
    expect(drift(claim(hour)).verdict).toBe('clear');
  });

  test('is 24 hours on an Auto Mode node', () => {
    const auto = karpenterNode('node-a', { labels: { 'eks.amazonaws.com/compute-type': 'auto' } });
    expect(drift(guarded, auto).summary('api-0')).toContain('terminationGracePeriod of 1d');
  });

  test("overrides a pod's annotation, but not its node's or the pool's budget", () => {
    const held = drift(claim(hour), workload('api', { metadata: { annotations } }));
    expect(held.of('api-0')).toBe('allowed at-risk forced-termination do-not-disrupt');
    expect(drift(claim(hour), karpenterNode('node-a', { metadata: { annotations } })).verdict).toBe('blocked');
    expect(drift(claim(hour), budgeted({ nodes: '0' })).verdict).toBe('blocked');
  });
});

test("Karpenter's controller is at risk unless a Ready one runs outside the drain", () => {
  const on = (...places: string[]) =>
    drift(node('managed'), workload('karpenter', { on: places, labels: { 'app.kubernetes.io/name': 'karpenter' } }))
      .verdict;
  expect([on('node-a', 'node-b'), on('node-a', 'managed'), on('managed')]).toEqual(['at-risk', 'clear', 'clear']);
});

test('an operator that waits for a cordon never gets one from Karpenter', () => {
  const primary = [workload('pg', { labels: { 'spilo-role': 'master' } }), pdb('pg', { minAvailable: 1 })];
  expect(drift(...primary).of('pg-0')).toBe('refused blocked operator-managed');
  const cordoned = karpenterNode('node-a', { spec: { unschedulable: true } });
  expect(drift(...primary, cordoned).of('pg-0')).toBe('refused unknown operator-managed');
});

test('a NodePool that was not read is a note', () => {
  expect(drift()).toMatchObject({ verdict: 'clear', noted: expect.arrayContaining(['not-read nodepools']) });
});

describe('a hold', () => {
  const objects = [nodes, workload('api'), workload('web'), budgeted({ nodes: '0' })];

  test('is said once in the table, however many pods share it', () => {
    const table = drainTable(judge(objects), 'dump', PLAIN);
    expect(table.match(/BLOCKED.*/g)).toEqual(['BLOCKED  general · NodePool · 2 nodes']);
    expect(table).toContain('2 pods on 2 nodes: 2 blocked');
  });

  test("leads the alert's outlook", () => {
    for (const kind of ['karpenter', 'auto-mode']) {
      expect(outlookOf(indexOf(objects), { resource: `${kind}/general`, failedNodes: [] }, NOW)).toEqual({
        verdict: 'blocked',
        summary: 'The drain will stop at NodePool general: its budget allows 0 nodes for drift',
      });
    }
  });

  test('is printed by a watch when it begins and when it ends', () => {
    const held = advance(NOT_BEGUN, indexOf(objects), { now: NOW });
    const freed = advance(held, indexOf([...objects, nodePool()]), { now: NOW });
    const { table, json } = WATCH_FORMATS;
    expect(table.change(undefined, held, NOW, PLAIN)).toMatch(/drained by Karpenter[^]*nodepool-budget/);
    expect(table.change(held, held, NOW, PLAIN).trim()).toBe('');
    expect(table.change(held, freed, NOW, PLAIN)).toContain('NodePool general is no longer held');
    expect(JSON.parse(json.change(freed, held, NOW, PLAIN)).holds).toMatchObject([{ name: 'general' }]);
  });
});

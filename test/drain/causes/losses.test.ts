import { drainExitCode } from '../../../lib/cli/drain/exit';
import { object, pdb, workload, type WorkloadParts } from '../../sandbox/kube-objects';
import { judge } from '../judge';

describe('a Job', () => {
  const job = (spec: object, status = {}, parts: WorkloadParts = {}) => [
    ...workload('etl', { kind: 'Job', ...parts }),
    object('batch/v1', 'Job', 'etl', { namespace: 'shop', spec, status }),
  ];
  const policy = (...rules: object[]) => ({ podFailurePolicy: { rules } });
  const onDisruption = (action: string) => ({ action, onPodConditions: [{ type: 'DisruptionTarget' }] });
  const onExit = (operator: string, ...values: number[]) => ({ action: 'FailJob', onExitCodes: { operator, values } });
  const failures = (count: string) => ({
    metadata: { annotations: { 'batch.kubernetes.io/job-index-failure-count': count } },
  });

  test.each<[string, ReturnType<typeof job>, string]>([
    ['the default limit', job({}), 'clear'],
    ['one retry left', job({ backoffLimit: 3 }, { failed: 2 }), 'clear'],
    ['its retries used', job({ backoffLimit: 3 }, { failed: 3 }), 'at-risk'],
    ['more pods to evict than retries', job({ backoffLimit: 1 }, {}, { on: ['node-a', 'node-b'] }), 'at-risk'],
    ['no retry, but finished', job({ backoffLimit: 0 }, {}, { status: { phase: 'Succeeded' } }), 'clear'],
    ['no retry, but disruptions ignored', job({ backoffLimit: 0, ...policy(onDisruption('Ignore')) }), 'clear'],
    ['a rule that fails it on disruption', job(policy(onDisruption('FailJob'))), 'at-risk'],
    ['an earlier rule for any exit code', job(policy(onExit('NotIn', 0), onDisruption('Ignore'))), 'at-risk'],
    ['a rule for another exit code', job(policy(onExit('In', 42))), 'clear'],
    ['retries for each index', job({ backoffLimitPerIndex: 1 }, { failed: 9 }, failures('0')), 'clear'],
    ["this index's retries used", job({ backoffLimitPerIndex: 1 }, {}, failures('1')), 'at-risk'],
  ])('with %s', (_, objects, verdict) => {
    expect(judge([objects]).verdict).toBe(verdict);
  });

  test('does not fail if the drainer waits for it', () => {
    const report = judge([job({ backoffLimit: 0 }), pdb('etl', { minAvailable: 1 })], { by: 'kubectl' });
    expect(report.of('etl-0')).toBe('refused slow pdb-budget-spent');
  });

  test('that was not read is unknown, and leaves the exit code alone', () => {
    const report = judge([job({}).slice(1, -1), workload('api'), pdb('none', {})], { complete: false });
    expect(['etl-0', 'api-0'].map(report.of)).toEqual(['allowed unknown missing-data', 'allowed clear']);
    expect(drainExitCode(report.pods, 'warning')).toBe(0);
  });
});

describe('an emptyDir', () => {
  const verdict = (
    kind: WorkloadParts['kind'],
    name: string,
    mountPath: string,
    { image = 'example', emptyDir = {}, app = 'app' } = {},
  ) =>
    judge([
      workload(app, {
        kind,
        spec: { containers: [{ image, volumeMounts: [{ name, mountPath }] }], volumes: [{ name, emptyDir }] },
      }),
    ]).verdict;

  test.each<Parameters<typeof verdict>>([
    ['StatefulSet', 'data', '/data'],
    ['StatefulSet', 'prometheus-main-db', '/prometheus'],
    ['Deployment', 'files', '/var/lib/postgresql/data'],
    ['Deployment', 'files', '/bitnami/mysql'],
    ['Deployment', 'storage', '/export', { image: 'quay.io/minio/minio:latest' }],
  ])('of a %s, named %s at %s, holds data', (...args) => {
    expect(verdict(...args)).toBe('at-risk');
  });

  test.each<Parameters<typeof verdict>>([
    ['Deployment', 'data', '/data'],
    ['StatefulSet', 'tmp', '/tmp'],
    ['StatefulSet', 'cache-data', '/data'],
    ['StatefulSet', 'data', '/var/cache/nginx'],
    ['StatefulSet', 'istio-data', '/var/lib/istio/data'],
    ['StatefulSet', 'empty-dir', '/opt/bitnami/postgresql/conf'],
    ['StatefulSet', 'data', '/data', { emptyDir: { medium: 'Memory' } }],
    ['StatefulSet', 'data', '/data', { app: 'page-cache' }],
    ['Job', 'data', '/var/lib/mysql'],
  ])('of a %s, named %s at %s, is scratch', (...args) => {
    expect(verdict(...args)).toBe('clear');
  });
});

import { exitCodeFor } from '../../lib/cli/exit';
import { SCAN_FORMATS } from '../../lib/scan/report/formats';
import { deny, fail } from '../sandbox/account/faults';
import { startCurrent } from './harness';

const PIPE = { colour: false };
const withCode = ({ notes }, wanted) => notes.filter(({ code }) => code === wanted);

test('a cluster that hybrid nodes may join has a note in every report but the CSV, and still exits 0', async () => {
  const { cluster, scan } = await startCurrent();
  expect(withCode(await scan(), 'hybrid-nodes')).toEqual([]);
  cluster.hybrid = true;
  const { report } = await scan();
  for (const format of ['table', 'json', 'html', 'markdown']) {
    expect(SCAN_FORMATS[format](report, PIPE)).toContain('Hybrid nodes may join this cluster');
  }
  expect([SCAN_FORMATS.csv(report).trim().split('\n').length, exitCodeFor(report, 'info')]).toEqual([1, 0]);
});

test('the default add-ons that EKS does not manage are named, except where Auto Mode has them built in', async () => {
  const { cluster, scan } = await startCurrent();
  const named = async () => withCode(await scan(), 'self-managed-addons').map(({ names }) => names);
  expect(await named()).toEqual([['vpc-cni', 'coredns', 'kube-proxy']]);
  cluster.addAddon('vpc-cni', 'v1.22.1-eksbuild.1');
  cluster.autoMode = ['system'];
  expect(await named()).toEqual([['coredns', 'kube-proxy']]);
  cluster.nodegroups.clear();
  expect(await named()).toEqual([]);
});

test('a region that denies Fargate is a note, but an outage is still a gap', async () => {
  const { scan, server } = await startCurrent();
  server.hooks.push(deny({ action: 'eks:ListFargateProfiles' }));
  const result = await scan();
  expect([result.unchecked, withCode(result, 'fargate-unread')]).toMatchObject([[], [{ cluster: 'prod' }]]);
  server.hooks.unshift(fail({ action: 'eks:ListFargateProfiles' }));
  expect((await scan()).unchecked).toMatchObject([{ resource: 'fargate/*' }]);
});

test('a status or an upgrade policy that no rule knows is unchecked', async () => {
  const { cluster, scan } = await startCurrent({ status: 'QUARANTINED' });
  Object.assign(cluster, { supportType: 'PREMIUM' });
  expect((await scan()).unchecked).toMatchObject([
    { check: 'nodegroup-health', reason: expect.stringContaining('QUARANTINED') },
    { check: 'version-support', reason: expect.stringContaining('PREMIUM') },
  ]);
});

test('days count from the day on which a release was built, and the reports say so', async () => {
  const { scan } = await startCurrent({ releaseVersion: '1.35.6-20260625' });
  const { report } = await scan({ now: new Date('2026-08-13T12:00:00Z') });
  expect(report.findings).toMatchObject([{ severity: 'warning', daysBehind: 30 }]);
  for (const format of ['table', 'html', 'markdown']) {
    expect(SCAN_FORMATS[format](report, PIPE)).toMatch(
      /release was built\W+(and )?a release comes out some days later/i,
    );
  }
});
